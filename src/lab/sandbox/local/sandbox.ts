import { spawn } from 'node:child_process';
import { chown, lstat, mkdir, readFile, realpath, rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { randomId } from '../../base/files.ts';
import { killMarked, MARK } from '../../machine/processes.ts';
import { forgetLeftover, recordLeftover, type Leftover } from '../../store/leftovers.ts';
import type { Store } from '../../store/store.ts';
import { writeFolder } from '../../tree/folder.ts';
import type { Tree } from '../../tree/tree.ts';
import { Output } from '../output.ts';
import type { Running, Sandbox, SpawnOptions } from '../sandbox.ts';

export interface LocalOptions {
  /** By default a folder that goes with the sandbox. */
  root?: string;
  env: Record<string, string>;
  /** Runs its processes as this user and group. */
  uid?: number;
}

/** A sandbox's folder for temporary files. Its path is short, because Chromium puts sockets in it. */
export async function makeScratch(store: Store, uid?: number): Promise<Leftover> {
  const id = randomId();
  const scratch: Leftover = { id, sandbox: 'local', place: join(await realpath(tmpdir()), `bugwalk-${id}`) };
  await recordLeftover(store, scratch);
  for (const folder of ['', 'tmp', 'root', 'root/home']) {
    await mkdir(join(scratch.place, folder), { mode: 0o700 });
    if (uid !== undefined) await chown(join(scratch.place, folder), uid, uid);
  }
  return scratch;
}

export async function removeLocal({ id, place }: Leftover): Promise<void> {
  await killMarked(id);
  await rm(place, { recursive: true, force: true, maxRetries: 3 });
}

/** Processes of this machine in a folder of their own, with none of the lab's environment. No security boundary. */
export class LocalSandbox implements Sandbox {
  readonly root: string;
  private readonly live = new Set<Running>();
  private spawned = 0;

  constructor(
    private readonly store: Store,
    protected readonly scratch: Leftover,
    private readonly options: LocalOptions,
  ) {
    this.root = options.root ?? join(scratch.place, 'root');
  }

  put(files: Tree): Promise<void> {
    return writeFolder(this.root, files);
  }

  async get(path: string, limit: number): Promise<Buffer | undefined> {
    const info = await lstat(join(this.root, path)).catch(() => undefined);
    return info?.isFile() && info.size <= limit ? readFile(join(this.root, path)) : undefined;
  }

  spawn(command: string, { cwd = '', env, path = [], onStdout }: SpawnOptions = {}): Running {
    const mark = `${this.scratch.id}.${++this.spawned}.`;
    const own = {
      HOME: join(this.root, 'home'),
      TMPDIR: join(this.scratch.place, 'tmp'),
      ...this.options.env,
      ...env,
    };
    const PATH = [...path.map((folder) => join(this.root, folder)), env?.PATH ?? this.options.env.PATH];
    // The shell stays as the parent, and so carries the mark for a program that overwrites its environment.
    const child = spawn('/bin/sh', ['-c', `${command}\nexit $?`], {
      cwd: join(this.root, cwd),
      env: { ...own, PATH: PATH.join(delimiter), GIT_CEILING_DIRECTORIES: this.root, [MARK]: mark },
      detached: true,
      uid: this.options.uid,
      gid: this.options.uid,
    });
    const output = new Output();
    child.stdout.on('data', onStdout ?? output.add);
    child.stderr.on('data', output.add);
    child.stdin.on('error', () => undefined);
    // Only a caller that reads the replies has anything to say; any other command must not wait for input.
    if (!onStdout) child.stdin.end();

    const leader = child.pid === undefined ? undefined : { pid: child.pid, exited: false };
    const closed = new Promise((resolve) => child.on('close', resolve));
    const exit = new Promise<number>((resolve) => {
      child.on('exit', (code) => {
        if (leader) leader.exited = true;
        resolve(code ?? 137);
      });
      child.on('error', (error) => {
        output.add(Buffer.from(`Could not run a command in ${cwd}: ${error.message}\n`));
        resolve(127);
      });
    });
    const kill = async () => {
      await killMarked(mark, leader);
      await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
      for (const stream of child.stdio) stream?.destroy();
      this.live.delete(running);
    };
    let killed: Promise<void> | undefined;
    const running: Running = {
      exit,
      write: (text) => void child.stdin.write(text),
      output: () => output.bytes(),
      kill: () => (killed ??= kill()),
    };
    this.live.add(running);
    return running;
  }

  connect(port: number): Promise<Duplex> {
    return new Promise((resolve, reject) => {
      const socket = connect(port, '127.0.0.1', () => resolve(socket)).on('error', reject);
    });
  }

  async destroy(): Promise<void> {
    await this.killAll();
    await removeLocal(this.scratch);
    await forgetLeftover(this.store, this.scratch.id);
  }

  protected async killAll(): Promise<void> {
    await Promise.all([...this.live].map((running) => running.kill()));
  }
}
