// Runs near misses against batches of a record. Each is a switch in one build of the fixed code.
import type { Described } from '../../../runner/protocol.cts';
import { clipped, type Tree } from '../../core/index.ts';
import { routeOf, type Script, type Site } from '../../source/index.ts';
import { CopyFailure } from '../copy/bench.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { reachedBy, switchedTo } from '../mutants/site-headers.ts';
import type { FinishedBatch } from './recorder.ts';
import { firstMismatch } from './replay.ts';

/** With fewer in the changed functions, the code around them makes up the number. */
const WANTED_NEAR_MISSES = 30;
const MAX_ONE_CALLER = 6;

export interface NearMiss {
  label: string;
  /** The number of its switch. */
  site: number;
  /** Its code runs as the app loads, so it can bear on any request. */
  isAtLoad: boolean;
  /** Set for a fix that mends every caller but one: the switch is the bug itself, and is on for this route alone. */
  route?: string;
}

export interface SwitchedSites {
  /** Those in the changed functions come first. */
  sites: Site[];
  /** How many lie in the changed functions. */
  inside: number;
  bug?: Site;
  /** The fixed code with all of them as switches. */
  tree: Tree;
}

/** Code in a file that the server never loads runs in a browser, where no switch reaches it. */
export function chooseNearMisses(
  { sites, inside, bug }: SwitchedSites,
  described: Described,
  batches: FinishedBatch[],
): NearMiss[] {
  const isReached = (site: number) => batches.some(({ reached }) => reached.has(site));
  const loaded = new Set(
    [...described.files, ...sites.keys()]
      .filter((site) => described.files.includes(site) || isReached(site))
      .map((site) => sites[site]?.file),
  );
  const all = sites.flatMap((each, site) =>
    each === bug || !loaded.has(each.file)
      ? []
      : [
          {
            label: `${each.file}:${each.line} as \`${clipped(each.wrong.replace(/\s+/g, ' '), 80)}\``,
            site,
            isAtLoad: described.atLoad.includes(site),
          },
        ],
  );
  const own = all.filter(({ site }) => site < inside);
  const around = all
    .filter(({ site }) => site >= inside && isReached(site))
    .slice(0, Math.max(0, WANTED_NEAR_MISSES - own.length));

  const site = bug ? sites.indexOf(bug) : -1;
  const steps = batches.flatMap(({ replies }) => replies.flat());
  const callers = [
    ...new Set(
      steps.filter(({ alike }) => reachedBy(alike[0]).includes(site)).map(({ step }) => routeOf(step)),
    ),
  ];
  const oneCaller =
    callers.length < 2
      ? []
      : callers
          .slice(0, MAX_ONE_CALLER)
          .map((route) => ({ label: `the bug left in ${route} alone`, site, isAtLoad: false, route }));
  return [...own, ...around, ...oneCaller];
}

async function isRefusedBy(
  copy: MutantCopy,
  { site, route }: NearMiss,
  { recorded }: FinishedBatch,
): Promise<boolean> {
  const onRouteAlone = (script: Script) =>
    script.flatMap((step) => (routeOf(step) === route ? switchedTo(site, [step]) : step));
  try {
    return !!(await copy.started({ on: route ? [] : [site] }, (send) =>
      firstMismatch((script) => send(onRouteAlone(script)), recorded),
    ));
  } catch (error) {
    // Grading refuses a fix that does not start, too.
    if (error instanceof CopyFailure && error.code === 'start_failed') return true;
    throw error;
  }
}

/** Returns the near misses that pass all of these batches. */
export async function survivorsOf(
  copy: MutantCopy,
  nearMisses: NearMiss[],
  batches: FinishedBatch[],
): Promise<NearMiss[]> {
  let left = nearMisses;
  for (const batch of batches) {
    const passing: NearMiss[] = [];
    for (const nearMiss of left) {
      const canDiffer = nearMiss.isAtLoad || batch.reached.has(nearMiss.site);
      if (!canDiffer || !(await isRefusedBy(copy, nearMiss, batch))) passing.push(nearMiss);
    }
    left = passing;
  }
  return left;
}
