// Finds the requests from which a record's scenarios are made, and how close each is to the bug.
import type { Described } from '../../../../runner/protocol.cts';
import {
  changesData,
  Fresh,
  inputsOf,
  isIdSegment,
  isWrite,
  leavesOf,
  mapInputs,
  type AppKnowledge,
  keyOfScript,
  lastRoute,
  nameAt,
  routeOf,
  scriptsOf,
  type Answer,
  type Script,
  type Step,
} from '../../../source/index.ts';
import type { PreparedBench } from '../../baseline/prepare.ts';
import { explore, type Explored } from '../../explore/explore.ts';
import { leadOf, sampleByRoute, type Lead } from '../../explore/lead.ts';
import { watchSuites } from '../../explore/watch-suites.ts';
import type { MutantCopy } from '../../mutants/mutant-copy.ts';
import { reachedBy } from '../../mutants/site-headers.ts';
import { findFeedingWrites } from './feeding-writes.ts';
import { nounsIn } from './read-backs.ts';
import { runBatch, sendInBatch } from '../run-batch.ts';

/** Of the app's known requests: how many are sent to see what they reach, and how many are recorded as they are. */
const [MAX_TRIED, MAX_UNVARIED] = [150, 50];
const MAX_EXAMPLES = 16;
const BASES_PER_ROUTE = 2;

/** How far a request is from the bug. */
export const DISTANCE = {
  /** A witness runs the changed code on its route. */
  witness: 1,
  /** It runs the changed code, or its route shows the bug. */
  changed: 2,
  /** It runs code near the change, or its route is about the same thing. A fix may well rewrite that too. */
  nearby: 3,
  /** Any other. A fix may change a helper that all routes share. */
  far: 4,
};

export interface ScopeInputs {
  /** The requests of the checks that detect the bug, and those of its controls. */
  witnesses: Script[];
  controls: Script[];
  seed: string;
  /** What is known of the app already. Without it, the app is explored first. */
  explored?: Explored;
}

/** A request that the app accepts, and whose inputs are varied. */
export interface Base {
  lead: Lead;
  step: Step;
  distance: number;
  /** Its route has a closer base, with other inputs. */
  isSecond?: boolean;
}

interface Tried extends Lead {
  answers: Answer[];
  /** The answers when it is sent once more to the same app. */
  repeated: Answer[];
}

export interface RecordScope {
  explored: Explored;
  described: Described;
  /** The requests of the case's checks, in the order in which they were tried. */
  examples: Tried[];
  /** Other known requests, on any route. Some are refused, such as a stranger's or a second user's. */
  others: Script[];
  /** By route, a reply of success. */
  replies: Map<string, Answer>;
  /** The writes that change what a witness's route shows. */
  feeding: Script[];
  /** The witnesses, in a form that can be sent many times. */
  witnesses: Script[];
  /** The closest come first. */
  bases: Base[];
}

/** Of requests that are sent together, which gets what is chance, so no record holds them. */
export const isSequential = (script: Script): boolean => !script.some(({ together }) => together);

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
  const sequential = examples.filter(isSequential);
  const described = await copy.describe();
  let explored = known;
  if (!explored) {
    const ofSuite = (await watchSuites(copy, bench.baseline)).flatMap(({ served }) => scriptsOf(served));
    // The witnesses are left out, or what sets the bug off would count as ordinary.
    const ofControls = sequential.filter((script) => controls.includes(script));
    const recordings = [...ofControls.map((script) => ({ script, statuses: [] })), ...ofSuite];
    explored = await explore(copy, bench.host, {
      recordings,
      running: described.routes,
      seed,
      tell: bench.job.note,
    });
  }

  const { knowledge } = explored;
  const repeatable = new Map(examples.map((script) => [script, withUniqueTexts(script, knowledge)]));
  const own = sampled(sequential, MAX_EXAMPLES);
  const ownKeys = new Set(own.map(keyOfScript));
  const twins = own
    .map((script) => repeatable.get(script) as Script)
    .filter((script) => !ownKeys.has(keyOfScript(script)));
  const scripts = [
    ...own,
    ...twins,
    ...sampled(
      explored.plain.map(({ script }) => script),
      MAX_TRIED * explored.share,
    ).filter((script) => !ownKeys.has(keyOfScript(script))),
  ];
  const sent = [...scripts, ...scripts.filter((script) => script.some(changesData))];
  const all = await runBatch(copy, sent);
  const tried = scripts.map((script, at) => {
    const [answers = [], repeated = []] = [all[at], all[sent.lastIndexOf(script)]];
    return { ...leadOf(script, answers), answers, repeated };
  });
  // A route that does not exist says nothing of a fix.
  const others = tried.slice(own.length + twins.length).filter(({ status }) => status !== 405);
  const isClose = ({ reach }: Lead) => [...reach.keys()].some(isChanged);
  const most = MAX_UNVARIED * explored.share;
  const close = sampleByRoute(others.filter(isClose), most / 2);
  const far = sampleByRoute(
    others.filter((lead) => !close.includes(lead)),
    most - close.length,
  );
  const witnessTwins = witnesses.map((script) => repeatable.get(script) as Script);
  copy.cool();
  const feeding = await findFeedingWrites(
    tried,
    new Set(witnesses.map(lastRoute)),
    explored.share,
    (script) => sendInBatch(copy, script),
  );
  return {
    explored,
    described,
    examples: tried.slice(0, own.length),
    others: [...close, ...far].map(({ script }) => script),
    replies: new Map(
      tried.flatMap(({ script, answers, status }) =>
        status < 400
          ? answers.slice(script.length - 1).map((answer) => [lastRoute(script), answer] as const)
          : [],
      ),
    ),
    feeding,
    witnesses: witnessTwins,
    bases: basesAmong(tried, [...witnesses, ...witnessTwins], isChanged).map((base) => {
      const script = withUniqueTexts(base.lead.script, knowledge);
      return {
        ...base,
        lead: { ...base.lead, script },
        step: script[base.lead.script.indexOf(base.step)] as Step,
      };
    }),
  };
}

