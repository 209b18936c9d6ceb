import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isFull, killMarked, MARK, now, type SessionLeader } from '../../core/index.ts';
import { Output } from './output.ts';
import type { ExceededLimits, Files, RunningProcess, Sandbox, SpawnOptions } from './sandbox.ts';
import { MAX_SYNC_BYTES, yieldOccasionally } from './yield.ts';

export interface BoxOptions {
  root: string;
  tmp: string;
  /** The prefix of the mark on each of its processes. */
  id: string;
  env: Record<string, string>;
  /** Runs its processes as this user and group. */
  uid?: number;
}

/** How one process is started. */
export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  uid?: number;
}

/**
 * A folder and the processes started in it. Used by the lab for a local sandbox, and by the agent inside a container.
 */
export class Box implements Omit<Sandbox, 'destroy'> {
  readonly root: string;
  private readonly live = new Set<RunningProcess>();
  private spawned = 0;
  private exceededOutputLimit = false;

  constructor(private readonly options: BoxOptions) {
    this.root = options.root;
  }

  async put(files: Files): Promise<void> {
    const folders = new Set<string>();
    for (const [path, { bytes, executable }] of files) {
      const full = join(this.root, path);
      if (!folders.has(dirname(full))) mkdirSync(dirname(full), { recursive: true });
      folders.add(dirname(full));
      const write = bytes.length > MAX_SYNC_BYTES ? writeFile : writeFileSync;
      await write(full, bytes, { mode: executable ? 0o755 : 0o644 });
      await yieldOccasionally();
    }
  }

  async get(path: string, limit: number): Promise<Buffer | undefined> {
    const info = await lstat(join(this.root, path)).catch(() => undefined);
    return info?.isFile() && info.size <= limit ? readFile(join(this.root, path)) : undefined;
  }

  /** `onOutput` receives each chunk that is added to `output()`. */
  spawn(
    command: string,
    { cwd = '', env, path = [], onStdout, maxOutputBytes = Infinity }: SpawnOptions = {},
    onOutput?: (chunk: Buffer) => void,
  ): RunningProcess {
    const { id, tmp, uid } = this.options;
    const mark = `${id}.${++this.spawned}.`;
    const variables: Record<string, string> = {
      HOME: join(this.root, 'home'),
      TMPDIR: tmp,
      ...this.options.env,
      ...env,
    };
    const PATH = [...path.map((folder) => join(this.root, folder)), variables.PATH].join(delimiter);
    // The `exit` keeps the shell alive as the parent, so it still carries the mark if the program overwrites its own
    // environment.
    const launch = this.adapt({
      program: '/bin/sh',
      args: ['-c', `${command}\nexit $?`],
      cwd: join(this.root, cwd),
      env: { ...variables, PATH, GIT_CEILING_DIRECTORIES: this.root, [MARK]: mark },
      uid,
    });
    const child = spawn(launch.program, launch.args, {
      cwd: launch.cwd,
      env: launch.env,
      detached: true,
      uid: launch.uid,
      gid: launch.uid,
    });
    const output = new Output();
    let printed = 0;
    const add = (chunk: Buffer) => {
      output.add(chunk);
      onOutput?.(chunk);
      if ((printed += chunk.length) <= maxOutputBytes) return;
      this.exceededOutputLimit = true;
      // If this kill fails, the next caller of `kill` gets the error.
      running.kill().catch(() => undefined);
    };
    child.stdout.on('data', onStdout ?? add);
    child.stderr.on('data', add);
    child.stdin.on('error', () => undefined);

    const leader: SessionLeader | undefined = child.pid === undefined ? undefined : { pid: child.pid };
    const closed = new Promise((resolve) => child.on('close', resolve));
    const exit = new Promise<number>((resolve) => {
      child.on('exit', (code) => {
        if (leader) leader.exitedAt = now();
        resolve(code ?? 137);
      });
      child.on('error', (error) => {
        add(Buffer.from(`Could not run a command in ${cwd}: ${error.message}\n`));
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
    const running: RunningProcess = {
      exit,
      write: (text) => void child.stdin.write(text),
      endInput: () => void child.stdin.end(),
      output: () => output.bytes(),
      kill: () => (killed ??= kill()),
    };
    this.live.add(running);
    return running;
  }

  /** Lets a subclass change how processes are started. */
  protected adapt(launch: Launch): Launch {
    return launch;
  }

  connect(port: number): Promise<Duplex> {
    return new Promise((resolve, reject) => {
      const socket = connect(port, '127.0.0.1', () => resolve(socket)).on('error', reject);
    });
  }

  exceededLimits(): Promise<ExceededLimits> {
    const disk = [this.root, this.options.tmp].some(isFull);
    return Promise.resolve({
      disk,
      output: this.exceededOutputLimit,
      processes: false,
      memory: false,
      written: false,
    });
  }

  async killAll(): Promise<void> {
    await Promise.all([...this.live].map((running) => running.kill()));
  }

  async emptyTmp(): Promise<void> {
    await rm(this.options.tmp, { recursive: true, force: true });
    await mkdir(this.options.tmp);
  }
}
