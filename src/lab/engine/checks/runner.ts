import { EventEmitter, on } from 'node:events';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import type { FaultAnswer, RoundOrder, RunnerMessage, RunRequest } from '../../../runner/protocol.cts';
import { QUIET_FLAGS, runnerFile, sortedFiles, treeOf, under, type Tree } from '../../core/index.ts';
import { CopyFailure, limitMs, timeoutFailure, type CopyBench } from '../copy/bench.ts';
import { lastLines } from '../sandbox/output.ts';
import { TIMED_OUT, within } from '../sandbox/run.ts';
import type { RunningProcess, Sandbox } from '../sandbox/sandbox.ts';

const RUNNER_FILES = [
  'playwright.config',
  'request',
  'message',
  'proxy',
  'gate',
  'rounds',
  'checks-reporter',
];
const PREFIX = '\u001ebugwalk ';
const COMMAND = `mkdir -p node_modules/@playwright && ln -sfn "$BUGWALK_PLAYWRIGHT" node_modules/@playwright/test &&
"$BUGWALK_NODE" node_modules/@playwright/test/cli.js test -c runner/playwright.config.cjs`;

/** Room for Playwright and a browser to start, on top of a check's own time and that of its hooks. */
const MARGIN_MS = 60_000;

/** With a worker fixture or parallel mode, Playwright would run one file's checks for every round before the next file's. */
const REORDERS_CHECKS = /\bscope['"]?\s*:\s*['"`]worker|\bparallel\b/;

/** A check that starts a trace of its own would fail under ours. */
const USES_TRACING = /\btracing\b/;

export type RunnerMessageOf<Type> = Extract<RunnerMessage, { type: Type }>;

export const specFiles = (checks: Tree): string[] =>
  sortedFiles(checks)
    .map(([path]) => path)
    .filter((path) => /\.(spec|test)\.(c?[jt]s|[jt]sx)$/.test(path));

/** One Playwright process. It waits before each of its rounds until it is told where the app is. */
interface PlaywrightSession {
  running: RunningProcess;
  messages: AsyncIterator<[RunnerMessage | undefined], [undefined]>;
  /** Messages not yet handled. Playwright's request for the next round may arrive before the last result of this one. */
  pending: RunnerMessageOf<'round' | 'result' | 'fault'>[];
  listed?: RunnerMessageOf<'checks'>;
  roundsRun: number;
}

/** Runs a case's checks, in a sandbox that holds none of the app. Playwright stays up from round to round. */
export class ChecksRunner {
  /** Whether Playwright is up from an earlier round. */
  get isWarm(): boolean {
    return !!this.session?.roundsRun;
  }
  /** Whether a round has begun here, so that the runner's processes and files may hold state from a check. */
  isUsed = false;
  private session: PlaywrightSession | undefined;

  private constructor(
    readonly sandbox: Sandbox,
    private readonly request: RunRequest,
  ) {}

  /** `rounds` is how many rounds one Playwright process serves. */
  static async open(bench: CopyBench, checks: Tree, rounds: number): Promise<ChecksRunner> {
    const mentions = (words: RegExp) =>
      [...checks.values()].some(({ bytes }) => words.test(bytes.toString()));
    const request: RunRequest = {
      files: specFiles(checks),
      rounds: mentions(REORDERS_CHECKS) ? 1 : rounds,
      checkTimeoutMs: limitMs(bench, 'check'),
      warm: !bench.cold,
      trace: !!bench.trace && !mentions(USES_TRACING),
      browserFlags: QUIET_FLAGS,
      prefix: PREFIX,
    };
    const own = treeOf({
      'package.json': '{}\n',
      'runner/run.json': JSON.stringify(request),
      ...Object.fromEntries(RUNNER_FILES.map((name) => [`runner/${name}.cjs`, runnerFile(`${name}.cjs`)])),
    });
    const sandbox = await bench.backend.openTool('checks');
    await sandbox.put(new Map([...under('checks', checks), ...own])).catch(async (error: unknown) => {
      await sandbox.destroy();
      throw error;
    });
    return new ChecksRunner(sandbox, request);
  }

  /** Starts Playwright if it is not up, without waiting for it. */
  warmUp(): PlaywrightSession {
    if (this.session) return this.session;
    const stdout = new PassThrough();
    const events = new EventEmitter();
    const messages = on(events, 'message') as PlaywrightSession['messages'];
    createInterface(stdout)
      .on(
        'line',
        (line) => line.startsWith(PREFIX) && events.emit('message', parseMessage(line.slice(PREFIX.length))),
      )
      .on('close', () => events.emit('message', undefined));
    const running = this.sandbox.spawn(COMMAND, {
      env: { TZ: 'UTC', LANG: 'C.UTF-8', PLAYWRIGHT_NO_COPY_PROMPT: '1' },
      onStdout: (chunk) => stdout.write(chunk),
    });
    running.exit
      .then(() => running.kill())
      .catch(() => undefined)
      .finally(() => stdout.end());
    return (this.session = { running, messages, pending: [], roundsRun: 0 });
  }

  /** The checks that the files declare. Throws `test_not_run` if they do not load. */
  async list(signal: AbortSignal): Promise<RunnerMessageOf<'checks'>['checks']> {
    return (await this.listed(signal)).checks;
  }

  /** The proxy's address, at which the next round's checks will find the app. */
  async baseUrl(signal: AbortSignal): Promise<string> {
    return (await this.listed(signal)).baseUrl;
  }

  /** Runs one round against the app that the order names. After an error, or if the caller stops early, Playwright is ended. */
  async *round(
    order: RoundOrder,
    signal: AbortSignal,
    injectFault?: (fault: RunnerMessageOf<'fault'>) => Promise<FaultAnswer>,
  ): AsyncGenerator<RunnerMessageOf<'result'>> {
    const session = this.warmUp();
    this.isUsed = true;
    let isComplete = false;
    try {
      const round = ++session.roundsRun;
      for (let left = (await this.list(signal)).length; left > 0;) {
        const index = session.pending.findIndex((message) => message.round === round);
        const [message] = index < 0 ? [] : session.pending.splice(index, 1);
        if (!message) await this.listen(session, signal);
        else if (message.type === 'round') session.running.write(`${JSON.stringify(order)}\n`);
        else if (message.type === 'fault') {
          const answer = (await injectFault?.(message)) ?? { refusal: 'This job inflicts no faults.' };
          session.running.write(`${JSON.stringify({ id: message.id, ...answer })}\n`);
        } else {
          left--;
          yield message;
        }
      }
      isComplete = true;
    } finally {
      if (!isComplete || session.roundsRun === this.request.rounds) {
        this.session = undefined;
        await session.running.kill();
      }
    }
  }

  private async listed(signal: AbortSignal): Promise<RunnerMessageOf<'checks'>> {
    const session = this.warmUp();
    while (!session.listed?.checks.length) await this.listen(session, signal);
    return session.listed;
  }

  private async listen(session: PlaywrightSession, signal: AbortSignal): Promise<void> {
    const ms = 3 * this.request.checkTimeoutMs + MARGIN_MS;
    const next = await within(session.messages.next(), ms, signal);
    if (next === TIMED_OUT) throw timeoutFailure('A check', 'check', ms);
    const [message] = next.value;
    if (message?.type === 'checks') session.listed = message;
    else if (message && message.type !== 'error') session.pending.push(message);
    else {
      const details = lastLines(message?.message ?? session.running.output());
      throw new CopyFailure(
        'test_not_run',
        `The checks did not all run. Mend them so that Playwright loads and runs each one.${details}`,
      );
    }
  }
}

function parseMessage(line: string): RunnerMessage {
  try {
    return JSON.parse(line) as RunnerMessage;
  } catch {
    return { type: 'error', message: "The runner's report was garbled." };
  }
}
