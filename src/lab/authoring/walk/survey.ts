// The first half of a walk: from sites to the survivors that some request reaches.
import type { Baseline } from '../../../contract/host.ts';
import { plural, type RunningJob } from '../../core/index.ts';
import { explore, type Bench, type Explored, type WithMutantCopy } from '../../engine/index.ts';
import { pause, plant, scriptsOf, type Host, type Recording, type Site } from '../../source/index.ts';
import { tieToRequests } from './at-load.ts';
import type { Candidates } from './candidates.ts';
import { screensOf, type SuiteScreen } from './screen.ts';
import { screenSites } from './survivors.ts';

export interface WalkContext {
  bench: Bench & { baseline: Baseline };
  /** Its rigs have `sites` as their switches, in order. */
  withRig: WithMutantCopy;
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
    await pause(job.signal);
  }
  return tidy;
}

export interface Surveyed extends Explored {
  /** For each site that runs only as the app loads, the names of the inputs that tie it to requests. */
  ties: Map<number, string[]>;
  screens: SuiteScreen[];
}

export interface SurveyOptions {
  /** The user's own traffic. */
  given?: Recording[];
  /** Some cases are wanted, and not every blind spot. */
  mayDefer?: boolean;
}

/** Where each site costs a run of the whole suite, more than so many wait until a request has shown their bug. */
const MOST_SCREENED_AT_ONCE = 20;

export async function survey(
  ground: WalkContext,
  { given = [], mayDefer }: SurveyOptions = {},
): Promise<Surveyed> {
  const { bench, withRig, sites, candidates, seed } = ground;
  const { job, host, baseline } = bench;
  job.note(`Watching the suite on ${plural(sites.length, 'site')}`);
  const { screens, described, explored } = await withRig('watching', async (rig) => {
    const screens = await screensOf(rig, baseline);
    const described = await rig.describe();
    const recordings = [...given, ...screens.flatMap(({ watched }) => scriptsOf(watched.served))];
    const explored = await explore(rig, host, {
      recordings,
      running: described.routes,
      seed,
      tell: job.note,
    });
    return { screens, described, explored };
  });
  job.emit({ type: 'traffic_learnt', ...explored.traffic });

  const numbers = new Map(sites.map((site, number) => [site, number]));
  const reached = new Set(explored.leads.flatMap(({ reach }) => [...reach.keys()]));
  const atLoad = new Map(
    described.atLoad
      .filter((number) => !reached.has(number))
      .map((number) => [number, sites[number] as Site]),
  );
  const ties = tieToRequests(atLoad, host, explored);
  const isCovered = (site: Site) => screens.some((screen) => screen.covers(numbers.get(site) as number));
  const loaded = [...reached, ...described.files, ...screens.flatMap(({ watched }) => watched.files)];
  const ran = new Set(
    [...sites.filter(isCovered), ...loaded.map((number) => sites[number])].map((site) => site?.file),
  );
  candidates.update(candidates.at('sites', sites), ({ file }) => ({
    stage: 'built',
    ...(!ran.has(file) && { dropped: 'never_run' }),
  }));

  const built = candidates.at('built', sites);
  const isDeferring =
    mayDefer &&
    !screens.every(({ isSelective }) => isSelective) &&
    built.filter(isCovered).length > MOST_SCREENED_AT_ONCE;
  const now = isDeferring ? [] : built;
  if (now.length) job.note(`Running the suite on ${plural(now.length, 'site')}`);
  await screenSites(now, { ...ground, screens }, ground.jobs ?? bench.backend.capacity);

  const left = [...candidates.at('built', sites), ...candidates.at('survived', sites)];
  const isAway = (number: number) => !reached.has(number) && !ties.has(number);
  candidates.update(
    left.filter((site) => isAway(numbers.get(site) as number)),
    (site) => ({ dropped: atLoad.has(numbers.get(site) as number) ? 'untied' : 'unreached' }),
  );
  // Tidying reads a site's whole file several times, so it is tried only on those that could become cases.
  const hopeful = [...candidates.at('built', sites), ...candidates.at('survived', sites)];
  if (hopeful.length) job.note(`Tidying ${plural(hopeful.length, 'site')}`);
  const tidy = new Set(await plantable(job, host, hopeful));
  candidates.update(
    hopeful.filter((site) => !tidy.has(site)),
    () => ({ dropped: 'untidy' }),
  );
  return { ...explored, ties, screens };
}
