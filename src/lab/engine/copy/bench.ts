import type { Phase } from '../../../contract/events.ts';
import type { Baseline, HostTimings } from '../../../contract/host.ts';
import type { Observations } from '../../../contract/observations.ts';
import type { ReasonCode } from '../../../contract/verdict.ts';
import {
  diskFull,
  HOW_TO_GET_A_BROWSER,
  InputError,
  MachineError,
  type JobOptions,
  type RunningJob,
  type Store,
} from '../../core/index.ts';
import { hasModelsMark, type Host } from '../../source/index.ts';
import type { ContentStore, CopyExecutor } from '../executor/protocol.ts';
import type { SandboxChoice, SandboxKind } from '../sandbox/backends.ts';
import type { AppOptions, AppSandbox, Backend, ExceededLimits, Sandbox } from '../sandbox/sandbox.ts';

/** The part of a job that copies need. It has no database, so an exported task's verifier can provide it. */
export interface CopyJob
  extends Pick<RunningJob, 'signal' | 'emit' | 'warn'>, Pick<JobOptions, 'onOutput' | 'onQueue'> {
  readonly store: Pick<Store, 'dir' | 'blobs'>;
}

/** What an executor is opened with. */
export interface ExecutorContext {
  job: CopyJob;
  /** This machine's sandboxes. */
  backend: Backend;
  content: ContentStore;
  /** Copies at a time. By default, one a core. */
  jobs?: number;
}

/** All that copies of one host need, in one job. */
export interface CopyBench {
  job: CopyJob;
  backend: Backend;
  host: Host;
  /** Absent while the baseline is being taken. */
  baseline?: Baseline;
  /** Absent until clean code has been timed on this machine. */
  timings?: HostTimings;
  /** Follows the published protocol: no cached build, and a new runner for each round. */
  cold?: boolean;
  /** Added to the cache key of every build except clean, to force a rebuild. */
  buildCacheSalt?: string;
  /** Records a Playwright trace of each check. */
  trace?: boolean;
  /** Opens the executor that runs the requests for copies. By default they run in this process. */
  openExecutor?: (context: ExecutorContext) => CopyExecutor;
}

/** A bench in a workspace, whose database keeps baselines and timings. */
export interface Bench extends CopyBench {
  job: RunningJob;
}

/** What the user may choose for any job that runs copies. */
export interface RunOptions extends JobOptions {
  sandbox?: SandboxKind;
  /** Copies at a time. By default, one a core. */
  jobs?: number;
}

export async function openBench(job: RunningJob, host: Host, sandbox: SandboxChoice): Promise<Bench> {
  const isModels = hasModelsMark(host.text);
  if (isModels && !sandbox.engine && !sandbox.isAsked)
    throw new InputError(
      `A model wrote the host file of ${host.file.name}, so its commands run only in Docker or with --sandbox local. ` +
        'To trust them as your own, read the file and delete its first line. `bugwalk host list --json` says where it is.',
    );
  if (sandbox.silent)
    job.warn(`The Docker engine ${sandbox.silent} does not answer, so copies run as local processes.`);
  // Loaded here: an exported task's verifier has a back end of its own, and neither SQLite nor Docker's client.
  const { openBackend } = await import('../sandbox/backends.ts');
  const backend = await openBackend({ ...sandbox, trusted: sandbox.trusted && !isModels }, job, host.file);
  job.emit({ type: 'environment', ...backend.environment });
  return { job, backend, host };
}

export async function withApp<T>(
  { backend }: CopyBench,
  options: AppOptions,
  work: (sandbox: AppSandbox) => Promise<T>,
): Promise<T> {
  const sandbox = await backend.openApp(options);
  return work(sandbox).finally(() => sandbox.destroy());
}

/** An app, its suite or its checks did not run, because of the tree or the host file. The lab is not at fault. */
export abstract class RunFailure extends Error {
  abstract readonly code: ReasonCode;
}

