// Gives a bench its baseline and timings. Every workflow that judges a suite starts here.
import type { Baseline } from '../../../contract/host.ts';
import type { RunningJob } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import { openBench, type Bench, type RunOptions } from '../copy/bench.ts';
import type { SandboxChoice } from '../sandbox/backends.ts';
import { keptBaseline, keptTimings } from './kept.ts';
import { keptOrNewBaseline } from './take.ts';

export type PreparedBench = Bench & { baseline: Baseline };

export interface PrepareOptions extends Pick<RunOptions, 'jobs'> {
  /** An export's baseline, in place of this workspace's. */
  baseline?: Baseline;
}

/**
 * Opens a bench with the host's kept baseline, or else a new one. Throws a `RunFailure` if the clean app does not run,
 * or if its suite runs no test.
 */
export const prepareBench = async (
  job: RunningJob,
  host: Host,
  sandbox: SandboxChoice,
  options: PrepareOptions = {},
): Promise<PreparedBench> => withBaseline(await openBench(job, host, sandbox), options);

/** The second half of `prepareBench`, for a caller that has work to do on the bench before any suite runs. */
export async function withBaseline(bench: Bench, options: PrepareOptions = {}): Promise<PreparedBench> {
  const baseline = options.baseline ?? (await keptOrNewBaseline(bench, options.jobs));
  return { ...bench, baseline, timings: await keptTimings(bench) };
}

/** Adds the baseline and timings that the workspace has kept, if any, and runs nothing. */
export const withKeptBaseline = async (bench: Bench): Promise<Bench> => ({
  ...bench,
  baseline: await keptBaseline(bench),
  timings: await keptTimings(bench),
});
