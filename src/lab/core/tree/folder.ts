import { existsSync } from 'node:fs';
import { lstat, mkdir, readdir, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { decodeText } from '../util/decode.ts';
import { codeOf, InputError } from '../util/errors.ts';
import { clipped } from '../util/text.ts';
import { timeLimit } from '../util/time-limit.ts';
import { inMiB, LIMITS } from './limits.ts';
import { treeFile, unsafePath, type Tree, type TreeFile } from './tree.ts';

export const ALWAYS_SKIPPED_NAMES = new Set([
  '.git',
  'node_modules',
  '.venv',
  '__pycache__',
  '.pytest_cache',
  '.DS_Store',
]);

export interface Folder {
  tree: Tree;
  /** Paths that were left out although nothing ignores them, each with the reason. */
  leftOut: { path: string; why: string }[];
}

export interface ReadOptions {
  /** Leaves out a file or a whole folder. */
  skip?: (path: string) => boolean;
  /** Paths to read even if a .gitignore covers them. */
  known?: Iterable<string>;
}

/** Reads a folder without what its .gitignore files cover, whether or not it is a repository. Nothing is written. */
export async function readFolder(dir: string, { skip, known = [] }: ReadOptions = {}): Promise<Folder> {
  const root = await realpath(dir);
  const knownPaths = withParents([...known]);
  const tree = new Map<string, TreeFile>();
  const leftOut: Folder['leftOut'] = [];
  let total = 0;
  const inTime = timeLimit(
    LIMITS.globSeconds,
    `The .gitignore files in ${dir} take too long to match. Look for a pattern with many stars.`,
  );

  async function add(path: string): Promise<void> {
    const full = join(root, path);
    const why = unsafePath(path) ?? (await whyNotAFile(root, full));
    if (why) return void leftOut.push({ path, why });
    const { size, mode } = await stat(full);
    total += size;
    if (size > LIMITS.fileBytes) throw tooLarge(dir, `${path} is over ${inMiB(LIMITS.fileBytes)}`);
    if (total > LIMITS.treeBytes) throw tooLarge(dir, `it holds over ${inMiB(LIMITS.treeBytes)}`);
    if (tree.size >= LIMITS.files) throw tooLarge(dir, `it holds over ${LIMITS.files} files`);
    tree.set(path, treeFile(await readFile(full), (mode & 0o100) !== 0));
  }

  async function walk(prefix: string, inherited: IgnoreRules[], ignoredAbove: boolean): Promise<void> {
    const entries = await readdir(join(root, prefix), { withFileTypes: true });
    const own = await readGitignore(join(root, prefix));
    const rules = own ? [...inherited, inTime(() => parseGitignore(prefix, own))] : inherited;
    const names = entries.map((entry) => prefix + entry.name + (entry.isDirectory() ? '/' : ''));
    const covered = rules.length ? inTime(() => names.map((name) => isIgnored(rules, name))) : [];
    for (const [index, entry] of entries.entries()) {
      const path = prefix + entry.name;
      if (ALWAYS_SKIPPED_NAMES.has(entry.name) || skip?.(path)) continue;
      const ignored = ignoredAbove || !!covered[index];
      if (ignored && !knownPaths.has(path)) continue;
      if (!entry.isDirectory()) await add(path);
      else if (!existsSync(join(root, path, 'pyvenv.cfg'))) await walk(`${path}/`, rules, ignored);
    }
  }

  await walk('', [], false);
  return { tree, leftOut };
}

export async function writeFolder(dir: string, tree: Tree): Promise<void> {
  await mkdir(dir, { recursive: true });
  for (const [path, file] of tree) {
    try {
      await mkdir(dirname(join(dir, path)), { recursive: true });
      await writeFile(join(dir, path), file.bytes, { mode: file.executable ? 0o755 : 0o644 });
    } catch (error) {
      if (codeOf(error) !== 'ENAMETOOLONG') throw error;
      throw new InputError(`The path ${clipped(path, 200)} is too long to be written in ${dir}.`);
    }
  }
}

/** Reads an untrusted file. A file over the limit is refused without being read. */
export async function readLimited(path: string, limit: number): Promise<Buffer> {
  const info = await stat(path).catch(() => undefined);
  if (!info?.isFile()) throw new InputError(`${path} ${info ? 'is not a file' : 'does not exist'}.`);
  if (info.size > limit) {
    throw new InputError(
      `${path} is ${inMiB(info.size)}; the limit for ${basename(path)} is ${inMiB(limit)}.`,
    );
  }
  return readFile(path);
}

interface IgnoreRules {
  prefix: string;
  patterns: Ignore;
}

/** Uses `readLimited`, because reading a pipe or a device would never end. */
const readGitignore = (dir: string): Promise<Buffer | undefined> =>
  readLimited(join(dir, '.gitignore'), LIMITS.fileBytes).catch(() => undefined);

const parseGitignore = (prefix: string, bytes: Buffer): IgnoreRules => ({
  prefix,
  patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(decodeText(bytes)),
});

/** Tells whether the tree's own .gitignore files cover a path. */
export function ignoredIn(tree: Tree): (path: string) => boolean {
  const rules = [...tree]
    .filter(([path]) => basename(path) === '.gitignore')
    .map(([path, { bytes }]) => parseGitignore(path.slice(0, -'.gitignore'.length), bytes))
    .sort((a, b) => a.prefix.length - b.prefix.length);
  return (path) =>
    isIgnored(
      rules.filter(({ prefix }) => path.startsWith(prefix)),
      path,
    );
}

function isIgnored(rules: IgnoreRules[], path: string): boolean {
  return rules.reduce((ignored, { prefix, patterns }) => {
    const result = patterns.test(path.slice(prefix.length));
    return result.ignored || (ignored && !result.unignored);
  }, false);
}

/** A link counts as a file when it leads to one inside the folder. */
async function whyNotAFile(root: string, full: string): Promise<string | undefined> {
  const info = await lstat(full);
  if (info.isFile()) return undefined;
  if (!info.isSymbolicLink()) return 'is not a regular file';
  const target = await realpath(full).catch(() => '');
  return target.startsWith(root + sep) && (await stat(target)).isFile()
    ? undefined
    : 'is a link to a folder, or to something outside';
}

const withParents = (paths: string[]): Set<string> =>
  new Set(
    paths.flatMap((path) => path.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/'))),
  );

const tooLarge = (dir: string, why: string) =>
  new InputError(`${dir} is too large: ${why}. List what the app does not need in a .gitignore.`);
