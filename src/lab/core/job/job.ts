import type { Entry, JobEvent, JobKind } from '../../../contract/events.ts';
import { explainFullDisk, MachineFailure } from '../os/failure.ts';
import { appendEntries, cancelRequested, createJob, endJob } from '../store/journal.ts';
import type { Store } from '../store/store.ts';
import { codeOf, messageOf } from '../util/errors.ts';
import { failureCause, Stopped } from './stop.ts';
import { watchMachine } from './watch-machine.ts';

/** An open workspace, and this process's jobs in it. */
export interface Lab extends Store {
  readonly running: Map<AbortController, Promise<unknown>>;
}

export interface JobOptions {
  signal?: AbortSignal;
  onStart?: (job: string) => void;
  onEntry?: (entry: Entry) => void;
  /** Receives a function that returns what a copy's current phase has printed so far. */
  onOutput?: (copy: string, output: () => Buffer) => void;
  /** Called when a copy starts to wait for a core. The function that it returns is called when the wait ends. */
  onQueue?: () => () => void;
}

/** How one request to a model's provider ended. `dropped` means that the lab ended it, at a cap or a stop. */
export type CallEnd = 'answered' | 'dropped' | { fault: string; isCharged: boolean; pauseMs: number };

export interface RunningJob {
  readonly id: string;
  readonly store: Store;
  readonly signal: AbortSignal;
  /** The earlier jobs whose work this job continues, oldest first. Their spend counts against its caps. */
  readonly resumedJobs?: readonly string[];
  readonly emit: (event: JobEvent) => void;
  readonly note: (text: string) => void;
  readonly onOutput: JobOptions['onOutput'];
  readonly onQueue: JobOptions['onQueue'];
  /**
   * Called before each request to a model's provider. The function that it returns is called when the request ends.
   */
  readonly onCall?: () => (end: CallEnd) => void;
  /** Journals a warning, and adds it to `warnings`. */
  readonly warn: (text: string) => void;
  readonly warnings: readonly string[];
  /**
   * Throws `Stopped` if the job was stopped or the machine has slept, and `MachineFailure` if a disk has been full.
   * Call it just before giving a verdict.
   */
  readonly assertUnbroken: () => void;
  /** Registers a cleanup to run when the job has ended. If the cleanup fails, the result stands. */
  readonly afterwards: (cleanup: () => Promise<void>) => void;
}

const RETRY_MS = 1000;

/** Runs `work` as a job that this process owns. Its result is stored only after all of its events are. */
export function runJob<Result>(
  lab: Lab,
  about: { kind: JobKind; subject: string },
  options: JobOptions,
  work: (job: RunningJob) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const done = runOwnedJob(lab, about, options, controller, work)
    .catch((error: unknown) => {
      throw explainFullDisk(error, lab.dir);
    })
    .finally(() => lab.running.delete(controller));
  lab.running.set(controller, done);
  return done;
}

/** As `runJob`, but a `MachineFailure` is turned into a result too, even a full disk that has no room to store it. */
export function runJudgingJob<Result>(
  lab: Lab,
  about: { kind: JobKind; subject: string },
  options: JobOptions,
  resultOf: (breakdown: MachineFailure, job: RunningJob) => Result,
  work: (job: RunningJob) => Promise<Result>,
): Promise<Result> {
  let started: RunningJob | undefined;
  function judge(error: unknown): Result {
    if (!started || !(error instanceof MachineFailure)) throw error;
    return resultOf(error, started);
  }
  return runJob(lab, about, options, (job) =>
    work((started = job)).catch((error: unknown) => judge(explainFullDisk(error, lab.dir))),
  ).catch(judge);
}

async function runOwnedJob<Result>(
  store: Store,
  { kind, subject }: { kind: JobKind; subject: string },
  options: JobOptions,
  controller: AbortController,
  work: (job: RunningJob) => Promise<Result>,
): Promise<Result> {
  const id = await createJob(store, kind, subject);
  const fail = (error: unknown) => controller.abort(explainFullDisk(error, store.dir));
  const writer = journalWriter(store, id, fail);
  const cancel = () => controller.abort(new Stopped('cancelled'));
  if (options.signal?.aborted) cancel();
  options.signal?.addEventListener('abort', cancel);

  const machine = watchMachine(store.dir, controller, () => {
    cancelRequested(store, id).then((requested) => requested && cancel(), fail);
  });

  const warnings: string[] = [];
  const cleanups: (() => Promise<void>)[] = [];
  let seq = 0;
  function emit(event: JobEvent): void {
    const entry = { ...event, seq: ++seq, at: Date.now() };
    writer.add(entry);
    options.onEntry?.(entry);
  }

  try {
    options.onStart?.(id);
    const result = await work({
      id,
      store,
      signal: controller.signal,
      emit,
      onOutput: options.onOutput,
      onQueue: options.onQueue,
      note: (text) => emit({ type: 'note', level: 'info', text }),
      warn(text) {
        if (warnings.includes(text)) return;
        warnings.push(text);
        emit({ type: 'note', level: 'warning', text });
      },
      warnings,
      assertUnbroken: machine.assertUnbroken,
      afterwards: (cleanup) => void cleanups.push(cleanup),
    });
    await writer.flush();
    await endJob(store, id, 'finished', result);
    return result;
  } catch (thrown) {
    const error = failureCause(controller, thrown);
    await Promise.allSettled([writer.flush()]);
    await markFailed(store, id, messageOf(explainFullDisk(error, store.dir)));
    throw error;
  } finally {
    machine.stop();
    options.signal?.removeEventListener('abort', cancel);
    for (const cleanup of cleanups) await cleanup().catch(() => undefined);
  }
}

/**
 * Retries until the disk has room or the store is closed, because no other process ends a job while its owner lives.
 */
const markFailed = (store: Store, job: string, error: string): Promise<void> =>
  endJob(store, job, 'failed', { error }).catch((failure: unknown) => {
    if (codeOf(failure) === 'SQLITE_MISUSE') return;
    setTimeout(() => void markFailed(store, job, error), RETRY_MS).unref();
  });

/**
 * Writes entries in order, batching the waiting ones into one transaction. After one write fails, all later ones
 * fail.
 */
function journalWriter(store: Store, job: string, onError: (error: unknown) => void) {
  const waiting: Entry[] = [];
  let written = Promise.resolve();
  return {
    add(entry: Entry): void {
      if (waiting.push(entry) > 1) return;
      written = written.then(() => appendEntries(store, job, waiting.splice(0)));
      written.catch(onError);
    },
    flush: () => written,
  };
}
