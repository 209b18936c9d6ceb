import { setTimeout as sleep } from 'node:timers/promises';
import type { HostTimings } from '../../../contract/host.ts';
import { Teardown, under, type Tree } from '../../core/index.ts';
import { httpGet } from '../sandbox/http.ts';
import { lastLines } from '../sandbox/output.ts';
import { within } from '../sandbox/run.ts';
import type { AppSandbox, ResetOptions, RunningProcess, Sandbox } from '../sandbox/sandbox.ts';
import {
  checkExceededLimits,
  CopyFailure,
  inPhase,
  limitMs,
  requireMemory,
  type CopyBench,
} from './bench.ts';
import { commandOptions, runStep } from './commands.ts';
import { layerFor, requiredPort, type BuildInput } from './layers.ts';
import { isUp, stillAwaited } from './ready.ts';
import { regenerate } from './regenerate.ts';
import { CopyServices } from './services/services.ts';
import { appVariables } from './variables.ts';

/** A start command may put the app in the background and exit with 0. */
const BACKGROUND_GRACE_MS = 5000;
/** An app is first asked whether it is ready after this share of its fastest start. */
const EARLIEST_SHARE = 0.75;
/** How much one start of the app may print, unless the host file says otherwise. */
const DEFAULT_LOG_MB = 32;

interface StartOptions {
  round?: number;
  env?: Record<string, string>;
  /** Replaces the request to the host's `ready` path. */
  isReady?: () => Promise<boolean>;
}

/** A fresh instance of one tree: its own files, processes and data. */
export class Copy {
  /** Variables for each command that follows. */
  readonly env: Record<string, string>;
  /** The app as last started. */
  app: RunningProcess | undefined;
  /** The slowest start and the slowest suite so far. */
  readonly timings: HostTimings = { start: 0, suite: 0 };
  /** How it is reset. */
  readonly resets: ResetOptions = {};
  private isUsed = false;
  private fastestStartMs: number | undefined;
  private maxOutputBytes: number | undefined;

  constructor(
    readonly bench: CopyBench,
    readonly id: string,
    readonly tree: Tree,
    readonly sandbox: AppSandbox,
    readonly port: number,
    readonly services: CopyServices,
    readonly close: () => Promise<void>,
  ) {
    this.env = { ...appVariables(port, sandbox.root), ...services.env };
  }

  /** Ends the copy's processes, and restores its files and data to the checkpoint. */
  async reset(): Promise<void> {
    if (this.isUsed) {
      await this.sandbox.reset(this.resets);
      await this.services.reset();
    }
    this.isUsed = true;
  }

  /** Runs work whose result is evidence. If the app exceeds a limit meanwhile, a `CopyFailure` replaces the result. */
  async withinLimits<T>(work: () => Promise<T>): Promise<T> {
    const mb = this.bench.host.file.limits?.log_mb ?? DEFAULT_LOG_MB;
    this.maxOutputBytes = mb * 2 ** 20;
    return work().finally(async () => {
      const exceeded = await checkExceededLimits(this.bench, this.sandbox);
      requireMemory(exceeded, 'The app', this.app?.output());
      const { output, processes } = exceeded;
      if (!output && !processes) return;
      const [what, key] = output
        ? [`printed over ${mb} MiB in one start`, 'log_mb']
        : ['started more processes and threads than its container allows', 'processes'];
      throw new CopyFailure(
        'over_limit',
        `The app ${what}. Mend what runs away, or raise \`limits.${key}\` in the host file.`,
      );
    });
  }

  /** Journals a start or a suite run as a phase, and counts its time in `timings`. */
  inTimedPhase<T>(
    phase: keyof HostTimings,
    round: number | undefined,
    work: (log: (output: () => Buffer) => void) => Promise<T>,
  ): Promise<T> {
    return inPhase(this.bench, { copy: this.id, phase, round }, work, ({ ms }) => {
      this.timings[phase] = Math.max(this.timings[phase], ms);
    });
  }