/** What stopped one copy. It counts as an observation of that copy's tree. */
export class CopyFailure extends RunFailure {
  constructor(
    readonly code: NonNullable<Observations['failure']>['code'],
    message: string,
    /** The host file's command that failed, and all that it printed. */
    readonly details?: { step: 'install' | 'build' | 'migrate' | 'seed' | 'start'; output: Buffer | string },
  ) {
    super(message);
  }
}

/**
 * Returns the limits that a sandbox has exceeded, but throws for the two on disk. What ran on a full disk proves
 * nothing, even if there is room again by the job's end.
 */
export async function checkExceededLimits({ backend }: CopyBench, sandbox: Sandbox): Promise<ExceededLimits> {
  const exceeded = await sandbox.exceededLimits();
  if (exceeded.disk)
    throw diskFull(backend.environment.sandbox === 'docker' ? 'the Docker engine' : 'a copy');
  if (!exceeded.written) return exceeded;
  throw new CopyFailure(
    'over_limit',
    'The app wrote more to disk than its container allows. Mend what runs away, or raise `limits.disk_mb` in the host file.',
  );
}

/** What Node prints as it dies of a full heap, which may be long before the container's memory is full. */
const HEAP_FULL = 'JavaScript heap out of memory';

/** Throws if a process ran out of memory. Its callers would otherwise see only a closed socket or an exit code. */
export function requireMemory({ memory }: ExceededLimits, what: string, output?: Buffer): void {
  if (!memory && !output?.includes(HEAP_FULL)) return;
  const remedy = memory ? '`limits.memory_mb`' : '`--max-old-space-size` in `NODE_OPTIONS`';
  throw new CopyFailure(
    'over_limit',
    `${what} ran out of memory. Mend what runs away, or raise ${remedy} in the host file.`,
  );
}

type Step = 'install' | 'build' | 'start' | 'suite' | 'check';

const DEFAULT_SECONDS: Record<Step, number> = {
  install: 1800,
  build: 1800,
  start: 120,
  suite: 600,
  check: 30,
};

/** The host file's limit, or else one scaled from the clean run, or else the default. */
export function limitMs({ host, timings }: CopyBench, step: Step): number {
  const given = host.file.limits?.[`${step}_seconds`];
  if (given) return given * 1000;
  if (timings && step === 'start') return 20_000 + 10 * timings.start;
  // The margin lets a runner's own timeout, often 30 s, name the test that hangs.
  if (timings && step === 'suite') return 45_000 + 5 * timings.suite;
  return DEFAULT_SECONDS[step] * 1000;
}

export const timeoutFailure = (
  what: string,
  step: Step,
  ms: number,
  details?: CopyFailure['details'],
): CopyFailure =>
  new CopyFailure(
    'timeout',
    `${what} did not end within ${Math.round(ms / 1000)} s. Mend what hangs, or raise \`limits.${step}_seconds\` in the host file.`,
    details,
  );

/** Journals one phase of a copy. `work` calls `log` with a function that returns the output so far. */
export async function inPhase<T>(
  { job }: CopyBench,
  at: { copy: string; phase: Phase; round?: number },
  work: (log: (output: () => Buffer) => void) => Promise<T>,
  onEnd?: (ended: { ms: number; log?: string }) => void,
): Promise<T> {
  job.emit({ type: 'phase_started', ...at });
  const started = performance.now();
  let output = (): Buffer => Buffer.alloc(0);
  let ok = false;
  try {
    const result = await work((get) => {
      output = get;
      job.onOutput?.(at.copy, get);
    });
    ok = true;
    return result;
  } finally {
    const ms = Math.round(performance.now() - started);
    const bytes = output();
    const ended = { ms, ...(bytes.length && { log: await job.store.blobs.put(bytes) }) };
    job.emit({ type: 'phase_ended', ...at, ok, ...ended });
    onEnd?.(ended);
  }
}

/** Another machine's baseline may count tests that need a browser. A host with such tests has `without_browser`. */
export function requireBrowser({ backend, host }: CopyBench, baseline: Baseline): void {
  if (!baseline.browser || backend.hasBrowser || !host.file.suite.some((suite) => suite.without_browser))
    return;
  throw new MachineError(
    `This case was certified with browser tests, and there is no browser here. ${HOW_TO_GET_A_BROWSER}`,
  );
}
