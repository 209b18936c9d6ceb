import { setMaxListeners } from 'node:events';

import pLimit from 'p-limit';
import type { Check, State } from '../../../contract/case.ts';
import type { PlannedCopy } from '../../../contract/events.ts';
import { compareText, inFolder, lease } from '../../core/index.ts';
import type { RunnerPool } from '../checks/pool.ts';
import type { Bench } from '../copy/bench.ts';
import type { ObservedCopy } from './faults.ts';
import { runCopy, type CopySpec } from './run-copy.ts';

/** Waits for a place among the copies that the machine can run at a time. All jobs of the workspace share them. */
export async function onCore<T>(
  { job, backend }: { job: Bench['job']; backend: Pick<Bench['backend'], 'capacity'> },
  jobs: number | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const cores = Array.from({ length: Math.max(jobs ?? 0, backend.capacity) }, (_, core) =>
    inFolder(job.store.dir, `core ${core}`),
  );
  const release = await lease(cores, job.signal).finally(job.onQueue?.());
  try {
    return await work();
  } finally {
    release();
  }
}

/** Copies are listed by state and name, whatever order they run in. */
const asListed = (a: PlannedCopy, b: PlannedCopy) =>
  LISTED.indexOf(a.state) - LISTED.indexOf(b.state) || compareText(a.id, b.id);
const LISTED: State[] = ['clean', 'buggy', 'fixed', 'patched', 'partial', 'stub', 'alternative', 'overreach'];

export interface PlanOptions {
  checks: Check[];
  runners: RunnerPool;
  /** Copies at a time. By default, one a core. */
  jobs?: number;
  /** The order in which the copies start. By default, that of the stages. */
  order?: CopySpec[];
  /** Asked as each stage ends, in order, with the copies so far. True drops all later stages. */
  decided?: (ran: ObservedCopy[]) => boolean;
}

/** Runs stages of copies side by side. Answers with the stages that count, in order. */
export async function runPlan(
  bench: Bench,
  stages: CopySpec[][],
  { checks, runners, jobs, decided, order = stages.flat() }: PlanOptions,
): Promise<ObservedCopy[]> {
  const { job } = bench;
  const copies = stages
    .flat()
    .toSorted(asListed)
    .map(({ id, state, rounds, suite }) => ({ id, state, rounds, suite }));
  job.emit({ type: 'plan', copies, checks });

  const drop = new AbortController();
  const signal = AbortSignal.any([job.signal, drop.signal]);
  setMaxListeners(0, signal);
  const own: Bench = { ...bench, job: { ...job, signal } };
  const queue = pLimit(bench.cold ? 1 : (jobs ?? bench.backend.capacity));

  async function attempt(spec: CopySpec): Promise<ObservedCopy> {
    try {
      return { spec, ...(await onCore(own, jobs, () => runCopy(own, spec, runners))) };
    } catch (error) {
      job.emit({ type: 'copy_ended', copy: spec.id, status: 'dropped' });
      // A fault of the lab's in any copy ends the whole plan, and is what the caller hears of.
      drop.abort(error);
      throw signal.reason;
    }
  }

  const started = stages
    .flatMap((specs, stage) => specs.map((spec) => ({ spec, stage })))
    .sort((a, b) => order.indexOf(a.spec) - order.indexOf(b.spec))
    .map(({ spec, stage }) => ({ stage, ended: queue(attempt, spec) }));
  const allEnded = Promise.allSettled(started.map(({ ended }) => ended));
  const ran: ObservedCopy[] = [];
  try {
    for (const index of stages.keys()) {
      ran.push(
        ...(await Promise.all(started.filter(({ stage }) => stage === index).map(({ ended }) => ended))),
      );
      if (decided?.(ran)) break;
    }
    return ran.sort((a, b) => asListed(a.spec, b.spec));
  } finally {
    drop.abort();
    await allEnded;
  }
}
