// The app that a hunt sends its requests to. Reports each request that fails, and restarts the app after a crash or a
// hang.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  addHuntInstrumentation,
  isAnswering,
  Replayer,
  type Copy,
  type Explorable,
  type Send,
} from '../../engine/index.ts';
import { isStream, routeOf, stepOf, type Answer, type Script } from '../../source/index.ts';

/** A slower reply is a suspected hang. The check that confirms a hang waits longer. */
const REPLY_MS = 3000;
/** Beyond this size, the log may drop its middle and keep its length, so offsets into it no longer hold. */
const FULL_LOG_BYTES = 1_000_000;
/**
 * How long `examine` waits for a request's log to begin, polling every `SETTLE_MS`. It waits once more for the log to
 * end.
 */
const LOG_MS = 500;
const SETTLE_MS = 50;

// 501 says that the app has no such feature.
const isServerError = ({ status }: Answer) => status >= 500 && status !== 501;

/** A request that failed. It is the last step of `script`. */
export interface AppFailure {
  what: 'error' | 'crash' | 'hang';
  script: Script;
  answer: Answer;
  /** What the app printed meanwhile. */
  log: string;
}

export class FuzzTarget implements Explorable {
  /** The deadline, after which `send` sends nothing. */
  until = Infinity;
  requests = 0;
  /** Routes whose replies never end. A check would wait for them for ever. */
  readonly streams = new Set<string>();
  private readonly replayer: Replayer;
  private previous: Script = [];
  private startedAt = 0;
  private startMs = 0;

  constructor(
    private readonly copy: Copy,
    private readonly onFailure: (failure: AppFailure) => void,
  ) {
    this.replayer = new Replayer(copy, REPLY_MS);
  }

  async started<T>(_: unknown, work: (send: Send) => Promise<T>): Promise<T> {
    this.close();
    return work(this.send);
  }

  readonly send: Send = async (script) => {
    if (Date.now() > this.until) return [];
    await this.ensureStarted();
    const logOffset = this.output.length;
    const answers = await this.replayer.send(script);
    this.requests += answers.length;
    for (const [at, step] of script.entries())
      if (answers[at] && isStream(answers[at])) this.streams.add(routeOf(step));
    const at = answers.findIndex((answer) => !answer.status || isServerError(answer));
    const answer = answers[at];
    if (answer) {
      // The app may print its error after it has replied.
      await sleep(answer.status ? 15 : 200);
      const isDown =
        this.replayer.hangs ||
        (answers.some(({ status }) => !status) && !(await isAnswering(this.copy, REPLY_MS)));
      const what = answer.status ? 'error' : this.replayer.hangs ? 'hang' : 'crash';
      const { output } = this;
      const log = String(
        output.subarray(
          output.length > logOffset
            ? logOffset
            : what === 'crash' || logOffset >= FULL_LOG_BYTES
              ? -4000
              : output.length,
        ),
      );
      // An app may crash a moment after it has answered.
      const isDelayedCrash =
        what === 'crash' && at === 0 && this.previous.length > 0 && output.length === logOffset;
      if (answer.status || isDown)
        this.onFailure({
          what,
          answer,
          log,
          script: isDelayedCrash ? this.previous : script.slice(0, at + 1),
        });
      if (isDown) this.close();
    }
    this.previous = script;
    return answers;
  };

  /**
   * Returns the failure if a script's last step gets a 5xx. This is slower than `send`, so that the log is that
   * step's alone.
   */
  async examine(script: Script): Promise<AppFailure | undefined> {
    await this.ensureStarted();
    let logOffset = 0;
    const answers = await this.replayer.send(script, async () => {
      await sleep(SETTLE_MS);
      logOffset = this.output.length;
    });
    const answer = answers[script.length - 1];
    if (answers.some(({ status }) => !status)) this.close();
    if (!answer || !isServerError(answer)) return undefined;
    for (let waited = 0; waited < LOG_MS && this.output.length === logOffset; waited += SETTLE_MS)
      await sleep(SETTLE_MS);
    await sleep(SETTLE_MS);
    const log = String(this.output.subarray(logOffset < FULL_LOG_BYTES ? logOffset : -4000));
    return { what: 'error', script, answer, log };
  }

  /**
   * Asks for the code blocks that have newly run since the app started, or for its live memory in bytes. Returns
   * undefined unless the app runs on Node.
   */
  async ask(what: 'coverage' | 'memory'): Promise<string | undefined> {
    const step = { ...stepOf('GET', this.copy.bench.host.file.ready), headers: { 'x-bugwalk-ask': what } };
    const [answer] = this.replayer.isConnected ? await this.replayer.send([step]) : [];
    return answer?.headers['x-bugwalk-answer'] as string | undefined;
  }

  /** Has the app restarted on fresh data once its uptime exceeds N times its start-up time. A full log lowers N. */
  restartIfOlderThan(multipleOfStartTime: number): void {
    const multiple =
      this.output.length < FULL_LOG_BYTES ? multipleOfStartTime : Math.min(multipleOfStartTime, 4);
    if (Date.now() - this.startedAt > multiple * this.startMs) this.close();
  }

  close(): void {
    this.replayer.disconnect();
  }

  private get output(): Buffer {
    return this.copy.app?.output() ?? Buffer.alloc(0);
  }

  private async ensureStarted(): Promise<void> {
    if (this.replayer.isConnected) return;
    const began = Date.now();
    await this.replayer.restart(() => addHuntInstrumentation(this.copy));
    [this.startedAt, this.startMs, this.previous] = [Date.now(), Date.now() - began, []];
  }
}