/** A request that was read from a check or a reply has its unique texts as they were in one run, and the app takes those only once. */
function withUniqueTexts(script: Script, { fields }: AppKnowledge): Script {
  const texts = script.flatMap((step) =>
    leavesOf(step.body).flatMap(([path, leaf]) => {
      const accepted = fields.get(routeOf(step))?.get(String(path[0])) ?? [];
      const isUnique = leavesOf(accepted).some(
        ([at, each]) => each instanceof Fresh && String(at.slice(1)) === String(path.slice(1)),
      );
      return isUnique && typeof leaf === 'string' && leaf.trim() ? leaf : [];
    }),
  );
  return script.map((step) =>
    mapInputs(step, (leaf) => (typeof leaf === 'string' && texts.includes(leaf) ? new Fresh(leaf) : leaf)),
  );
}

export function basesAmong(
  tried: Tried[],
  witnesses: Script[],
  isChanged: (site: number) => boolean,
): Base[] {
  const routes = new Set(witnesses.map(lastRoute));
  const nouns = new Set(witnesses.flatMap((script) => script.filter(({ login }) => !login).flatMap(nounsIn)));
  const reachesChange = (answer: Answer | undefined) => reachedBy(answer).some(isChanged);
  const faulty = new Set(
    tried
      .filter(({ script }) => witnesses.includes(script))
      .flatMap(({ script, answers }) =>
        script.filter((step, at) => !step.login && reachesChange(answers[at])),
      )
      .map(routeOf),
  );
  function distanceOf(step: Step, answer: Answer | undefined, isOfWitness: boolean): number | undefined {
    if (step.login || !answer?.status || answer.status >= 400) return undefined;
    const route = routeOf(step);
    // If no switch tells which requests run the changed code, as when it runs at load, any step of a witness may.
    if ((faulty.size ? faulty : routes).has(route)) return DISTANCE.witness;
    if (routes.has(route) || reachesChange(answer) || (isOfWitness && !faulty.size)) return DISTANCE.changed;
    return reachedBy(answer).length || nounsIn(step).some((noun) => nouns.has(noun))
      ? DISTANCE.nearby
      : inputsOf({ ...step, path: step.path.filter(isIdSegment), headers: {} }).length ||
          step.method === 'GET'
        ? DISTANCE.far
        : undefined;
  }

  const candidates = tried.flatMap(({ answers, repeated, ...lead }) => {
    const isOfWitness = witnesses.includes(lead.script);
    return lead.script.flatMap((step, at) => {
      const distance = distanceOf(step, answers[at], isOfWitness);
      // A witness is kept whole, since its last step shows what a change to an earlier one does. If the app refuses that step, it shows nothing.
      const isWhole = isOfWitness && lead.status < 400;
      const script = isWhole ? lead.script : lead.script.slice(0, at + 1);
      // A request that takes a slot or a name for good is refused from its second variant on, whatever was varied.
      const isRepeatable = repeated[at]?.status === answers[at]?.status;
      return distance ? [{ lead: { ...lead, script }, step, distance, isWhole, isRepeatable }] : [];
    });
  });
  const inputCount = ({ step }: Base) => inputsOf(step).length;
  // Such a row may have been left by an earlier request, or be used up by the first variant. A witness's own is known to be there.
  const isOnOthersRow = ({ step, isWhole }: (typeof candidates)[number]) =>
    !isWhole &&
    isWrite(step) &&
    step.path.some((segment) => typeof segment === 'string' && isIdSegment(segment));
  const byRoute = new Map<string, Base[]>();
  for (const base of candidates.sort(
    (a, b) =>
      a.distance - b.distance ||
      Number(isOnOthersRow(a)) - Number(isOnOthersRow(b)) ||
      Number(b.isRepeatable) - Number(a.isRepeatable) ||
      Number(b.isWhole) - Number(a.isWhole) ||
      (a.isWhole ? 0 : a.lead.script.length - b.lead.script.length || inputCount(b) - inputCount(a)),
  )) {
    const chosen = byRoute.get(routeOf(base.step)) ?? [];
    const isNew = chosen.every(({ step }) => inputNames(step) !== inputNames(base.step));
    if (isNew && chosen.length < BASES_PER_ROUTE)
      byRoute.set(routeOf(base.step), [...chosen, { ...base, isSecond: chosen.length > 0 }]);
  }
  return [...byRoute.values()].flat().sort((a, b) => a.distance - b.distance);
}

const inputNames = (step: Step) =>
  String(
    inputsOf(step)
      .map(([path]) => nameAt(path))
      .sort(),
  );
