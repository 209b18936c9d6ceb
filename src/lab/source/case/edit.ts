import {
  changedPaths,
  filterTree,
  InputError,
  readFolder,
  type Folder,
  type Tree,
} from '../../core/index.ts';
import type { Host } from '../host/host.ts';

/** Backup files that editors and `patch` leave beside a file. Most hold the code from before the edit. */
const BACKUP_FILE = /\.(?:orig|rej|bak|sw[n-p])$|~$|(?:^|\/)(?:\.#[^/]+|#[^/]+#)$/;

/** The file in a scratch tree that lists the host's files from which the tree began. */
export const SCRATCH_BASE = '.bugwalk-base.json';

export interface TreeEdit {
  /** The base with the changes inside `source`. */
  tree: Tree;
  changed: string[];
  /** Changes to tests and outside `source`, and editors' backups. */
  ignored: string[];
  /** Links and other things that no tree may hold. */
  refused: string[];
}

/** The changes in a folder that began as `base`, whether or not they were committed there. */
export async function editIn(folder: string, base: Tree, host: Host): Promise<TreeEdit> {
  return compareWithBase(await readEdited(folder, base), base, host);
}

export async function readEdited(folder: string, base: Tree): Promise<Folder> {
  const now = await readFolder(folder, { known: base.keys(), skip: (path) => path === SCRATCH_BASE });
  if (![...base.keys()].some((path) => now.tree.has(path)))
    throw new InputError(`${folder} holds none of the app's files.`);
  return now;
}

export function compareWithBase({ tree, leftOut }: Folder, base: Tree, { scope }: Host): TreeEdit {
  const all = changedPaths(base, tree);
  const inSource = (path: string) => scope.isSource(path) && (base.has(path) || !BACKUP_FILE.test(path));
  const hidesSource = (path: string) =>
    inSource(path) || all.some((gone) => gone.startsWith(`${path}/`) && inSource(gone));
  return {
    tree: new Map([...filterTree(base, (path) => !inSource(path)), ...filterTree(tree, inSource)]),
    changed: all.filter(inSource),
    ignored: all.filter((path) => !inSource(path)),
    refused: leftOut.filter(({ path }) => hidesSource(path)).map(({ path, why }) => `${path} ${why}`),
  };
}
