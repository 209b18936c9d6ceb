// The first half of a walk: from sites to the survivors that some request reaches.
import type { Baseline } from '../../../contract/host.ts';
import { plural, type RunningJob } from '../../core/index.ts';
import { explore, type Bench, type Explored, type WithMutantCopy } from '../../engine/index.ts';
import { pause, plant, scriptsOf, type Host, type Recording, type Site } from '../../source/index.ts';
import type { Candidates } from './candidates.ts';
import { tieToRequests } from './load-time-sites.ts';
import type { SuiteScreen } from './screening/screen.ts';
import { createSuiteScreens } from './screening/screens.ts';
import { screenSites } from './screening/survivors.ts';

export interface WalkContext {
  bench: Bench & { baseline: Baseline };
  /** Runs work on a mutant copy whose switches are `sites`, in order. */
  withMutantCopy: WithMutantCopy;
  sites: Site[];
  candidates: Candidates;
  seed: string;
  jobs?: number;
}

/** Returns the sites whose bugs can be planted without leaving a trace, such as an unused variable. */
export async function plantableSites(job: RunningJob, { tree, scope }: Host, all: Site[]): Promise<Site[]> {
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
  /** Whether screening was left for later, so that no site at `built` has met a test yet. */
  isDeferred: boolean;
}

export interface SurveyOptions {
  /** The user's own traffic. */
  given?: Recording[];
  /** Allows screening to be deferred, when the caller wants some cases and not a list of every blind spot. */
  mayDefer?: boolean;
}

/** If tests reach more sites than this, a walk for cases screens them only as it needs more. */
const MAX_SITES_SCREENED_UP_FRONT = 20;

export async function survey(
  context: WalkContext,
  { given = [], mayDefer }: SurveyOptions = {},
): Promise<Surveyed> {
  const { bench, withMutantCopy, sites, candidates, seed } = context;
  const { job, host, baseline } = bench;
  job.note(`Watching the suite on ${plural(sites.length, 'site')}`);
  const { screens, described, explored } = await withMutantCopy('watching', async (mutantCopy) => {
    const screens = await createSuiteScreens(mutantCopy, baseline);
    const described = await mutantCopy.describe();
    const recordings = [...given, ...screens.flatMap(({ watched }) => scriptsOf(watched.served))];
    const explored = await explore(mutantCopy, host, {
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
  const filesRun = new Set(
    [...sites.filter(isCovered), ...loaded.map((number) => sites[number])].map((site) => site?.file),
  );
  candidates.update(candidates.at('sites', sites), ({ file }) => ({
    stage: 'built',
    ...(!filesRun.has(file) && { dropped: 'never_run' }),
  }));

  const built = candidates.at('built', sites);
  const isDeferred = !!mayDefer && built.filter(isCovered).length > MAX_SITES_SCREENED_UP_FRONT;
  const toScreenNow = isDeferred ? [] : built;
  if (toScreenNow.length) job.note(`Running the suite on ${plural(toScreenNow.length, 'site')}`);
  await screenSites(toScreenNow, { ...context, screens }, context.jobs ?? bench.backend.capacity);

  const left = [...candidates.at('built', sites), ...candidates.at('survived', sites)];
  const isUnreachable = (number: number) => !reached.has(number) && !ties.has(number);
  candidates.update(
    left.filter((site) => isUnreachable(numbers.get(site) as number)),
    (site) => ({ dropped: atLoad.has(numbers.get(site) as number) ? 'untied' : 'unreached' }),
  );
  // Tidying reads a site's whole file several times, so it is tried only on the sites that could still become cases.
  const remaining = [...candidates.at('built', sites), ...candidates.at('survived', sites)];
  if (remaining.length) job.note(`Tidying ${plural(remaining.length, 'site')}`);
  const tidy = new Set(await plantableSites(job, host, remaining));
  candidates.update(
    remaining.filter((site) => !tidy.has(site)),
    () => ({ dropped: 'untidy' }),
  );
  return { ...explored, ties, screens, isDeferred };
}
