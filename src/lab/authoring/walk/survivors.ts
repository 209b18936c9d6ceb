import { allEnded } from '../../core/index.ts';
import { compatibleGroups, type MutantCopy, type WithMutantCopy } from '../../engine/index.ts';
import { overlap, type Site } from '../../source/index.ts';
import type { Candidates } from './candidates.ts';
import type { CaughtSites, SuiteScreen } from './screen.ts';

/** The number of sites that one worker screens together. A stopped walk loses at most this many results per core. */
const MAX_SITES_PER_SHARE = 160;

export interface Screening {
  /** All the switches, in order. */
  sites: Site[];
  candidates: Candidates;
  screens: SuiteScreen[];
  withMutantCopy: WithMutantCopy;
}

/**
 * Runs every suite in full with one site's bug on. Marks the site as `survived` and returns true, or drops it as
 * caught.
 */
export async function screenSite(
  mutantCopy: MutantCopy,
  site: Site,
  { sites, candidates, screens }: Omit<Screening, 'withMutantCopy'>,
): Promise<boolean> {
  const number = sites.indexOf(site);
  const covered = screens.some((screen) => screen.covers(number));
  for (const screen of screens) {
    for await (const [, detail] of screen.catchWithWholeSuite(mutantCopy, [number])) {
      candidates.update([site], () => ({ covered, dropped: 'caught', detail }));
      return false;
    }
  }
  candidates.update([site], () => ({ covered, stage: 'survived' }));
  return true;
}

/** Screens many sites, in far fewer runs than `screenSite` would take. */
export async function screenSites(
  built: Site[],
  { sites, candidates, screens, withMutantCopy }: Screening,
  workers: number,
): Promise<void> {
  const covered = (site: Site) => screens.some((screen) => screen.covers(sites.indexOf(site)));

  /** Returns the sites that were not caught. */
  async function dropCaught(
    given: Site[],
    findCaught: (screen: SuiteScreen, numbers: number[]) => CaughtSites,
  ) {
    let left = given;
    for (const screen of screens) {
      const numbers = left.map((site) => sites.indexOf(site));
      for await (const [number, detail] of findCaught(screen, numbers)) {
        const site = sites[number] as Site;
        candidates.update([site], () => ({ covered: covered(site), dropped: 'caught', detail }));
        left = left.filter((other) => other !== site);
      }
    }
    return left;
  }

  async function screenShare(mutantCopy: MutantCopy, share: Site[]): Promise<void> {
    const passed = await dropCaught(share, (screen, numbers) =>
      screen.catchWithSelectedTests(mutantCopy, numbers),
    );
    // An outer site's wrong code would hide an inner site.
    for (const batch of compatibleGroups(passed, overlap)) {
      const survivors = await dropCaught(batch, (screen, numbers) =>
        screen.catchWithWholeSuite(mutantCopy, numbers),
      );
      candidates.update(survivors, (site) => ({ covered: covered(site), stage: 'survived' }));
    }
  }

  // Assign sites round-robin, because neighbouring sites often overlap and need the same tests.
  const length = workers * Math.ceil(built.length / MAX_SITES_PER_SHARE / workers);
  const shares = Array.from({ length }, (_, index) => built.filter((_, at) => at % length === index));
  await allEnded(
    Array.from({ length: Math.min(workers, built.length) }, (_, index) =>
      withMutantCopy(`screening ${index + 1}`, async (mutantCopy) => {
        for (const screen of screens) await screen.prepare(mutantCopy);
        for (let share; (share = shares.shift());) await screenShare(mutantCopy, share);
      }),
    ),
  );
}
