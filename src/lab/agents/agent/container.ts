import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import {
  changedPaths,
  clip,
  filterTree,
  ignoredIn,
  MachineError,
  MachineFailure,
  neededByFix,
  QUIET_FLAGS,
  runnerFile,
  shellWord,
  subtree,
  treeFile,
  under,
  type Folder,
  type Tree,
} from '../../core/index.ts';
import {
  commandOptions,
  limitMs,
  openCopy,
  runCommand,
  TIMED_OUT,
  type Bench,
  type BuildInput,
  type Copy,
  type Sandbox,
  type SpawnOptions,
} from '../../engine/index.ts';
import { compareWithBase, type TreeEdit } from '../../source/index.ts';
import { FileWatch, WorkUnreadable } from './files.ts';
import { tool, type Tool } from './tool.ts';

const COMMAND_MS = 120_000;
const MAX_COMMAND_BYTES = 100_000;
const MAX_OUTPUT_CHARACTERS = 12_000;
const MAX_RESTARTS = 3;

/** Makes one neutral commit, so that `git diff` shows the agent its own edit. */
const GIT_INIT = `cd app && git init -q . && printf 'node_modules\\n.venv\\n' >.git/info/exclude &&
git add -A && git -c user.name=app -c user.email=app@example.invalid commit -qm app`;

const READ_ONLY_NOTICE =
  '[This stage only reads, so your change to the app was taken back. Keep scratch files in /tmp.]';

const RESTARTED_NOTICE =
  'That command ended the container: it killed a process that you did not start (as `kill -9 -1` does), or used up ' +
  'its memory. You are in a new one, with your files as they were before the command.';

/** The container runs, but the agent has broken what the lab needs in it. */
export class ContainerBroken extends MachineError {}

/** What an agent has written. */
export interface AgentWork {
  edit: TreeEdit;
  caseFiles: Tree;
}

export interface ContainerContents {
  /** The app, which goes into `app`. */
  source: BuildInput;
  /** Files that go beside `app`. Without them, the container gets an empty `case` folder. */
  documents?: Tree;
  /** What the agent had written when an earlier job stopped. */
  earlierWork?: AgentWork;
}

/** The container in which an agent works. It starts on first use, and again if the agent kills it. */
export class AgentContainer {
  private running: { copy: Copy; watch: FileWatch } | undefined;
  private readonly base: Tree;
  /** The files as they were last read. A restarted container begins with them. */
  private files: Folder;
  /** New files that the app's .gitignore covers, but that the agent's edit needs. */
  private readonly neededIgnoredFiles = new Set<string>();
  private restarts = 0;

  constructor(
    private readonly bench: Bench,
    private readonly id: string,
    private readonly contents: ContainerContents,
  ) {
    if (bench.backend.environment.sandbox !== 'docker')
      throw new Error('An agent may run only in a container.');
    this.base = under('app', contents.source.tree);
    const { earlierWork } = contents;
    const tree = earlierWork
      ? new Map([...under('app', earlierWork.edit.tree), ...under('case', earlierWork.caseFiles)])
      : this.base;
    this.files = { tree, leftOut: [] };
  }

  /** The `bash` tool. `onWork` gets the files after each command, and may return a line to add to the output. */
  bash(onWork?: (work: AgentWork) => Promise<string | void>): Tool {
    const description = `Runs a command in /workspace/app, for up to ${this.commandMs / 1000} s. Each starts in a new shell, and nothing that it starts outlives it.`;
    return tool('bash', description, { command: z.string() }, async ({ command }) => {
      if (command.includes('\0') || Buffer.byteLength(shellWord(command)) > MAX_COMMAND_BYTES)
        return {
          text: `Nothing was run: a command may hold no NUL, and ${MAX_COMMAND_BYTES} bytes at most.`,
        };
      await this.ensureStarted();
      try {
        const text = await this.run(command);
        const work = await this.read().catch((error: unknown) => {
          if (!(error instanceof WorkUnreadable)) throw error;
        });
        const line = work && (await onWork?.(work));
        return { text: line ? `${text}\n${line}` : text };
      } catch (error) {
        if (!(error instanceof MachineError)) throw error;
        if (++this.restarts > MAX_RESTARTS)
          throw error instanceof MachineFailure ? error : new ContainerBroken(error.message);
        await this.close();
        await this.ensureStarted();
        return { text: RESTARTED_NOTICE };
      }
    });
  }

  /** A `bash` tool that reverts any change to the app's source and tests. */
  readOnlyBash(): Tool {
    const original = this.app;
    return this.bash(async () => {
      if (!changedPaths(original, this.app).length) return undefined;
      await this.setApp(original);
      return READ_ONLY_NOTICE;
    });
  }

  /** The app with the changes to its source and its tests, as last read. */
  get app(): Tree {
    const { scope } = this.bench.host;
    const now = subtree(this.files.tree, 'app');
    const { tree } = compareWithBase({ tree: now, leftOut: [] }, this.contents.source.tree, this.bench.host);
    return new Map([
      ...filterTree(tree, (path) => !scope.isTest(path)),
      ...filterTree(now, (path) => scope.isTest(path)),
    ]);
  }

  /** Returns the sandbox and the options with which to spawn a command-line agent, which brings its own shell. */
  async spawnContext(): Promise<{ sandbox: Sandbox; options: SpawnOptions }> {
    const { copy } = await this.ensureStarted();
    return { sandbox: copy.sandbox, options: { ...this.spawnOptions(copy), cwd: 'app' } };
  }

