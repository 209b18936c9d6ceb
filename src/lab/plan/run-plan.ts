import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Check } from '../../contract/case.ts';
import type { Bench } from '../copy/bench.ts';
import { withLease } from '../machine/lease.ts';
import type { Ran } from './faults.ts';
import { runCopy, type CopySpec } from './run-copy.ts';

/** Waits for one of the workspace's cores, which all of its processes share. */
export function onCore<T>({ job }: Bench, jobs: number | undefined, work: () => Promise<T>): Promise<T> {
  const cores = Array.from(
    { length: Math.max(jobs ?? 0, availableParallelism()) },
    (_, core) => `core ${core} ${job.store.dir}`,
  );
  return withLease(cores, job.signal, work);
}

export interface PlanOptions {
  checks: Check[];
  /** Copies at a time. By default, one a core. */
  jobs?: number;
  /** Asked as each stage ends, in order, with the copies so far. True drops all later stages. */
  decided?: (ran: Ran[]) => boolean;
}

/** Runs stages of copies side by side, earlier stages first. Answers with the stages that count, in order. */
export async function runPlan(
  bench: Bench,
  stages: CopySpec[][],
  { checks, jobs, decided }: PlanOptions,
): Promise<Ran[]> {
  const { job } = bench;
  const copies = stages.flat().map(({ id, state, rounds, suite }) => ({ id, state, rounds, suite }));
  job.emit({ type: 'plan', copies, checks });

  const drop = new AbortController();
  const signal = AbortSignal.any([job.signal, drop.signal]);
  setMaxListeners(0, signal);
  const own: Bench = { ...bench, job: { ...job, signal } };
  const queue = pLimit(bench.cold ? 1 : (jobs ?? availableParallelism()));

  async function attempt(spec: CopySpec): Promise<Ran> {
    try {
      return { spec, ...(await onCore(own, jobs, () => runCopy(own, spec))) };
    } catch (error) {
      job.emit({ type: 'copy_ended', copy: spec.id, status: 'dropped' });
      // A fault of the lab's in any copy ends the whole plan, and is what the caller hears of.
      drop.abort(error);
      throw signal.reason;
    }
  }

  const started = stages.map((stage) => stage.map((spec) => queue(attempt, spec)));
  const allEnded = Promise.allSettled(started.flat());
  const ran: Ran[] = [];
  try {
    for (const stage of started) {
      ran.push(...(await Promise.all(stage)));
      if (decided?.(ran)) break;
    }
    return ran;
  } finally {
    drop.abort();
    await allEnded;
  }
}
