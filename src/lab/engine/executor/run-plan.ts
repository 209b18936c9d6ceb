import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { Check, State } from '../../../contract/case.ts';
import type { PlannedCopy } from '../../../contract/events.ts';
import { compareText } from '../../core/index.ts';
import type { CopyBench } from '../copy/bench.ts';
import type { BuildInput } from '../copy/layers.ts';
import { trackCopy, type CopyEnding } from '../copy/track.ts';
import type { ObservedCopy } from './observed.ts';
import type { CopyObservations, CopySteps } from './protocol.ts';
import type { ExecutorSession } from './session.ts';

/** One copy of a plan: its name and state, its tree, and what to run on it. */
export interface CopySpec extends PlannedCopy, BuildInput, CopySteps {}

export interface PlanOptions {
  session: ExecutorSession;
  checks: Check[];
  /** The order in which the copies start. By default, that of the stages. */
  order?: CopySpec[];
  /** Called as each stage ends, in order, with the copies so far. Returning true drops all later stages. */
  isDecided?: (copies: ObservedCopy[]) => boolean;
}

const STATE_ORDER: State[] = [
  'clean',
  'buggy',
  'fixed',
  'patched',
  'partial',
  'stub',
  'alternative',
  'overreach',
];

/** Copies are listed by state and name, whatever order they run in. */
const byStateAndName = (a: PlannedCopy, b: PlannedCopy) =>
  STATE_ORDER.indexOf(a.state) - STATE_ORDER.indexOf(b.state) || compareText(a.id, b.id);

const plannedPart = ({ id, state, rounds, suite, suiteScope }: CopySpec): PlannedCopy => ({
  id,
  state,
  rounds,
  suite,
  ...(suiteScope && { suiteScope }),
});

export const totalRounds = (copies: PlannedCopy[]): number =>
  copies.reduce((sum, copy) => sum + copy.rounds, 0);

/** Runs stages of copies side by side. Returns the copies of the stages that were not dropped, by state and name. */
export async function runPlan(
  bench: CopyBench,
  stages: CopySpec[][],
  { session, checks, isDecided, order = stages.flat() }: PlanOptions,
): Promise<ObservedCopy[]> {
  const drop = new AbortController();
  const signal = AbortSignal.any([bench.job.signal, drop.signal]);
  setMaxListeners(0, signal);
  const job = { ...bench.job, signal };
  job.emit({ type: 'plan', copies: stages.flat().map(plannedPart).sort(byStateAndName), checks });

  /** A fault in any copy ends the whole plan, and is the error that the caller gets. */
  function dropAll(error: unknown): never {
    drop.abort(error);
    throw signal.reason;
  }

  async function storeObservations({
    rounds,
    suite,
    record,
    failure,
  }: CopyObservations): Promise<CopyEnding> {
    const observations = await job.store.blobs
      .put(JSON.stringify({ rounds, suite, record, failure }))
      .catch(dropAll);
    return { status: failure ? 'failed' : 'ran', observations };
  }

  async function run(spec: CopySpec): Promise<ObservedCopy> {
    const request = (onStart: () => void) => session.run({ ...bench, job }, spec, onStart).catch(dropAll);
    const seen = await trackCopy(job, spec.id, request, storeObservations);
    return { ...seen, spec: plannedPart(spec), selection: spec.selection };
  }

  const queue = pLimit(session.concurrency);
  const position = ({ id }: CopySpec) => order.findIndex((each) => each.id === id);
  const started = stages
    .flatMap((specs, stage) => specs.map((spec) => ({ spec, stage })))
    .sort((a, b) => position(a.spec) - position(b.spec))
    .map(({ spec, stage }) => ({ stage, ended: queue(run, spec) }));
  const allEnded = Promise.allSettled(started.map(({ ended }) => ended));
  const observed: ObservedCopy[] = [];
  try {
    for (const index of stages.keys()) {
      const ofStage = started.filter(({ stage }) => stage === index);
      observed.push(...(await Promise.all(ofStage.map(({ ended }) => ended))));
      if (isDecided?.(observed)) break;
    }
    return observed.sort((a, b) => byStateAndName(a.spec, b.spec));
  } finally {
    drop.abort();
    await allEnded;
  }
}
