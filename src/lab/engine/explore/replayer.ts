import { Sender, type Answer, type ReplyLimit, type Script, type SendNext } from '../../source/index.ts';
import type { Copy } from '../copy/copy.ts';

/** Sends one script to a running app, and returns the answer to each step. */
export type Send = (script: Script) => Promise<Answer[]>;

/** Sends each script once the script before it has ended. */
export async function sendInOrder(send: Send, scripts: Script[]): Promise<Answer[][]> {
  const answers: Answer[][] = [];
  for (const script of scripts) answers.push(await send(script));
  return answers;
}

/** Restarts a copy's app on fresh data, and sends scripts to it. */
export class Replayer {
  private sender: Sender | undefined;
  /** The number of scripts sent since the last restart. A script's unique texts end in its own number. */
  private runs = 0;

  constructor(
    private readonly copy: Copy,
    /** A request with no reply in this time counts as a hang. */
    private readonly limit?: number | ReplyLimit,
  ) {}

  get isConnected(): boolean {
    return !!this.sender;
  }

  /** Whether a request has timed out since the last restart. The app then gets no more requests. */
  get hangs(): boolean {
    return !!this.sender?.hangs;
  }

  /** `prepare` runs after the reset, which would undo its work, and returns variables for the app's environment. */
  async restart(prepare: () => Promise<Record<string, string>> | Record<string, string>): Promise<void> {
    const { copy } = this;
    this.disconnect();
    await copy.reset();
    await copy.start({ env: await prepare() });
    const { bench, sandbox, port, services } = copy;
    const ports = { app: port, mailbox: services.env.MAILBOX_URL ? services.ports.mailbox : undefined };
    this.sender = new Sender((to) => sandbox.connect(to), ports, bench.job.signal, this.limit);
    this.runs = 0;
  }

  /** `beforeLast` runs just before the script's last step is sent. */
  async send(script: Script, beforeLast?: () => Promise<void>): Promise<Answer[]> {
    return this.connected().run(script, ++this.runs, beforeLast);
  }

  /** Begins a script whose steps are chosen as the replies come. */
  begin(): SendNext {
    return this.connected().begin(++this.runs);
  }

  private connected(): Sender {
    if (!this.sender) throw new Error('The app must be restarted before it gets a script.');
    return this.sender;
  }

  /** Closes the connections. The app itself runs until the next reset, or until its copy is closed. */
  disconnect(): void {
    this.sender?.close();
    this.sender = undefined;
  }
}
