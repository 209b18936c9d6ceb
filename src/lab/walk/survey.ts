// The first half of a walk: from sites to the survivors that some request reaches.
import type { Baseline } from '../../contract/host.ts';
import { plural } from '../base/text.ts';
import type { Bench } from '../copy/bench.ts';
import type { Host } from '../host/host.ts';
import type { RunningJob } from '../job/job.ts';
import type { WithRig } from '../probe/rig.ts';
import { plant } from '../shape/plant.ts';
import type { Site } from '../shape/sites.ts';
import { scriptsOf, type Recording } from '../traffic/recorded.ts';
import type { Candidates } from './candidates.ts';
import { explore, type Explored } from './explore.ts';
import { screensOf } from './screen.ts';
import { screenSites } from './survivors.ts';

export interface Ground {
  bench: Bench & { baseline: Baseline };
  /** Its rigs have `sites` as their switches, in order. */
  withRig: WithRig;
  sites: Site[];
  candidates: Candidates;
  seed: string;
  jobs?: number;
}

/** The sites that can be planted without a trace. */
export async function plantable(job: RunningJob, { tree, scope }: Host, all: Site[]): Promise<Site[]> {
  const tidy: Site[] = [];
  for (const site of all) {
    if (plant(tree, [site], (path) => scope.isSource(path))) tidy.push(site);
    // A job whose clock stands still is taken to have slept.
    await new Promise(setImmediate);
    job.signal.throwIfAborted();
  }
  return tidy;
}

/** `given` is the user's own traffic. */
export async function survey(ground: Ground, given: Recording[] = []): Promise<Explored> {
  const { bench, withRig, sites, candidates, seed } = ground;
  const { job, host, baseline } = bench;
  job.note(`Watching the suite on ${plural(sites.length, 'site')}`);
  const { screens, explored } = await withRig('watching', async (rig) => {
    const screens = await screensOf(rig, baseline);
    const recorded = screens.flatMap(({ watched }) => scriptsOf(watched.served));
    return {
      screens,
      explored: await explore(rig, host, [...given, ...recorded], seed),
    };
  });
  job.emit({ type: 'traffic_learnt', ...explored.traffic });

  const reached = new Set(explored.leads.flatMap(({ reach }) => [...reach.keys()]));
  const ran = new Set(
    sites
      .filter((_, number) => screens.some((screen) => screen.covers(number)) || reached.has(number))
      .map(({ file }) => file),
  );
  candidates.update(candidates.at('sites', sites), ({ file }) => ({
    stage: 'built',
    ...(!ran.has(file) && { dropped: 'never_run' }),
  }));
  await screenSites(sites, candidates, screens, withRig, ground.jobs ?? bench.backend.capacity);
  candidates.update(
    candidates.at('survived', sites).filter((site) => !reached.has(sites.indexOf(site))),
    () => ({ dropped: 'unreached' }),
  );
  return explored;
}
