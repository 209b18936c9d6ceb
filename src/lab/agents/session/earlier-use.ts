// How much of its limits a session used in the jobs that this job resumed. The ledger counts the money itself.
import { usdText } from '../../../contract/money.ts';
import { readResumedEntries, resumingNote, type RunningJob } from '../../core/index.ts';
import { spendSoFar } from '../ledger/report.ts';

/** Counts the lane's answered calls to a model. */
export async function stepsUsedBefore(job: RunningJob, lane: string): Promise<number> {
  const messages = await readResumedEntries(job, 'message');
  return messages.filter((message) => message.lane === lane && message.call).length;
}

/**
 * Sums each job's time from its first stage to its last sign of progress. So neither the preparation of the host
 * counts, nor a last wait for a provider that never answered. With no `lane`, it looks at all lanes.
 */
export async function msUsedBefore(job: RunningJob, lane?: string): Promise<number> {
  const progress = await readResumedEntries(job, 'lane_stage', 'message', 'try_ended');
  return (job.resumedJobs ?? []).reduce((sum, id) => {
    const times = progress
      .filter((entry) => entry.job === id && entry.lane === (lane ?? entry.lane))
      .map(({ at }) => at);
    return sum + Math.max(0, (times.at(-1) ?? 0) - (times[0] ?? 0));
  }, 0);
}

/** If the job resumes others, tells the user so, and what those have spent. `what` names the work. */
export async function noteResumption(job: RunningJob, what: string): Promise<void> {
  const [first] = job.resumedJobs ?? [];
  if (!first) return;
  const spent = (await spendSoFar(job)).reduce((sum, { settled, reserved }) => sum + settled + reserved, 0);
  job.note(`${resumingNote(what, first)} ${usdText(spent)} of the budget is used.`);
}
