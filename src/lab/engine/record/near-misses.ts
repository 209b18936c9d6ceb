// Runs near misses against batches of a record. Each is a switch in one build of the fixed code.
import type { Described } from '../../../runner/protocol.cts';
import { clipped, type Tree } from '../../core/index.ts';
import { overlap, routeOf, type Script, type Site } from '../../source/index.ts';
import { CopyFailure } from '../copy/bench.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { reachedBy, switchedTo } from '../mutants/site-headers.ts';
import { compatibleGroups } from '../mutants/switches.ts';
import type { FinishedBatch } from './recorder.ts';
import { firstMismatch } from './replay.ts';

/** With fewer in the changed functions, the code around them makes up the number. */
const WANTED_NEAR_MISSES = 30;
const MAX_ONE_CALLER = 6;

export interface NearMiss {
  label: string;
  /** The number of its switch. */
  site: number;
  /** Where its code lies. */
  place: Site;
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
            place: each,
            isAtLoad: described.atLoad.includes(site),
          },
        ],
  );
  const own = all.filter(({ site }) => site < inside);
  const around = all
    .filter(({ site }) => site >= inside && isReached(site))
    .slice(0, Math.max(0, WANTED_NEAR_MISSES - own.length));

  const site = bug ? sites.indexOf(bug) : -1;
  const steps = batches.flatMap(({ replies }) => replies.flat()).filter(({ step }) => !step.route);
  const callers = [
    ...new Set(
      steps.filter(({ alike }) => reachedBy(alike[0]).includes(site)).map(({ step }) => routeOf(step)),
    ),
  ];
  const oneCaller =
    !bug || callers.length < 2
      ? []
      : callers.slice(0, MAX_ONE_CALLER).map((route) => ({
          label: `the bug left in ${route} alone`,
          site,
          place: bug,
          isAtLoad: false,
          route,
        }));
  return [...own, ...around, ...oneCaller];
}

/** Whether the batch refuses the fixed code with all of these near misses at once. */
async function isRefusedBy(
  copy: MutantCopy,
  group: NearMiss[],
  { recorded }: FinishedBatch,
): Promise<boolean> {
  const sitesByRoute = new Map(group.map(({ route, site }) => [route, site]));
  const onRoutesAlone = (script: Script) =>
    script.flatMap((step) => {
      const site = sitesByRoute.get(routeOf(step));
      return site === undefined ? step : switchedTo(site, [step]);
    });
  const on = group.flatMap(({ route, site }) => (route ? [] : site));
  try {
    return !!(await copy.started({ on }, (send) =>
      firstMismatch((script) => send(onRoutesAlone(script)), recorded),
    ));
  } catch (error) {
    // Grading refuses a fix that does not start, too.
    if (error instanceof CopyFailure && error.code === 'start_failed') return true;
    throw error;
  }
}

/**
 * Whether two near misses cannot be on together. Of two switches at one place, the outer would hide the inner, and a
 * constant that is one higher would undo a comparison that is one stricter.
 */
const excludes = (a: NearMiss, b: NearMiss) =>
  a.route || b.route ? !a.route || !b.route : a.isAtLoad !== b.isAtLoad || overlap(a.place, b.place);

/** A group that is refused is halved, so a near miss counts as refused only by a run with it alone. */
async function passingOf(copy: MutantCopy, group: NearMiss[], batch: FinishedBatch): Promise<NearMiss[]> {
  if (!(await isRefusedBy(copy, group, batch))) return group;
  const passing: NearMiss[] = [];
  const half = Math.ceil(group.length / 2);
  for (const some of group.length > 1 ? [group.slice(0, half), group.slice(half)] : [])
    passing.push(...(await passingOf(copy, some, batch)));
  return passing;
}

/**
 * Returns the near misses that pass all of these batches. A record's first batch refuses most, so with `isFirst` each is
 * tried alone on that. Few of the rest are refused, and one run of a batch clears many of them together.
 */
export async function survivorsOf(
  copy: MutantCopy,
  nearMisses: NearMiss[],
  batches: FinishedBatch[],
  { isFirst = false } = {},
): Promise<NearMiss[]> {
  let left = nearMisses;
  for (const [at, batch] of batches.entries()) {
    const tried = left.filter(({ isAtLoad, site }) => isAtLoad || batch.reached.has(site));
    const passing: NearMiss[] = [];
    for (const group of isFirst && !at ? tried.map((each) => [each]) : compatibleGroups(tried, excludes))
      passing.push(...(await passingOf(copy, group, batch)));
    left = left.filter((each) => !tried.includes(each) || passing.includes(each));
  }
  return left;
}
