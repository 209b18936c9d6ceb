// A copy that is being hunted. It notes each request that goes badly, and starts the app again when it must.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  isAnswering,
  Replayer,
  withProbe,
  type Copy,
  type Explorable,
  type Send,
} from '../../engine/index.ts';
import { isStream, routeOf, stepOf, type Answer, type Script } from '../../source/index.ts';

/** Slower than this is a suspected hang. Its check waits longer. */
const REPLY_MS = 3000;
/** From here on, a log may lose its middle and keep its length. */
const FULL_LOG_BYTES = 1_000_000;
/** An examined request's log gets this long to begin, in steps of `SETTLE_MS`, and one step more to end. */
const LOG_MS = 500;
const SETTLE_MS = 50;

// 501 says that the app has no such feature.
const isServerError = ({ status }: Answer) => status >= 500 && status !== 501;

/** Its script ends at the request that went badly. */
export interface AppFailure {
  what: 'error' | 'crash' | 'hang';
  script: Script;
  answer: Answer;
  /** What the app printed meanwhile. */
  log: string;
}

export class FuzzTarget implements Explorable {
  /** From then on, nothing more is sent. */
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
    private readonly onTrouble: (trouble: AppFailure) => void,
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
    const printed = this.output.length;
    const answers = await this.replayer.send(script);
    this.requests += answers.length;
    for (const [at, step] of script.entries())
      if (answers[at] && isStream(answers[at])) this.streams.add(routeOf(step));
    const at = answers.findIndex((answer) => !answer.status || isServerError(answer));
    const answer = answers[at];
    if (answer) {
      // Its log may come after its reply.
      await sleep(answer.status ? 15 : 200);
      const isDown =
        this.replayer.hangs ||
        (answers.some(({ status }) => !status) && !(await isAnswering(this.copy, REPLY_MS)));
      const what = answer.status ? 'error' : this.replayer.hangs ? 'hang' : 'crash';
      const { output } = this;
      const log = String(
        output.subarray(
          output.length > printed
            ? printed
            : what === 'crash' || printed >= FULL_LOG_BYTES
              ? -4000
              : output.length,
        ),
      );
      // An app may crash a moment after it has answered.
      const isLate = what === 'crash' && at === 0 && this.previous.length > 0 && output.length === printed;
      if (answer.status || isDown)
        this.onTrouble({ what, answer, log, script: isLate ? this.previous : script.slice(0, at + 1) });
      if (isDown) this.close();
    }
    this.previous = script;
    return answers;
  };

  /** The 5xx of a script's last step, if it gets one. It is slower than `send`, so that the log is that step's alone. */
  async examine(script: Script): Promise<AppFailure | undefined> {
    await this.ensureStarted();
    let printed = 0;
    const answers = await this.replayer.send(script, async () => {
      await sleep(SETTLE_MS);
      printed = this.output.length;
    });
    const answer = answers[script.length - 1];
    if (answers.some(({ status }) => !status)) this.close();
    if (!answer || !isServerError(answer)) return undefined;
    for (let waited = 0; waited < LOG_MS && this.output.length === printed; waited += SETTLE_MS)
      await sleep(SETTLE_MS);
    await sleep(SETTLE_MS);
    const log = String(this.output.subarray(printed < FULL_LOG_BYTES ? printed : -4000));
    return { what: 'error', script, answer, log };
  }

  /** The blocks that are new to this start of the app, or its live memory in bytes. Nothing, unless it runs on Node. */
  async ask(what: 'coverage' | 'memory'): Promise<string | undefined> {
    const step = { ...stepOf('GET', this.copy.bench.host.file.ready), headers: { 'x-bugwalk-ask': what } };
    const [answer] = this.replayer.isConnected ? await this.replayer.send([step]) : [];
    return answer?.headers['x-bugwalk-answer'] as string | undefined;
  }

  /** Drops the app's data, if it has run so many times as long as a start takes. A full log brings that forward. */
  refreshAfter(starts: number): void {
    const most = this.output.length < FULL_LOG_BYTES ? starts : Math.min(starts, 4);
    if (Date.now() - this.startedAt > most * this.startMs) this.close();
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
    await this.replayer.restart(() => withProbe(this.copy));
    [this.startedAt, this.startMs, this.previous] = [Date.now(), Date.now() - began, []];
  }
}
