import type { Entry, JobEvent, JobKind } from '../../contract/events.ts';
import { messageOf } from '../base/errors.ts';
import { appendEntries, cancelRequested, createJob, endJob } from '../store/journal.ts';
import type { Store } from '../store/store.ts';

/** The reason that a job's signal carries. */
export class Stopped extends Error {
  constructor(readonly code: 'cancelled' | 'interrupted') {
    super(
      code === 'cancelled'
        ? 'The job was cancelled. Start it again to get a result.'
        : 'The machine slept or stalled during the job, so its results cannot be trusted. Start it again.',
    );
  }
}

/** An open workspace, and this process's jobs in it. */
export interface Lab extends Store {
  readonly running: Map<AbortController, Promise<unknown>>;
}

export interface JobOptions {
  signal?: AbortSignal;
  onStart?: (job: string) => void;
  onEntry?: (entry: Entry) => void;
}

export interface RunningJob {
  readonly id: string;
  readonly store: Store;
  readonly signal: AbortSignal;
  readonly emit: (event: JobEvent) => void;
  readonly note: (text: string) => void;
  /** Journals a warning, and adds it to `warnings`. */
  readonly warn: (text: string) => void;
  readonly warnings: readonly string[];
  /** Throws `Stopped` if the job was stopped, or the machine has slept. Call it just before giving a verdict. */
  readonly assertUnbroken: () => void;
}

const TICK_MS = 250;
/** A clock that jumps this far between two ticks means that the machine slept. */
const SLEEP_GAP_MS = 20_000;

/** Runs `work` as a job that this process owns. Its result is stored only after all of its events are. */
export function runJob<Result>(
  lab: Lab,
  about: { kind: JobKind; subject: string },
  options: JobOptions,
  work: (job: RunningJob) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const done = own(lab, about, options, controller, work).finally(() => lab.running.delete(controller));
  lab.running.set(controller, done);
  return done;
}

async function own<Result>(
  store: Store,
  { kind, subject }: { kind: JobKind; subject: string },
  options: JobOptions,
  controller: AbortController,
  work: (job: RunningJob) => Promise<Result>,
): Promise<Result> {
  const id = await createJob(store, kind, subject);
  const writer = journalWriter(store, id, (error) => controller.abort(error));
  const cancel = () => controller.abort(new Stopped('cancelled'));
  if (options.signal?.aborted) cancel();
  options.signal?.addEventListener('abort', cancel);

  let lastTick = Date.now();
  const noticeSleep = () => {
    if (Date.now() - lastTick > SLEEP_GAP_MS) controller.abort(new Stopped('interrupted'));
    lastTick = Date.now();
  };
  const ticker = setInterval(() => {
    noticeSleep();
    cancelRequested(store, id).then(
      (requested) => requested && cancel(),
      (error) => controller.abort(error),
    );
  }, TICK_MS);

  const warnings: string[] = [];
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
      note: (text) => emit({ type: 'note', level: 'info', text }),
      warn(text) {
        if (warnings.includes(text)) return;
        warnings.push(text);
        emit({ type: 'note', level: 'warning', text });
      },
      warnings,
      assertUnbroken() {
        noticeSleep();
        controller.signal.throwIfAborted();
      },
    });
    await writer.flush();
    await endJob(store, id, 'finished', result);
    return result;
  } catch (error) {
    await Promise.allSettled([writer.flush()]);
    await Promise.allSettled([endJob(store, id, 'failed', { error: messageOf(error) })]);
    throw error;
  } finally {
    clearInterval(ticker);
    options.signal?.removeEventListener('abort', cancel);
  }
}

/** Writes entries in order, as many in one transaction as have gathered. One failure fails all that follows. */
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
