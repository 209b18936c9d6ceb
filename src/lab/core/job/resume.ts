// Work that a later job can resume. Each job of it journals the work's key, and the earlier jobs that it continues.
import { resolve } from 'node:path';
import type { Entry, JobKind } from '../../../contract/events.ts';
import { inFolder, tryLease } from '../os/lease.ts';
import {
  findEntries,
  markOrphansInterrupted,
  readEntriesOfType,
  readJob,
  type JobEntry,
} from '../store/journal.ts';
import type { Store } from '../store/store.ts';
import { runJob, type JobOptions, type Lab, type RunningJob } from './job.ts';

export interface ResumableWork<Result> {
  kind: JobKind;
  subject: string;
  /** A hash of the inputs and settings. Jobs with the same key do the same work. */
  key: string;
  /** The folder that the user gave for the result. It only chooses among several unfinished runs of the same work. */
  out?: string;
  /** The caps on spend, in micro-dollars. Jobs with the same key list the same caps in the same order. */
  caps: number[];
  /** Starts anew, even if the same work is unfinished. */
  fresh?: boolean;
  /** Whether a job with this result reached an end of its own. A job that failed or was killed has no result. */
  isFinished: (result: Result) => boolean;
  /** Whether a cap on spend cut the work short. Such work is resumed only if one of its caps is now larger. */
  isOutOfBudget: (result: Result) => boolean;
}

/** A run is a job that started anew, and the jobs that resumed it. */
interface EndedRun {
  lastJob: string;
  /** Oldest first. */
  jobs: string[];
  isResumable: boolean;
  hasSameOut: boolean;
}

/** Returns the runs of this work that are neither running nor abandoned, newest first. */
async function findEndedRuns<Result>(store: Store, work: ResumableWork<Result>): Promise<EndedRun[]> {
  await markOrphansInterrupted(store);
  const starts = await findEntries(store, work.kind, 'work_started', { key: work.key });
  const superseded = new Set(starts.flatMap((start) => [...start.resumedJobs, ...start.abandonedJobs]));
  const runs: EndedRun[] = [];
  for (const { job, resumedJobs, caps, out } of starts.filter(({ job }) => !superseded.has(job))) {
    const { status, result } = await readJob(store, job);
    if (status === 'running') continue;
    const hasLargerCap = work.caps.some((cap, at) => cap > (caps[at] ?? Infinity));
    runs.unshift({
      lastJob: job,
      jobs: [...resumedJobs, job],
      isResumable:
        status !== 'finished' ||
        !work.isFinished(result as Result) ||
        (hasLargerCap && work.isOutOfBudget(result as Result)),
      hasSameOut: out === (work.out && resolve(work.out)),
    });
  }
  return runs;
}

/** Returns the runs that may be resumed, best first: those with the same `out`, and then the others. */
const resumableRuns = (runs: EndedRun[], fresh = false): EndedRun[] =>
  runs
    .filter(({ isResumable }) => isResumable && !fresh)
    .sort((a, b) => Number(b.hasSameOut) - Number(a.hasSameOut));

/** Returns the jobs that a job of this work would now resume, oldest first. */
export async function findUnfinishedJobs<Result>(
  store: Store,
  work: ResumableWork<Result>,
): Promise<string[]> {
  return resumableRuns(await findEndedRuns(store, work), work.fresh)[0]?.jobs ?? [];
}

/** Returns the ids of the jobs that this job resumed, and then its own. */
export async function jobsOfSameWork(store: Store, job: string): Promise<string[]> {
  const [start] = await readEntriesOfType(store, [job], 'work_started');
  return [...(start?.resumedJobs ?? []), job];
}

/**
 * As `runJob`, but the job's `resumedJobs` are those of an unfinished run of the same work. If there is none, the job
 * starts anew, and abandons the runs that have ended. A run that is still running is left alone.
 */
export async function runResumableJob<Result>(
  lab: Lab,
  work: ResumableWork<Result>,
  options: JobOptions,
  run: (job: RunningJob) => Promise<Result>,
): Promise<Result> {
  const { key, caps, out, fresh } = work;
  const start = (resumedJobs: string[], abandonedJobs: string[]) =>
    runJob(lab, work, options, (job) => {
      job.emit({ type: 'work_started', key, caps, out: out && resolve(out), resumedJobs, abandonedJobs });
      return run({ ...job, resumedJobs });
    });

  const ended = await findEndedRuns(lab, work);
  for (const { lastJob, jobs } of resumableRuns(ended, fresh)) {
    // Two jobs that start together must not both resume one run, or each would spend the rest of its budget.
    const release = await tryLease(inFolder(lab.dir, `resuming ${lastJob}`));
    if (release) return start(jobs, []).finally(release);
  }
  const abandonedJobs = ended.map(({ lastJob }) => lastJob);
  return start([], abandonedJobs);
}

/** Reads back the entries of these types that the jobs before this one journalled, oldest first. */
export const readResumedEntries = <Type extends Entry['type']>(
  { store, resumedJobs = [] }: RunningJob,
  ...types: Type[]
): Promise<JobEntry<Type>[]> => readEntriesOfType(store, resumedJobs, ...types);

/** Returns the note that tells the user that work has resumed. `id` is the first job of that work. */
export const resumingNote = (what: string, id: string): string =>
  `Going on with the ${what} ${id}. \`--fresh\` starts another.`;
