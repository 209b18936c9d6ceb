import type { Site } from '../shape/sites.ts';
import type { Candidates } from './candidates.ts';
import type { WithRig } from '../probe/rig.ts';
import type { Screen } from './screen.ts';

/** So many survivors share one run of the whole suite. A stopped walk loses no more than these. */
const AT_ONCE = 24;

/** Moves each built site on to `survived`, or drops it as caught. `sites` are all the switches, in order. */
export async function screenSites(
  sites: Site[],
  candidates: Candidates,
  screen: Screen,
  withRig: WithRig,
  workers: number,
): Promise<void> {
  const covered = (site: Site) => screen.isCovered(sites.indexOf(site));
  const built = candidates.at('built', sites);
  const waiting = built.filter(covered);
  // These cannot fail a test, but go through the whole suite like the rest.
  const unreached = built.filter((site) => !covered(site));

  const work = (worker: number) =>
    withRig(`screening ${worker}`, async (rig) => {
      const passed = unreached.splice(0);
      async function confirm(): Promise<void> {
        const batch = passed.splice(0);
        const caught = await screen.catchersOfAll(
          rig,
          batch.map((site) => sites.indexOf(site)),
        );
        candidates.update(batch, (site) => {
          const detail = caught.get(sites.indexOf(site));
          return {
            covered: covered(site),
            ...(detail ? { dropped: 'caught', detail } : { stage: 'survived' }),
          };
        });
      }
      for (let site; (site = waiting.shift());) {
        const detail = await screen.catcher(rig, sites.indexOf(site));
        if (detail) candidates.update([site], () => ({ covered: true, dropped: 'caught', detail }));
        else if (passed.push(site) >= AT_ONCE) await confirm();
      }
      await confirm();
    });
  await allEnded(Array.from({ length: Math.min(workers, built.length) }, (_, index) => work(index + 1)));
}

/** As `Promise.all`, but no work is left running when it throws. */
export async function allEnded<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
