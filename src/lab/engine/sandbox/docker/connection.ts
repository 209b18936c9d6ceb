import { Duplex, type Readable, type Writable } from 'node:stream';
import { ContainerLost, diskFull, MachineError, messageOf } from '../../../core/index.ts';
import { Output } from '../output.ts';
import type {
  ExceededLimits,
  Files,
  KeepOptions,
  ResetOptions,
  RunningProcess,
  Sandbox,
  SpawnOptions,
} from '../sandbox.ts';
import { readFrames, writeFrame, type AgentReply, type AgentRequest } from './frames.ts';

type Call = AgentRequest extends infer Each ? (Each extends AgentRequest ? Omit<Each, 'id'> : never) : never;

/** Generous, because the slowest call only walks the container's files. */
const CALL_LIMIT_MS = 600_000;

const errorFromAgent = (message: string) =>
  message.startsWith('ENOSPC')
    ? diskFull('the Docker engine')
    : new MachineError(`In a container: ${message}`);

const hashesIn = (listing?: Buffer): Map<string, string> =>
  new Map(JSON.parse(String(listing)) as [string, string][]);

/** The lab's end of the streams to a container's agent. */
export class AgentConnection implements Omit<Sandbox, 'destroy'> {
  /** Set once the agent is gone, with the reason. */
  lost: ContainerLost | undefined;
  readonly ready: Promise<unknown>;
  private readonly calls = new Map<number, (is: AgentReply['is'], body: Buffer) => void>();
  private readonly listeners = new Map<number, (is: AgentReply['is'], body: Buffer) => void>();
  private lastId = 0;
  private destroyed: Promise<void> | undefined;

  constructor(
    readonly root: string,
    private readonly toAgent: Writable,
    fromAgent: Readable,
    private readonly stderrTail: () => string,
  ) {
    this.ready = this.replyTo(0);
    this.listen(fromAgent).then(
      () => this.markLost('it ended'),
      (error) => this.markLost(messageOf(error)),
    );
  }

  call(request: Call, body?: Buffer, id = ++this.lastId): Promise<Buffer | undefined> {
    if (this.lost) return Promise.reject(this.lost);
    writeFrame(this.toAgent, { ...request, id }, body);
    return this.replyTo(id);
  }

  async put(files: Files): Promise<void> {
    const all = [...files];
    const body = Buffer.concat(all.map(([, { bytes }]) => bytes));
    await this.call(
      { op: 'put', files: all.map(([path, { bytes, executable }]) => [path, executable, bytes.length]) },
      body,
    );
  }

  async get(path: string, limit: number): Promise<Buffer | undefined> {
    const bytes = await this.call({ op: 'get', path, limit });
    return bytes && bytes.length <= limit ? bytes : undefined;
  }

  spawn(command: string, { onStdout, cwd, env, path, maxOutputBytes }: SpawnOptions = {}): RunningProcess {
    const id = ++this.lastId;
    const output = new Output();
    const exit = new Promise<number>((resolve) => {
      if (this.lost) resolve(137);
      this.listeners.set(id, (is, body) => {
        if (is === 'data') onStdout?.(body);
        else if (is === 'ended') resolve(body.length ? Number(body.toString()) : 137);
        else output.add(Buffer.from(body));
        if (is === 'failed') resolve(127);
      });
    });
    this.send({ id, op: 'spawn', command, options: { cwd, env, path, maxOutputBytes }, stdout: !!onStdout });
    let killed: Promise<void> | undefined;
    return {
      exit,
      write: (text) => this.send({ id, op: 'write' }, text),
      endInput: () => this.send({ id, op: 'end' }),
      output: () => output.bytes(),
      kill: () =>
        (killed ??= this.call({ op: 'kill', process: id }).then(() => void this.listeners.delete(id))),
    };
  }

