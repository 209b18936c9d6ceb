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
const COMMAND_BYTES = 100_000;
const OUTPUT_CHARACTERS = 12_000;
const MOST_LOSSES = 3;

/** One neutral commit, so that `git diff` shows the agent its own edit. */
const SET_UP = `cd app && git init -q . && printf 'node_modules\\n.venv\\n' >.git/info/exclude &&
git add -A && git -c user.name=app -c user.email=app@example.invalid commit -qm app`;

const READ_ONLY =
  '[This stage only reads, so your change to the app was taken back. Keep scratch files in /tmp.]';

const REOPENED =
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
  private open: { copy: Copy; watch: FileWatch } | undefined;
  private readonly base: Tree;
  /** The files as last read, which a new container starts from. */
  private files: Folder;
  /** New files that the app's .gitignore covers, and that its edit needs. */
  private readonly needed = new Set<string>();
  private losses = 0;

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

  /** `onWork` sees the files after each command, and may add a line to its output. */
  bash(onWork?: (work: AgentWork) => Promise<string | void>): Tool {
    const about = `Runs a command in /workspace/app, for up to ${this.commandMs / 1000} s. Each starts in a new shell, and nothing that it starts outlives it.`;
    return tool('bash', about, { command: z.string() }, async ({ command }) => {
      if (command.includes('\0') || Buffer.byteLength(shellWord(command)) > COMMAND_BYTES)
        return { text: `Nothing was run: a command may hold no NUL, and ${COMMAND_BYTES} bytes at most.` };
      await this.opened();
      try {
        const text = await this.run(command);
        const work = await this.read().catch((error: unknown) => {
          if (!(error instanceof WorkUnreadable)) throw error;
        });
        const line = work && (await onWork?.(work));
        return { text: line ? `${text}\n${line}` : text };
      } catch (error) {
        if (!(error instanceof MachineError)) throw error;
        if (++this.losses > MOST_LOSSES)
          throw error instanceof MachineFailure ? error : new ContainerBroken(error.message);
        await this.close();
        await this.opened();
        return { text: REOPENED };
      }
    });
  }

  /** A shell whose changes to the app's source and tests do not last. */
  readOnlyBash(): Tool {
    const kept = this.app;
    return this.bash(async () => {
      if (!changedPaths(kept, this.app).length) return undefined;
      await this.become(kept);
      return READ_ONLY;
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

  /** For a command-line agent, which brings its own shell. */
  async room(): Promise<{ sandbox: Sandbox; options: SpawnOptions }> {
    const { copy } = await this.opened();
    return { sandbox: copy.sandbox, options: { ...this.optionsIn(copy), cwd: 'app' } };
  }

  /** Throws `Unreadable`. `mayAdd` says which of the app's new files are wanted. */
  async read(signal = this.bench.job.signal, mayAdd?: (path: string) => boolean): Promise<AgentWork> {
    const { host } = this.bench;
    const isIgnored = ignoredIn(this.contents.source.tree);
    for (;;) {
      const unread: string[] = [];
      const isWanted = (path: string) => {
        if (this.needed.has(path) || !isIgnored(path)) return mayAdd?.(path) ?? true;
        if (host.scope.isSource(path)) unread.push(path);
        return false;
      };
      const counts = (path: string) => !path.startsWith('app/') || isWanted(path.slice('app/'.length));
      this.files = await (await this.opened()).watch.read(counts, signal);
      const app = {
        tree: subtree(this.files.tree, 'app'),
        leftOut: this.files.leftOut.map(({ path, why }) => ({ path: path.replace(/^app\//, ''), why })),
      };
      const edit = compareWithBase(app, this.contents.source.tree, host);
      const more = neededByFix(this.contents.source.tree, edit.tree, unread);
      if (!more.length) return { edit, caseFiles: subtree(this.files.tree, 'case') };
      for (const path of more) this.needed.add(path);
    }
  }

  /** Takes back the agent's edits of these paths in the app. */
  async undo(paths: string[]): Promise<void> {
    const undone = new Set(paths.map((path) => `app/${path}`));
    await this.place((await this.opened()).copy, [...undone], this.base);
  }

  /** Makes the app's files those of this tree. */
  async become(app: Tree): Promise<void> {
    const paths = changedPaths(subtree(this.files.tree, 'app'), app).map((path) => `app/${path}`);
    await this.place((await this.opened()).copy, paths, under('app', app));
    await this.read();
  }

  async close(): Promise<void> {
    const { open } = this;
    this.open = undefined;
    // A lost container throws as it closes, but nothing in it was evidence.
    await open?.copy.close().catch((error: unknown) => {
      if (!(error instanceof MachineError)) throw error;
    });
  }

  private get commandMs(): number {
    const { bench } = this;
    return bench.host.file.build
      ? 5 * COMMAND_MS
      : Math.max(COMMAND_MS, Math.ceil(limitMs(bench, 'suite') / 1000) * 1000);
  }

  private optionsIn({ env, sandbox }: Copy, dir = ''): SpawnOptions {
    const browsers = {
      PLAYWRIGHT_BROWSERS_PATH: `${sandbox.root}/home/browsers`,
      PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS: '1',
    };
    return commandOptions(this.bench, { ...env, ...browsers }, dir);
  }

  private async run(command: string): Promise<string> {
    const { copy } = await this.opened();
    const options = this.optionsIn(copy);
    const inBash = `"$(command -v bash || echo sh)" -c ${shellWord(command)} 2>&1`;
    // If the agent has removed its folder, it still needs a shell.
    const { code, output } = await runCommand(copy.sandbox, `cd app\n${inBash}`, {
      ...options,
      cwd: '',
      limitMs: this.commandMs,
      signal: this.bench.job.signal,
    });
    const printed = clip(stripVTControlCharacters(output.toString()).replaceAll('\0', ''), OUTPUT_CHARACTERS);
    const end = code === TIMED_OUT ? `stopped after ${this.commandMs / 1000} s` : `exit ${code}`;
    return `${printed.trimEnd()}\n[${end}]`.trimStart();
  }

  private async opened(): Promise<{ copy: Copy; watch: FileWatch }> {
    if (this.open) return this.open;
    const { signal } = this.bench.job;
    const copy = await openCopy(this.bench, { ...this.contents.source, id: this.id });
    try {
      const limits = { limitMs: COMMAND_MS, signal };
      await copy.sandbox.put(this.contents.documents ?? []);
      await runCommand(
        copy.sandbox,
        this.contents.documents ? SET_UP : `mkdir -p case/checks && ${SET_UP}`,
        limits,
      );
      // So that the app's browser tests run here as they do in the suite.
      const link = `node -e ${shellWord(String(runnerFile('link-browser.cjs')))} link ${QUIET_FLAGS.join(' ')}`;
      await runCommand(copy.sandbox, link, { ...this.optionsIn(copy, this.bench.host.file.dir), ...limits });
      const watch = await FileWatch.start(copy.sandbox, this.base, signal);
      await this.place(copy, changedPaths(this.base, this.files.tree), this.files.tree);
      return (this.open = { copy, watch });
    } catch (error) {
      await copy.close();
      throw error;
    }
  }

  /** Makes these paths what they are in the tree. */
  private async place({ sandbox }: Copy, paths: string[], tree: Tree): Promise<void> {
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
