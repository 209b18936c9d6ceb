// Finds the requests from which a record's scenarios are varied: the checks' own, and those that run the changed code.
import type { Described } from '../../../runner/protocol.cts';
import { keyOfScript, routeOf, scriptsOf, type Script, type Step } from '../../source/index.ts';
import type { PreparedBench } from '../baseline/prepare.ts';
import { explore, type Explored } from '../explore/explore.ts';
import { leadOf, sampleByRoute, type Lead } from '../explore/lead.ts';
import { watchSuites } from '../explore/watch-suites.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { isRefusal } from './compare.ts';
import { runBatch } from './steady.ts';

/** Of the app's known requests: how many are sent to see what they reach, and how many are varied. */
const [MAX_TRIED_LEADS, MAX_LEADS] = [150, 30];
const [MAX_EXAMPLES, MAX_REFUSED] = [12, 12];
/** The routes of the first few examples are in scope even if no switch shows that they run the changed code. */
const LEADING_EXAMPLES = 3;

export interface ScopeInputs {
  /** The requests of the checks that detect the bug, and those of its controls. */
  witnesses: Script[];
  controls: Script[];
  seed: string;
  /** What is known of the app already. Without it, the app is explored first. */
  explored?: Explored;
}

export interface RecordScope {
  explored: Explored;
  described: Described;
  /** The examples come first. */
  leads: Lead[];
  /** Requests in scope that the app refuses, such as a stranger's or a second user's. They have a fault already, so they are not varied. */
  refused: Script[];
}

const lastRoute = (script: Script) => routeOf(script.at(-1) as Step);
const sampled = (scripts: Script[], most: number) =>
  sampleByRoute(
    scripts.map((script) => ({ script })),
    most,
  ).map(({ script }) => script);

/** `isChanged` says whether a switch lies in the changed code. */
export async function findScope(
  copy: MutantCopy,
  bench: PreparedBench,
  { witnesses, controls, seed, explored: known }: ScopeInputs,
  isChanged: (site: number) => boolean,
): Promise<RecordScope> {
  const examples = [...witnesses, ...controls];
  const sequential = examples.filter((script) => !script.some(({ together }) => together));
  const described = await copy.describe();
  let explored = known;
  if (!explored) {
    const ofSuite = (await watchSuites(copy, bench.baseline)).flatMap(({ served }) => scriptsOf(served));
    const recordings = [...sequential.map((script) => ({ script, statuses: [] })), ...ofSuite];
    explored = await explore(copy, bench.host, {
      recordings,
      running: described.routes,
      seed,
      tell: bench.job.note,
    });
  }

  const own = sampled(sequential, MAX_EXAMPLES);
  const ownKeys = new Set(own.map(keyOfScript));
  const others = sampled(
    explored.plain.map(({ script }) => script),
    MAX_TRIED_LEADS * explored.share,
  ).filter((script) => !ownKeys.has(keyOfScript(script)));
  const answers = await runBatch(copy, [...own, ...others]);
  const tried = [...own, ...others].map((script, at) => leadOf(script, answers[at] ?? []));
  const exampleRoutes = witnesses.slice(0, LEADING_EXAMPLES).map(lastRoute);
  const inScope = tried
    .slice(own.length)
    .filter(
      ({ script, reach }) => [...reach.keys()].some(isChanged) || exampleRoutes.includes(lastRoute(script)),
    );
  const accepted = inScope.filter(({ status }) => status && status < 400);
  const refused = inScope.filter(({ status }) => isRefusal(status)).map(({ script }) => script);
  return {
    refused: sampled(refused, MAX_REFUSED),
    explored,
    described,
    leads: [...tried.slice(0, own.length), ...sampleByRoute(accepted, MAX_LEADS - own.length)],
  };
}