  async connect(port: number): Promise<Duplex> {
    const id = ++this.lastId;
    const then = (done: () => void, op: 'write' | 'end' | 'close', body?: Buffer) => {
      this.send({ id, op }, body);
      done();
    };
    const socket = new Duplex({
      allowHalfOpen: false,
      read: () => undefined,
      write: (chunk: Buffer, _, done) => then(done, 'write', chunk),
      final: (done) => then(done, 'end'),
      destroy: (error, done) => {
        this.listeners.delete(id);
        then(() => done(error), 'close');
      },
    });
    this.listeners.set(id, (is, body) => socket.push(is === 'data' ? body : null));
    await this.call({ op: 'connect', port }, undefined, id).catch((error: unknown) => {
      this.listeners.delete(id);
      throw error;
    });
    return socket;
  }

  async exceededLimits(): Promise<ExceededLimits> {
    return JSON.parse(String(await this.call({ op: 'exceededLimits' }))) as ExceededLimits;
  }

  async checkpoint(): Promise<void> {
    await this.call({ op: 'checkpoint' });
  }

  /**
   * Resets to the checkpoint. The agent keeps no backup of installed packages, so `originals` must supply any of their
   * files that were changed.
   */
  protected async resetWith(
    originals: (paths: string[]) => Promise<(Buffer | undefined)[]>,
    options?: ResetOptions,
  ): Promise<void> {
    const missing = JSON.parse(String(await this.call({ op: 'reset', ...options }))) as [string, boolean][];
    if (!missing.length) return;
    const all = await originals(missing.map(([path]) => path));
    await this.put(
      missing.map(([path, executable], index) => {
        const bytes = all[index];
        if (!bytes) throw new MachineError(`A copy changed ${path}, which could not be put back.`);
        return [path, { bytes, executable }];
      }),
    );
    await this.checkpoint();
  }

  async untouched(): Promise<Map<string, string>> {
    return hashesIn(await this.call({ op: 'untouched' }));
  }

  async touchedPackages(): Promise<string[]> {
    return JSON.parse(String(await this.call({ op: 'packages' }))) as string[];
  }

  /** Removes the files that a layer must not hold. `check` sees the rest, and may refuse the layer or name more. */
  protected async stripForLayer({ omit = [], check }: KeepOptions): Promise<void> {
    const listing = await this.call({ op: 'strip', omit, list: !!check });
    const more = check?.(hashesIn(listing));
    if (more?.length) await this.call({ op: 'strip', omit: more, list: false });
  }

  /** Calls `remove` only once. Then throws if the agent was lost earlier, because none of its results may count. */
  protected destroyOnce(remove: (lost?: ContainerLost) => Promise<void>): Promise<void> {
    const { lost } = this;
    return (this.destroyed ??= remove(lost).then(() => {
      if (lost) throw lost;
    }));
  }

  private send(request: AgentRequest, body?: Buffer | string): void {
    if (!this.lost) writeFrame(this.toAgent, request, body);
  }

  private replyTo(id: number): Promise<Buffer | undefined> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.markLost('it does not answer'), CALL_LIMIT_MS).unref();
      this.calls.set(id, (is, body) => {
        clearTimeout(timer);
        this.calls.delete(id);
        if (is === 'done' || is === 'none') resolve(is === 'done' ? body : undefined);
        else reject(this.lost ?? errorFromAgent(body.toString().slice(0, 500)));
      });
    });
  }

  private async listen(fromAgent: Readable): Promise<void> {
    for await (const [{ id, is }, body] of readFrames<AgentReply>(fromAgent)) {
      const isCallReply = is === 'done' || is === 'none' || is === 'failed';
      ((isCallReply && this.calls.get(id)) || this.listeners.get(id))?.(is, body);
    }
  }

  /** Without an engine in between, only code running beside the agent can have killed it. */
  protected isLostFromWithin(): Promise<boolean> {
    return Promise.resolve(true);
  }

  protected markLost(why: string): void {
    let answer: Promise<boolean> | undefined;
    this.lost ??= new ContainerLost(
      `A container was lost: ${why}. The engine may have stopped, the container may have run out of memory (\`limits.memory_mb\`), or something in it may have killed processes that it did not start.${this.stderrTail()}`,
      () => (answer ??= this.isLostFromWithin()),
    );
    for (const listener of [...this.calls.values(), ...this.listeners.values()])
      listener('ended', Buffer.alloc(0));
    this.listeners.clear();
  }
}
