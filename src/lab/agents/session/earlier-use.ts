// How much of its limits a session used in the jobs that this job resumed. The ledger counts the money itself.
import { readResumedEntries, type RunningJob } from '../../core/index.ts';

/** Counts the lane's answered calls to a model. */
export async function stepsUsedBefore(job: RunningJob, lane: string): Promise<number> {
  const messages = await readResumedEntries(job, 'message');
  return messages.filter((message) => message.lane === lane && message.call).length;
}

/**
 * Sums each job's time from its first stage to its last sign of progress. So neither the preparation of the host
 * counts, nor a last wait for a provider that never answered.
 */
export async function msUsedBefore(job: RunningJob): Promise<number> {
  const progress = await readResumedEntries(job, 'lane_stage', 'message', 'try_ended');
  return (job.resumedJobs ?? []).reduce((sum, id) => {
    const times = progress.filter((entry) => entry.job === id).map(({ at }) => at);
    return sum + Math.max(0, (times.at(-1) ?? 0) - (times[0] ?? 0));
  }, 0);
}
