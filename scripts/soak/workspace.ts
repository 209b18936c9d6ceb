import { spawn, type ChildProcess } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { openStore, type Store } from '../../src/lab/core/store/store.ts';
import { packagePath } from '../../src/lab/core/util/package.ts';

/** The fields of a command's JSON that the soak reads. */
export interface CommandJson {
  verdict?: string;
  outcome?: string;
  reasons?: { code: string; message: string }[];
  error?: string;
  [field: string]: unknown;
}

export interface CommandResult {
  code: number | null;
  signal: string | null;
  json: CommandJson;
  stderr: string;
  ms: number;
}

export interface RunningCommand {
  child: ChildProcess;
  done: Promise<CommandResult>;
}

/** A command that takes longer than this has hung, and is killed. */
export const MAX_COMMAND_MS = 600_000;

/** A Bugwalk workspace (`home`), with a temporary folder (`tmp`) and a folder for the user's files (`work`) of its own. */
export class SoakWorkspace {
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

  /** Makes an empty folder for the user's files. */
  newFolder(): string {
    return mkdtempSync(join(this.work, 'f'));
  }

  /** Starts the built CLI with `--json`. `node` has options for Node itself. */
  start(args: string[], { env = {}, node = [] as string[] } = {}): RunningCommand {
    const began = performance.now();
    const child = spawn(
      process.execPath,
      [...node, packagePath('dist', 'cli', 'main.js'), ...args, '--json'],
      {
        cwd: this.work,
        env: { ...this.env, ...env },
        stdio: ['ignore', 'pipe', 'pipe'],
        timeout: MAX_COMMAND_MS,
        killSignal: 'SIGKILL',
      },
    );
    this.children.add(child);
    let [stdout, stderr] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    const done = new Promise<CommandResult>((resolve) =>
      child.on('close', (code, signal) => {
        this.children.delete(child);
        const json = (stdout && !signal ? JSON.parse(stdout) : {}) as CommandJson;
        resolve({ code, signal, json, stderr, ms: performance.now() - began });
      }),
    );
    return { child, done };
  }

  run(...args: Parameters<SoakWorkspace['start']>): Promise<CommandResult> {
    return this.start(...args).done;
  }

  /** Runs a set-up step, which must succeed. */
  async runOrThrow(...args: Parameters<SoakWorkspace['start']>): Promise<CommandResult> {
    const ended = await this.run(...args);
    if (ended.code !== 0) throw new Error(`bugwalk ${args[0].join(' ')} gave ${describeResult(ended)}`);
    return ended;
  }

  /** Reads the store without the clean-up that opening the lab would do. */
  async inStore<T>(read: (store: Store) => Promise<T>): Promise<T> {
    const store = await openStore(this.home);
    return read(store).finally(() => store.db.close());
  }
}

/** The verdict or outcome with the codes of its reasons, as in `incomplete timeout`. */
export const verdictAndCodes = ({ verdict, outcome, reasons = [], error }: CommandJson): string =>
  error ? 'error' : [verdict ?? outcome ?? 'done', ...reasons.map(({ code }) => code)].join(' ');

export const describeResult = ({ code, signal, json, stderr }: CommandResult): string =>
  `${signal ?? `exit ${code}`}, ${verdictAndCodes(json)}: ${json.error ?? json.reasons?.[0]?.message ?? stderr.slice(-600)}`;
