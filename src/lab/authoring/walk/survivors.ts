import { allEnded } from '../../core/index.ts';
import type { MutantCopy, WithMutantCopy } from '../../engine/index.ts';
import { overlap, type Site } from '../../source/index.ts';
import type { Candidates } from './candidates.ts';
import type { CaughtSites, SuiteScreen } from './screen.ts';

/** So many sites are screened together. A stopped walk loses no more than these, on each core. */
const AT_ONCE = 160;

export interface Screening {
  /** All the switches, in order. */
  sites: Site[];
  candidates: Candidates;
  screens: SuiteScreen[];
  withRig: WithMutantCopy;
}

/** Runs every suite whole with one site on, and moves it on to `survived` or drops it as caught. */
export async function screenSite(
  rig: MutantCopy,
  site: Site,
  { sites, candidates, screens }: Omit<Screening, 'withRig'>,
): Promise<boolean> {
  const number = sites.indexOf(site);
  const covered = screens.some((screen) => screen.covers(number));
  for (const screen of screens) {
    for await (const [, detail] of screen.catchersOfAll(rig, [number])) {
      candidates.update([site], () => ({ covered, dropped: 'caught', detail }));
      return false;
    }
  }
  candidates.update([site], () => ({ covered, stage: 'survived' }));
  return true;
}

/** Does the same for many sites, in far fewer runs. */
export async function screenSites(
  built: Site[],
  { sites, candidates, screens, withRig }: Screening,
  workers: number,
): Promise<void> {
  const covered = (site: Site) => screens.some((screen) => screen.covers(sites.indexOf(site)));

  /** Answers with the sites that nothing has caught. */
  async function sift(given: Site[], catchers: (screen: SuiteScreen, numbers: number[]) => CaughtSites) {
    let left = given;
    for (const screen of screens) {
      const numbers = left.map((site) => sites.indexOf(site));
      for await (const [number, detail] of catchers(screen, numbers)) {
        const site = sites[number] as Site;
        candidates.update([site], () => ({ covered: covered(site), dropped: 'caught', detail }));
        left = left.filter((other) => other !== site);
      }
    }
    return left;
  }

  async function work(rig: MutantCopy, share: Site[]): Promise<void> {
    const passed = await sift(share, (screen, numbers) => screen.catchers(rig, numbers));
    for (const batch of apart(passed)) {
      const survivors = await sift(batch, (screen, numbers) => screen.catchersOfAll(rig, numbers));
      candidates.update(survivors, (site) => ({ covered: covered(site), stage: 'survived' }));
    }
  }

  // Dealt out like cards: neighbours overlap, and want the same tests.
  const length = workers * Math.ceil(built.length / AT_ONCE / workers);
  const shares = Array.from({ length }, (_, index) => built.filter((_, at) => at % length === index));
  await allEnded(
    Array.from({ length: Math.min(workers, built.length) }, (_, index) =>
      withRig(`screening ${index + 1}`, async (rig) => {
        for (const screen of screens) await screen.prepare(rig);
        for (let share; (share = shares.shift());) await work(rig, share);
      }),
    ),
  );
}

/** Batches in which no site lies in another, whose wrong code would hide it. */
function apart(sites: Site[]): Site[][] {
  const batches: Site[][] = [];
  for (const site of sites) {
    const free = batches.find((batch) => !batch.some((other) => overlap(site, other)));
    if (free) free.push(site);
    else batches.push([site]);
  }
  return batches;
}
