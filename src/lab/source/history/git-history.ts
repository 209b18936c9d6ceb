// Reads a clone's history. It never fetches, and never runs a program named in the clone's own config.
import { execFile } from 'node:child_process';
import { realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import {
  codeOf,
  InputError,
  isFolder,
  MachineError,
  NO_GIT,
  Stopped,
  type GitResult,
} from '../../core/index.ts';

export interface Commit {
  id: string;
  message: string;
  /** `before` and `after` are blob ids. Only a `modified` file has both. */
  changes: { path: string; before: string; after: string; modified: boolean }[];
}

const SETTINGS = [
  'protocol.allow=never',
  'core.fsmonitor=false',
  'log.showSignature=false',
  'log.follow=false',
];

export class GitHistory {
  private constructor(
    readonly dir: string,
    private readonly signal?: AbortSignal,
  ) {}

  static async open(folder: string, signal?: AbortSignal): Promise<GitHistory> {
    if (!(await isFolder(folder)))
      throw new InputError(
        `${folder} is not a folder. Harvest reads a local clone: run \`git clone\` first.`,
      );
    const history = new GitHistory(await realpath(folder), signal);
    const { ok, stderr } = await history.git(['rev-parse', '--verify', 'HEAD^{commit}']);
    if (ok) return history;
    throw new InputError(
      `${folder} has no history that git can read (${stderr.trim().split('\n')[0]}). Give a clone with commits.`,
    );
  }

  private git(args: string[], input?: string): Promise<GitResult> {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'));
    const env = {
      ...Object.fromEntries(inherited),
      LC_ALL: 'C',
      GIT_NO_LAZY_FETCH: '1',
      GIT_ALLOW_PROTOCOL: '',
    };
    const options = {
      cwd: this.dir,
      env,
      encoding: 'buffer',
      maxBuffer: Infinity,
      signal: this.signal,
    } as const;
    const all = [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
    return new Promise((resolve, reject) => {
      const child = execFile('git', all, options, (error, stdout, stderr) => {
        if (!error || typeof error.code === 'number') resolve({ ok: !error, stdout, stderr: String(stderr) });
        else if (this.signal?.aborted) reject(new Stopped('cancelled'));
        else reject(codeOf(error) === 'ENOENT' ? new MachineError(NO_GIT) : error);
      });
      child.stdin?.on('error', () => undefined).end(input);
    });
  }

  private async text(...args: string[]): Promise<string> {
    return String((await this.git(args)).stdout).trim();
  }

  /** Returns the repository's address without credentials, or else its folder's name. This is recorded in cases. */
  async name(): Promise<string> {
    const url = await this.text('config', '--get', 'remote.origin.url');
    const [, host, path] =
      /^(?:https?|ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/([^?#]+)/.exec(url) ??
      /^[\w.-]+@([\w.-]+):(.+)$/.exec(url) ??
      [];
    return (host ? `${host}/${path}` : basename(this.dir.replace(/[\\/]\.git$/, ''))).replace(
      /(\.git)?\/*$/,
      '',
    );
  }

  async isShallow(): Promise<boolean> {
    return (await this.text('rev-parse', '--is-shallow-repository')) === 'true';
  }

  /** Oldest first, without merges. */
  async commits(): Promise<Commit[]> {
    const flags = [
      '--reverse',
      '--no-merges',
      '--raw',
      '--no-abbrev',
      '--no-renames',
      '--no-relative',
      '--no-color',
    ];
    const log = await this.git(['log', ...flags, '--encoding=UTF-8', '-z', '--format=%H%n%B', 'HEAD', '--']);
    if (!log.ok)
      throw new InputError(`git cannot read the history (${log.stderr.trim()}). Make a full clone.`);
    // No message or path holds a NUL. A field is a commit with its message, a change, or that change's path.
    const fields = String(log.stdout).split('\0');
    const commits: Commit[] = [];
    for (let at = 0; at < fields.length; at++) {
      const field = (fields[at] ?? '').trimStart();
      const [, mode, before = '', after = '', status] = /^:\d+ (\d+) (\w+) (\w+) (\w)/.exec(field) ?? [];
      const modified = status === 'M' && !!mode?.startsWith('100');
      if (status) commits.at(-1)?.changes.push({ path: fields[++at] ?? '', before, after, modified });
      else if (field) {
        const [id = '', ...message] = field.split('\n');
        commits.push({ id, message: message.join('\n').trim(), changes: [] });
      }
    }
    return commits;
  }

  /** The newest commit that added this text to the file, or removed it. */
  async commitThatWrote(path: string, text: string): Promise<Omit<Commit, 'changes'> | undefined> {
    const flags = [
      '-1',
      '--no-merges',
      '--no-textconv',
      '--no-ext-diff',
      '--encoding=UTF-8',
      '--format=%H%n%B',
    ];
    const found = await this.text('log', ...flags, `-S${text}`, 'HEAD', '--', `:(literal)${path}`);
    const [id, ...message] = found.split('\n');
    return id ? { id, message: message.join('\n') } : undefined;
  }

  /** Reads blobs, each named by its id or as `commit:path`. A blob that the clone lacks gives undefined. */
  async read(names: string[]): Promise<(Buffer | undefined)[]> {
    const { stdout } = await this.git(['cat-file', '--batch'], names.map((name) => `${name}\n`).join(''));
    let at = 0;
    return names.map(() => {
      const end = stdout.indexOf('\n', at);
      const [, type, size] =
        /^\w+ (\w+) (\d+)$/.exec(end < 0 ? '' : stdout.toString('latin1', at, end)) ?? [];
      at = end < 0 ? stdout.length : end + 1 + (size ? Number(size) + 1 : 0);
      return type === 'blob' ? stdout.subarray(end + 1, at - 1) : undefined;
    });
  }
}