  /** Starts the app and waits until it is ready. */
  async start({ round, env, isReady }: StartOptions = {}): Promise<void> {
    const { bench, sandbox, port } = this;
    const { start, ready } = bench.host.file;
    await this.inTimedPhase('start', round, async (log) => {
      const options = commandOptions(bench, { ...this.env, ...env });
      const app = (this.app = sandbox.spawn(start, { ...options, maxOutputBytes: this.maxOutputBytes }));
      log(() => app.output());
      const began = performance.now();
      const limit = limitMs(bench, 'start');
      let exit: { code: number; at: number } | undefined;
      void app.exit.then((code) => (exit = { code, at: performance.now() }));
      const failure = async (what: string) => {
        await app.kill();
        return new CopyFailure(
          'start_failed',
          `The start command \`${start}\` ${what}${lastLines(app.output())}`,
          { step: 'start', output: app.output() },
        );
      };

      // Each refused connection costs about a millisecond, so a restart does not ask from its first moment.
      if (this.fastestStartMs) await within(app.exit, EARLIEST_SHARE * this.fastestStartMs, bench.job.signal);
      let upSince: number | undefined;
      for (;;) {
        const waited = performance.now() - began;
        const reply =
          isReady || upSince !== undefined
            ? undefined
            : await httpGet(sandbox, port, ready, Math.min(limit, 10_000), bench.job.signal);
        if (isReady ? await isReady() : isUp(bench.host.file, reply)) upSince ??= waited;
        const awaited =
          upSince === undefined
            ? undefined
            : await stillAwaited(bench.host.file, sandbox, app, waited - upSince);
        if (upSince !== undefined && !awaited) {
          this.fastestStartMs = Math.min(this.fastestStartMs ?? Infinity, upSince);
          return;
        }
        bench.job.signal.throwIfAborted();
        if (exit && (exit.code !== 0 || performance.now() - exit.at > BACKGROUND_GRACE_MS)) {
          throw await failure(`exited with ${exit.code} before the app was ready.`);
        }
        if (waited > limit) {
          const seen =
            awaited ??
            (reply ? `${ready} answers ${reply.status}` : `nothing answers at ${ready} on port ${port}`);
          throw await failure(
            `was not ready within ${Math.round(limit / 1000)} s: ${seen}. ` +
              'Check `ready` in the host file, and give `port` if the app ignores PORT.',
          );
        }
        await sleep(Math.min(200, 5 + waited / 25));
      }
    });
  }
}

export interface CopyOptions extends BuildInput {
  id: string;
  /** The checks' sandbox, whose loopback the copy joins. */
  beside?: Sandbox;
  /** Runs before the host's migrate and seed commands. */
  beforePrepare?: (copy: Copy) => Promise<void>;
}

/** Returns a copy that is installed, built, migrated and seeded, but not started. The caller closes it. */
export async function openCopy(bench: CopyBench, options: CopyOptions): Promise<Copy> {
  const { id, tree, beside } = options;
  const { backend, baseline, host, job } = bench;
  const { holdsTree, ...layer } = await layerFor(bench, id, options);
  const teardown = new Teardown();
  if (bench.cold && holdsTree) teardown.add(() => backend.dropLayer(layer.layer));
  try {
    const others = [host.file.ports, host.file.ready_ports, baseline?.ports].flatMap((each) => each ?? []);
    const ports = await backend.holdPorts({ app: requiredPort(bench), others }, job.signal);
    teardown.add(() => ports.release());
    const sandbox = await backend.openApp({ ...layer, beside, ports });
    teardown.add(() => sandbox.destroy());
    if (!holdsTree) {
      await sandbox.put(under('app', tree));
      await regenerate(bench, id, sandbox, tree);
    }
    const services = await CopyServices.beside(bench, sandbox, ports.services);
    teardown.add(() => services.stop());

    const copy = new Copy(bench, id, tree, sandbox, ports.app, services, () => teardown.run());
    await options.beforePrepare?.(copy);
    for (const step of ['migrate', 'seed'] as const)
      await runStep(bench, id, sandbox, step, commandOptions(bench, copy.env));
    await sandbox.checkpoint();
    await services.checkpoint();
    return copy;
  } catch (error) {
    await teardown.run();
    throw error;
  }
}

export async function withCopy<T>(
  bench: CopyBench,
  options: CopyOptions,
  work: (copy: Copy) => Promise<T>,
): Promise<T> {
  const copy = await openCopy(bench, options);
  return work(copy).finally(() => copy.close());
}
