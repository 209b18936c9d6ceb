import { spawn, type ChildProcess } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { openStore, type Store } from '../../src/lab/core/store/store.ts';
import { packagePath } from '../../src/lab/core/util/package.ts';

/** What the soak reads of a command's JSON. */
export interface Answer {
  verdict?: string;
  outcome?: string;
  reasons?: { code: string; message: string }[];
  error?: string;
  [field: string]: unknown;
}

export interface Ended {
  code: number | null;
  signal: string | null;
  json: Answer;
  stderr: string;
  ms: number;
}

export interface Started {
  child: ChildProcess;
  done: Promise<Ended>;
}

/** No command of the soak's takes this long unless it hangs. */
export const HANG_MS = 600_000;

/** A workspace, a temporary folder and a user's folder, which nothing else uses. */
export class Ground {
  readonly home: string;
  readonly tmp: string;
  readonly work: string;
  readonly env: NodeJS.ProcessEnv;
  readonly children = new Set<ChildProcess>();

  constructor(readonly root: string) {
    [this.home, this.tmp, this.work] = [join(root, 'home'), join(root, 'tmp'), join(root, 'work')];
    for (const folder of [this.home, this.tmp, this.work]) mkdirSync(folder);
    this.env = { ...process.env, BUGWALK_HOME: this.home, TMPDIR: this.tmp, BUGWALK_SANDBOX: 'local' };
  }

  /** A new folder of the user's. */
  folder(): string {
    return mkdtempSync(join(this.work, 'f'));
  }

  /** Starts the built CLI with `--json`. `node` has options for Node itself. */
  start(args: string[], { env = {}, node = [] as string[] } = {}): Started {
    const began = performance.now();
    const child = spawn(
      process.execPath,
      [...node, packagePath('dist', 'cli', 'main.js'), ...args, '--json'],
      {
        cwd: this.work,
        env: { ...this.env, ...env },
        stdio: ['ignore', 'pipe', 'pipe'],
        timeout: HANG_MS,
        killSignal: 'SIGKILL',
      },
    );
    this.children.add(child);
    let [stdout, stderr] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    const done = new Promise<Ended>((resolve) =>
      child.on('close', (code, signal) => {
        this.children.delete(child);
        const json = (stdout && !signal ? JSON.parse(stdout) : {}) as Answer;
        resolve({ code, signal, json, stderr, ms: performance.now() - began });
      }),
    );
    return { child, done };
  }

  run(...args: Parameters<Ground['start']>): Promise<Ended> {
    return this.start(...args).done;
  }

  /** For a step that only sets the scene. */
  async must(...args: Parameters<Ground['start']>): Promise<Ended> {
    const ended = await this.run(...args);
    if (ended.code !== 0) throw new Error(`bugwalk ${args[0].join(' ')} gave ${told(ended)}`);
    return ended;
  }

  /** Looks into the workspace, and clears nothing up. */
  async inStore<T>(read: (store: Store) => Promise<T>): Promise<T> {
    const store = await openStore(this.home);
    return read(store).finally(() => store.db.close());
  }
}

/** A verdict or an outcome, and its reasons' codes. */
export const gist = ({ verdict, outcome, reasons = [], error }: Answer): string =>
  error ? 'error' : [verdict ?? outcome ?? 'done', ...reasons.map(({ code }) => code)].join(' ');

export const told = ({ code, signal, json, stderr }: Ended): string =>
  `${signal ?? `exit ${code}`}, ${gist(json)}: ${json.error ?? json.reasons?.[0]?.message ?? stderr.slice(-600)}`;
