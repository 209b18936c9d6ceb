// Reads a fix out of the folder in which it was made. What lies outside the source is only listed, and cannot fail the fix.
import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import {
  ALWAYS_SKIPPED_NAMES,
  ignoredIn,
  InputError,
  LIMITS,
  neededByFix,
  parentFolders,
  readFolder,
  readLimited,
  treeFile,
  type Tree,
  type TreeFile,
} from '../../core/index.ts';
import { compareWithBase, sourceGlobs, type Host, type TreeEdit } from '../../source/index.ts';

/** Stands for a file whose contents do not matter. */
const UNREAD: TreeFile = { ...treeFile(''), hash: 'unread' };

/** Returns what was changed in a folder that began as `buggy`, committed or not. Throws if the source cannot be read. */
export async function readFixFolder(folder: string, buggy: Tree, host: Host): Promise<TreeEdit> {
  const { scope } = host;
  const paths = await listFiles(folder, buggy, host);
  if (!paths.some((path) => buggy.has(path)))
    throw new InputError(`${folder} holds none of the app's files.`);

  const others = new Map<string, TreeFile>();
  const rules = new Map<string, TreeFile>();
  for (const path of paths) {
    const isRules = posix.basename(path) === '.gitignore';
    const was = scope.isSource(path) ? undefined : buggy.get(path);
    if (!isRules && !was) continue;
    const limit = Math.max(LIMITS.yamlBytes, was?.bytes.length ?? 0);
    const bytes = await readLimited(join(folder, path), limit).catch(() => undefined);
    if (isRules && bytes) rules.set(path, treeFile(bytes));
    if (was) others.set(path, bytes?.equals(was.bytes) ? was : UNREAD);
  }
  const ignoredBy = [ignoredIn(buggy), ignoredIn(rules)];
  const isIgnored = (path: string) => !buggy.has(path) && ignoredBy.some((covers) => covers(path));
  // A link in the place of a folder of the source is read, so that it is refused.
  const sourceFolders = new Set(
    [...buggy.keys()].filter((path) => scope.isSource(path)).flatMap(parentFolders),
  );
  const wanted = new Set<string>();
  const optional: string[] = [];
  for (const path of paths) {
    const inSource = scope.isSource(path);
    if (sourceFolders.has(path) || (inSource && !isIgnored(path))) wanted.add(path);
    else if (inSource) optional.push(path);
    else if (!buggy.has(path) && !isIgnored(path)) others.set(path, UNREAD);
  }

  for (;;) {
    const ancestors = new Set([...wanted].flatMap(parentFolders));
    const skip = (path: string) => !wanted.has(path) && !ancestors.has(path);
    const { tree, leftOut } = await readFolder(folder, { known: wanted, skip });
    const edit = compareWithBase({ tree: new Map([...others, ...tree]), leftOut }, buggy, host);
    const unread = optional.filter((path) => !wanted.has(path));
    const more = neededByFix(buggy, edit.tree, unread);
    if (!more.length) return edit;
    for (const path of more) wanted.add(path);
  }
}

/** Lists every entry that is not a folder. In folders with no source and no file of the app, it stops at a host's limit on files. */
async function listFiles(root: string, buggy: Tree, { file }: Host): Promise<string[]> {
  const bases = sourceGlobs(file).map(({ base }) => base);
  const isBelow = (path: string, folder: string) => !folder || `${path}/`.startsWith(`${folder}/`);
  const known = new Set([...buggy.keys()].flatMap(parentFolders));
  const isIgnored = ignoredIn(buggy);
  const paths: string[] = [];
  const queue = [''];
  for (const folder of queue) {
    const matters = known.has(folder) || bases.some((base) => isBelow(folder, base) || isBelow(base, folder));
    if (!matters && (paths.length + queue.length > LIMITS.files || isIgnored(`${folder}/`))) continue;
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch((error: unknown) => {
      if (!folder || known.has(folder)) throw error;
      return [];
    });
    if (folder && entries.some(({ name }) => name === 'pyvenv.cfg')) continue;
    for (const entry of entries.filter(({ name }) => !ALWAYS_SKIPPED_NAMES.has(name)))
      (entry.isDirectory() ? queue : paths).push(posix.join(folder, entry.name));
  }
  return paths;
}
