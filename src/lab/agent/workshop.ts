import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { MachineError } from '../base/errors.ts';
import { shellWord } from '../base/files.ts';
import { editOf, type Edit } from '../case/capture.ts';
import { limitMs, type Bench } from '../copy/bench.ts';
import { commandOptions } from '../copy/commands.ts';
import { openCopy, type Copy } from '../copy/copy.ts';
import type { Source } from '../copy/layers.ts';
import { run, TIMED_OUT } from '../sandbox/run.ts';
import { ignoredIn, type Folder } from '../tree/folder.ts';
import { changedPaths, filterTree, subtree, treeFile, under, type Tree } from '../tree/tree.ts';
import { FileWatch, Unreadable } from './files.ts';
import { tool, type Tool } from './tool.ts';
import { clip } from './window.ts';

const COMMAND_MS = 120_000;
const COMMAND_BYTES = 100_000;
const OUTPUT_CHARACTERS = 12_000;
const MOST_LOSSES = 3;

/** One neutral commit, so that `git diff` shows the agent its own edit. */
const SET_UP = `mkdir -p case/checks && cd app && git init -q . && printf 'node_modules\\n.venv\\n' >.git/info/exclude &&
git add -A && git -c user.name=app -c user.email=app@example.invalid commit -qm app`;

const REOPENED =
  'That command ended the container: it killed a process that you did not start (as `pkill node` does), or used up ' +
  'its memory. You are in a new one, with the source and the case as they were before the command.';

/** What an agent has written. */
export interface Work {
  edit: Edit;
  caseFiles: Tree;
}

/** An agent's container: a copy of one tree in `app`, and an empty `case`. */
export class Workshop {
  private open: { copy: Copy; watch: FileWatch } | undefined;
  private readonly base: Tree;
  /** The files as last read, which a new container starts from. */
  private files: Folder;
  private losses = 0;

  constructor(
    private readonly bench: Bench,
    private readonly id: string,
    private readonly source: Source,
  ) {
    if (bench.backend.environment.sandbox !== 'docker')
      throw new Error('An agent may run only in a container.');
    this.base = under('app', source.tree);
    this.files = { tree: this.base, leftOut: [] };
  }

  /** `onWork` sees the files after each command. */
  bash(onWork?: (work: Work) => Promise<void>): Tool {
    const about = `Runs a command in /workspace/app, for up to ${this.commandMs / 1000} s. Each starts in a new shell, and nothing that it starts outlives it.`;
    return tool('bash', about, { command: z.string() }, async ({ command }) => {
      if (command.includes('\0') || Buffer.byteLength(shellWord(command)) > COMMAND_BYTES)
        return { text: `Nothing was run: a command may hold no NUL, and ${COMMAND_BYTES} bytes at most.` };
      await this.opened();
      try {
        const text = await this.run(command);
        const work = await this.read().catch((error: unknown) => {
          if (!(error instanceof Unreadable)) throw error;
        });
        if (work) await onWork?.(work);
        return { text };
      } catch (error) {
        if (!(error instanceof MachineError) || ++this.losses > MOST_LOSSES) throw error;
        await this.close();
        await this.opened();
        return { text: REOPENED };
      }
    });
  }

  /** Throws `Unreadable`. */
  async read(): Promise<Work> {
    const { host, job } = this.bench;
    const isIgnored = ignoredIn(this.source.tree);
    const counts = (path: string) => !path.startsWith('app/') || !isIgnored(path.slice('app/'.length));
    this.files = await (await this.opened()).watch.read(counts, job.signal);
    const app = {
      tree: subtree(this.files.tree, 'app'),
      leftOut: this.files.leftOut.map(({ path, why }) => ({ path: path.replace(/^app\//, ''), why })),
    };
    return { edit: editOf(app, this.source.tree, host), caseFiles: subtree(this.files.tree, 'case') };
  }

  /** Takes back the agent's edits of these paths in the app. */
  async undo(paths: string[]): Promise<void> {
    const undone = new Set(paths.map((path) => `app/${path}`));
    await this.place((await this.opened()).copy, [...undone], this.base);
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

  private async run(command: string): Promise<string> {
    const { copy } = await this.opened();
    const options = commandOptions(this.bench, copy.env, '');
    const inBash = `"$(command -v bash || echo sh)" -c ${shellWord(command)} 2>&1`;
    // If the agent has removed its folder, it still needs a shell.
    const { code, output } = await run(copy.sandbox, `cd app\n${inBash}`, {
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
    const copy = await openCopy(this.bench, { ...this.source, id: this.id });
    try {
      await run(copy.sandbox, SET_UP, { limitMs: COMMAND_MS, signal });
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
    await run(sandbox, 'xargs -0 rm -rf <gone; rm gone', {
      limitMs: COMMAND_MS,
      signal: this.bench.job.signal,
    });
    const wanted = new Set(paths);
    await sandbox.put(filterTree(tree, (path) => wanted.has(path)));
  }
}
