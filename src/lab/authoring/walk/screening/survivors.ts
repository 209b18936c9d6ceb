import { allEnded } from '../../../core/index.ts';
import { compatibleGroups, type MutantCopy, type WithMutantCopy } from '../../../engine/index.ts';
import { overlap, type Site } from '../../../source/index.ts';
import type { Candidates } from '../candidates.ts';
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

/**
 * Screens many sites, in far fewer runs than `screenSite` would take. With `selectedOnly` no whole suite runs, so no site
 * is marked as `survived`.
 */
export async function screenSites(
  built: Site[],
  { sites, candidates, screens, withMutantCopy }: Screening,
  workers: number,
  { selectedOnly = false } = {},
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

  async function onWorkers(
    name: string,
    waiting: Site[][],
    work: (copy: MutantCopy, some: Site[]) => Promise<void>,
  ) {
    await allEnded(
      waiting.slice(0, workers).map((_, index) =>
        withMutantCopy(`${name} ${index + 1}`, async (mutantCopy) => {
          for (let some; (some = waiting.shift());) await work(mutantCopy, some);
        }),
      ),
    );
  }

  // What trials alone catch depends on which sites share a run, so those shares are the same on every machine.
  const shares = inShares(built, selectedOnly ? 2 : workers);
  await onWorkers('screening', shares, async (mutantCopy, share) => {
    await dropCaught(share, (screen, numbers) => screen.catchWithSelectedTests(mutantCopy, numbers));
  });
  if (selectedOnly) return;

  // An outer site's wrong code would hide an inner site.
  const groups = compatibleGroups(candidates.at('built', built), overlap);
  const batches = groups.flatMap((group) => inShares(group, 1));
  await onWorkers('screening with the whole suite', batches, async (mutantCopy, batch) => {
    const survivors = await dropCaught(batch, (screen, numbers) =>
      screen.catchWithWholeSuite(mutantCopy, numbers),
    );
    candidates.update(survivors, (site) => ({ covered: covered(site), stage: 'survived' }));
  });
}

/** Deals the sites out in turn, to a number of shares that is a multiple of `workers`. */
function inShares(sites: Site[], workers: number): Site[][] {
  const length = Math.min(sites.length, workers * Math.ceil(sites.length / MAX_SITES_PER_SHARE / workers));
  return Array.from({ length }, (_, index) => sites.filter((_, at) => at % length === index));
}