  /** Reads the agent's files, or throws `WorkUnreadable`. `mayAdd` chooses which of the app's new files to read. */
  async read(signal = this.bench.job.signal, mayAdd?: (path: string) => boolean): Promise<AgentWork> {
    const { host } = this.bench;
    const isIgnored = ignoredIn(this.contents.source.tree);
    for (;;) {
      const unread: string[] = [];
      const isWanted = (path: string) => {
        if (this.neededIgnoredFiles.has(path) || !isIgnored(path)) return mayAdd?.(path) ?? true;
        if (host.scope.isSource(path)) unread.push(path);
        return false;
      };
      const isCounted = (path: string) => !path.startsWith('app/') || isWanted(path.slice('app/'.length));
      this.files = await (await this.ensureStarted()).watch.read(isCounted, signal);
      const app = {
        tree: subtree(this.files.tree, 'app'),
        leftOut: this.files.leftOut.map(({ path, why }) => ({ path: path.replace(/^app\//, ''), why })),
      };
      const edit = compareWithBase(app, this.contents.source.tree, host);
      const more = neededByFix(this.contents.source.tree, edit.tree, unread);
      if (!more.length) return { edit, caseFiles: subtree(this.files.tree, 'case') };
      for (const path of more) this.neededIgnoredFiles.add(path);
    }
  }

  /** Reverts the agent's edits to these paths in the app. */
  async undo(paths: string[]): Promise<void> {
    const undone = new Set(paths.map((path) => `app/${path}`));
    await this.syncPaths((await this.ensureStarted()).copy, [...undone], this.base);
  }

  /** Replaces the app's files with this tree. */
  async setApp(app: Tree): Promise<void> {
    const paths = changedPaths(subtree(this.files.tree, 'app'), app).map((path) => `app/${path}`);
    await this.syncPaths((await this.ensureStarted()).copy, paths, under('app', app));
    await this.read();
  }

  async close(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    // Closing a lost container throws. That can be ignored, because nothing in it was evidence.
    await running?.copy.close().catch((error: unknown) => {
      if (!(error instanceof MachineError)) throw error;
    });
  }

  private get commandMs(): number {
    const { bench } = this;
    return bench.host.file.build
      ? 5 * COMMAND_MS
      : Math.max(COMMAND_MS, Math.ceil(limitMs(bench, 'suite') / 1000) * 1000);
  }

  private spawnOptions({ env, sandbox }: Copy, dir = ''): SpawnOptions {
    const browsers = {
      PLAYWRIGHT_BROWSERS_PATH: `${sandbox.root}/home/browsers`,
      PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS: '1',
    };
    return commandOptions(this.bench, { ...env, ...browsers }, dir);
  }

  private async run(command: string): Promise<string> {
    const { copy } = await this.ensureStarted();
    const options = this.spawnOptions(copy);
    const inBash = `"$(command -v bash || echo sh)" -c ${shellWord(command)} 2>&1`;
    // Start outside `app`, so that an agent which has removed that folder still gets a shell.
    const { code, output } = await runCommand(copy.sandbox, `cd app\n${inBash}`, {
      ...options,
      cwd: '',
      limitMs: this.commandMs,
      signal: this.bench.job.signal,
    });
    const printed = clip(
      stripVTControlCharacters(output.toString()).replaceAll('\0', ''),
      MAX_OUTPUT_CHARACTERS,
    );
    const end = code === TIMED_OUT ? `stopped after ${this.commandMs / 1000} s` : `exit ${code}`;
    return `${printed.trimEnd()}\n[${end}]`.trimStart();
  }

  private async ensureStarted(): Promise<{ copy: Copy; watch: FileWatch }> {
    if (this.running) return this.running;
    const { signal } = this.bench.job;
    const copy = await openCopy(this.bench, { ...this.contents.source, id: this.id });
    try {
      const limits = { limitMs: COMMAND_MS, signal };
      await copy.sandbox.put(this.contents.documents ?? []);
      await runCommand(
        copy.sandbox,
        this.contents.documents ? GIT_INIT : `mkdir -p case/checks && ${GIT_INIT}`,
        limits,
      );
      // Link the browser, so that the app's browser tests run here as they do in the suite.
      const link = `node -e ${shellWord(String(runnerFile('link-browser.cjs')))} link ${QUIET_FLAGS.join(' ')}`;
      await runCommand(copy.sandbox, link, {
        ...this.spawnOptions(copy, this.bench.host.file.dir),
        ...limits,
      });
      const watch = await FileWatch.start(copy.sandbox, this.base, signal);
      await this.syncPaths(copy, changedPaths(this.base, this.files.tree), this.files.tree);
      return (this.running = { copy, watch });
    } catch (error) {
      await copy.close();
      throw error;
    }
  }

  /** Makes these paths in the container match the tree, and deletes those that the tree lacks. */
  private async syncPaths({ sandbox }: Copy, paths: string[], tree: Tree): Promise<void> {
    if (!paths.length) return;
    await sandbox.put([['gone', treeFile(paths.join('\0'))]]);
    await runCommand(sandbox, 'xargs -0 rm -rf <gone; rm gone', {
      limitMs: COMMAND_MS,
      signal: this.bench.job.signal,
    });
    const wanted = new Set(paths);
    await sandbox.put(filterTree(tree, (path) => wanted.has(path)));
  }
}
