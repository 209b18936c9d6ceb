// Chooses the near misses that test a record. Each is a switch in one build of the fixed code.
import type { Described } from '../../../runner/protocol.cts';
import { clipped, type Tree } from '../../core/index.ts';
import { routeOf, type Site } from '../../source/index.ts';
import { reachedBy } from '../mutants/site-headers.ts';
import type { FinishedBatch } from './recorder.ts';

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
