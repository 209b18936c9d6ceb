// Finds work that a job can resume, and starts that job. Walks, races, fixes and evaluations all resume this way.
import type { Entry, JobKind } from '../../../contract/events.ts';
import { inFolder, lease, type Release } from '../os/lease.ts';
import { readEntriesOfType, type JobEntry } from '../store/journal.ts';
import {
  addJobToWork,
  findWorkByKey,
  forgetWorkKey,
  readWork,
  setWorkKey,
  type Work,
} from '../store/works.ts';
import { InputError } from '../util/errors.ts';
import { runJob, type JobOptions, type Lab, type RunningJob } from './job.ts';

export interface WantedWork {
  kind: JobKind;
  /** Names the inputs and settings. Jobs with the same key do the same work. */
  key: string;
  /** Stored with the job, as JSON, for a later `choose` to read. */
  terms?: unknown;
  /** Starts anew, even if the same work is unfinished or running. */
  fresh?: boolean;
  /** Picks the work to resume from that with this key which is not running, newest first. */
  choose: (ended: Work[]) => Work | undefined | Promise<Work | undefined>;
  /** Refuses the job with this message while the same work is running. Without it, the two run side by side. */
  whenRunning?: (id: string) => string;
  /** Ends the wait for another job that is starting on the same work. */
  signal?: AbortSignal;
}

export interface ClaimedWork {
  /** The work that the job will resume. Undefined if it starts anew. */
  earlier?: Work;
  /** As `runJob`. The job's `resumedJobs` are those of `earlier`. */
  start: <Result>(
    subject: string,
    options: JobOptions,
    run: (job: RunningJob) => Promise<Result>,
  ) => Promise<Result>;
}

type UseWork<Result> = (claimed: ClaimedWork) => Promise<Result>;

const isRunning = ({ jobs }: Work) => jobs.at(-1)?.status === 'running';

/**
 * Calls `use` while no other job can start on the named work, or two jobs could each spend the rest of one budget.
 * The lease may end as soon as a job is stored as running.
 */
async function whileStarting<Result>(
  { dir }: Lab,
  name: string,
  signal = new AbortController().signal,
  use: (release: Release) => Promise<Result>,
): Promise<Result> {
  let held: Release | undefined = await lease([inFolder(dir, `start of ${name}`)], signal);
  const release = () => (held = void held?.());
  return use(release).finally(release);
}

const starter =
  (lab: Lab, kind: JobKind, store: (job: string) => Promise<void>, earlier?: Work): ClaimedWork['start'] =>
  (subject, options, run) =>
    runJob(lab, { kind, subject }, options, async (job) => {
      await store(job.id);
      return run({ ...job, resumedJobs: earlier?.jobs.map(({ id }) => id) ?? [] });
    });

/** Claims the work with this id, and refuses if it is running. */
export const claimWorkById = <Result>(
  lab: Lab,
  id: string,
  { kind, terms, whenRunning, signal }: Omit<WantedWork, 'key' | 'choose'>,
  use: UseWork<Result>,
  onStored?: () => void,
): Promise<Result> =>
  whileStarting(lab, id, signal, async (release) => {
    const earlier = await readWork(lab, id);
    if (isRunning(earlier)) throw new InputError(whenRunning?.(id) ?? `The job ${id} is running.`);
    async function store(job: string) {
      await addJobToWork(lab, id, job, terms);
      release();
      onStored?.();
    }
    return use({ earlier, start: starter(lab, kind, store, earlier) });
  });

/** Claims the work that `wanted` chooses. If there is none, the job starts anew, and no later job finds the ended work. */
export const claimWork = <Result>(lab: Lab, wanted: WantedWork, use: UseWork<Result>): Promise<Result> =>
  whileStarting(lab, `${wanted.kind} ${wanted.key}`, wanted.signal, async (release) => {
    const { kind, key, terms, fresh, whenRunning } = wanted;
    const found = await findWorkByKey(lab, kind, key);
    const running = found.find(isRunning);
    if (running && whenRunning && !fresh) throw new InputError(whenRunning(running.id));
    const ended = found.filter((work) => !isRunning(work));
    const chosen = fresh ? undefined : await wanted.choose(ended);
    if (chosen) return claimWorkById(lab, chosen.id, wanted, use, release);
    async function store(job: string) {
      await addJobToWork(lab, job, job, terms);
      await setWorkKey(lab, job, key);
      for (const { id } of ended) await forgetWorkKey(lab, id);
      release();
    }
    return use({ start: starter(lab, kind, store) });
  });

/** As `runJob`, but the job resumes the work that `wanted` chooses. */
export const runResumableJob = <Result>(
  lab: Lab,
  wanted: WantedWork & { subject: string },
  options: JobOptions,
  run: (job: RunningJob) => Promise<Result>,
): Promise<Result> =>
  claimWork(lab, { ...wanted, signal: options.signal }, ({ start }) => start(wanted.subject, options, run));

/** Reads back the entries of these types that the jobs before this one journalled, oldest first. */
export const readResumedEntries = <Type extends Entry['type']>(
  { store, resumedJobs = [] }: RunningJob,
  ...types: Type[]
): Promise<JobEntry<Type>[]> => readEntriesOfType(store, resumedJobs, ...types);

/** Returns the note that tells the user that work has resumed. `id` is the first job of that work. */
export const resumingNote = (what: string, id: string): string =>
  `Going on with the ${what} ${id}. \`--fresh\` starts another.`;
