// How much of its limits a session used in the jobs that this job resumed. The ledger counts the money itself.
import { usdText } from '../../../contract/money.ts';
import { readResumedEntries, resumingNote, type RunningJob } from '../../core/index.ts';
import { spendSoFar } from '../ledger/report.ts';

/** Counts the lane's answered calls to a model. */
export async function stepsUsedBefore(job: RunningJob, lane: string): Promise<number> {
  const messages = await readResumedEntries(job, 'message');
  return messages.filter((message) => message.lane === lane && message.call).length;
}

/** A lane's time is journalled again only once it has grown by this much, which keeps the journal short. */
const MIN_TIME_STEP_MS = 1000;

/**
 * Returns the job with an `emit` that also journals the clock's time at each sign of a lane's progress. So a last wait
 * for a provider that never answered is not charged to a job that resumes the work.
 */
export function withTimeJournal(job: RunningJob, elapsedMs: () => number): RunningJob {
  const journalledMs = new Map<string, number>();
  return {
    ...job,
    emit(event) {
      job.emit(event);
      if (event.type !== 'lane_stage' && event.type !== 'message' && event.type !== 'try_ended') return;
      const { lane } = event;
      const ms = Math.round(elapsedMs());
      if (ms - (journalledMs.get(lane) ?? 0) < MIN_TIME_STEP_MS || isStopped(job)) return;
      journalledMs.set(lane, ms);
      job.emit({ type: 'time_used', lane, ms });
    },
  };
}

/** Also notices a sleep from which the machine has only just woken, and through which the clock may have run. */
function isStopped(job: RunningJob): boolean {
  try {
    job.assertUnbroken();
    return false;
  } catch {
    return true;
  }
}

/** Sums the last time that each resumed job journalled. With no `lane`, it looks at all lanes. */
export async function msUsedBefore(job: RunningJob, lane?: string): Promise<number> {
  const entries = (await readResumedEntries(job, 'time_used')).filter(
    (entry) => entry.lane === (lane ?? entry.lane),
  );
  const lastByJob = new Map(entries.map((entry) => [entry.job, entry.ms]));
  return [...lastByJob.values()].reduce((sum, ms) => sum + ms, 0);
}

/** If the job resumes others, tells the user so, and what those have spent. `what` names the work. */
export async function noteResumption(job: RunningJob, what: string): Promise<void> {
  const [first] = job.resumedJobs ?? [];
  if (!first) return;
  const spent = (await spendSoFar(job)).reduce((sum, { settled, reserved }) => sum + settled + reserved, 0);
  job.note(`${resumingNote(what, first)} ${usdText(spent)} of the budget is used.`);
}
