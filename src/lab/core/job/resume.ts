// Work that a later job can resume. Each job of it journals the work's key, and the earlier jobs that it continues.
import type { Entry, JobKind } from '../../../contract/events.ts';
import { inFolder } from '../os/lease.ts';
import {
  findEntries,
  markOrphansInterrupted,
  readEntriesOfType,
  readJob,
  type JobEntry,
} from '../store/journal.ts';
import type { Store } from '../store/store.ts';
import { InputError } from '../util/errors.ts';
import { claimWorkUnlessFresh } from './claim.ts';
import { runJob, type JobOptions, type Lab, type RunningJob } from './job.ts';

export interface ResumableWork<Result> {
  kind: JobKind;
  subject: string;
  /** A hash of the inputs and settings. Jobs with the same key do the same work. */
  key: string;
  /** Starts anew, even if the same work is unfinished or running. */
  fresh?: boolean;
  /** Whether a job with this result left nothing to resume. A job that failed or was killed has no result. */
  isFinished: (result: Result) => boolean;
}

const runningMessage = (kind: JobKind) =>
  `The same ${kind} is running. Wait for it, or start another with --fresh.`;

/** Returns the jobs that have done a part of this work, oldest first, or none if its newest job finished it. */
export async function findUnfinishedJobs<Result>(
  store: Store,
  work: ResumableWork<Result>,
): Promise<string[]> {
  const { kind, key, fresh } = work;
  const newest = fresh ? undefined : (await findEntries(store, kind, 'work_started', { key })).at(-1);
  if (!newest) return [];
  await markOrphansInterrupted(store);
  const { status, result } = await readJob(store, newest.job);
  if (status === 'running') throw new InputError(runningMessage(kind));
  return status === 'finished' && work.isFinished(result as Result)
    ? []
    : [...newest.resumedJobs, newest.job];
}

/** Returns the ids of the jobs that this job resumed, and then its own. */
export async function jobsOfSameWork(store: Store, job: string): Promise<string[]> {
  const [start] = await readEntriesOfType(store, [job], 'work_started');
  return [...(start?.resumedJobs ?? []), job];
}

/** As `runJob`, but the job's `resumedJobs` are the unfinished jobs of the same work. Refuses while one is running. */
export async function runResumableJob<Result>(
  lab: Lab,
  work: ResumableWork<Result>,
  options: JobOptions,
  run: (job: RunningJob) => Promise<Result>,
): Promise<Result> {
  const { kind, key, fresh } = work;
  const release = await claimWorkUnlessFresh(
    inFolder(lab.dir, `${kind} ${key}`),
    runningMessage(kind),
    fresh,
  );
  try {
    const resumedJobs = await findUnfinishedJobs(lab, work);
    return await runJob(lab, work, options, (job) => {
      job.emit({ type: 'work_started', key, resumedJobs });
      return run({ ...job, resumedJobs });
    });
  } finally {
    release?.();
  }
}

/** Reads back the entries of these types that the jobs before this one journalled, oldest first. */
export const readResumedEntries = <Type extends Entry['type']>(
  { store, resumedJobs = [] }: RunningJob,
  ...types: Type[]
): Promise<JobEntry<Type>[]> => readEntriesOfType(store, resumedJobs, ...types);

/** Returns the note that tells the user that work has resumed. `id` is the first job of that work. */
export const resumingNote = (what: string, id: string): string =>
  `Going on with the ${what} ${id}. \`--fresh\` starts another.`;
