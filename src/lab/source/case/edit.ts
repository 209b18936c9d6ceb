import {
  changedPaths,
  filterTree,
  InputError,
  readFolder,
  type Folder,
  type Tree,
} from '../../core/index.ts';
import type { Host } from '../host/host.ts';

/** Editors and `patch` leave these beside a file, and most hold its code from before the edit. */
const DROPPING = /\.(?:orig|rej|bak|sw[n-p])$|~$|(?:^|\/)(?:\.#[^/]+|#[^/]+#)$/;

/** In a scratch tree: the list of the host's files that it began from. */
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

/** What was changed in a folder that began as `base`. Whether it was committed there makes no difference. */
export async function editIn(folder: string, base: Tree, host: Host): Promise<TreeEdit> {
  return editOf(await readEdited(folder, base), base, host);
}

export async function readEdited(folder: string, base: Tree): Promise<Folder> {
  const now = await readFolder(folder, { known: base.keys(), skip: (path) => path === SCRATCH_BASE });
  if (![...base.keys()].some((path) => now.tree.has(path)))
    throw new InputError(`${folder} holds none of the app's files.`);
  return now;
}

export function editOf({ tree, leftOut }: Folder, base: Tree, { scope }: Host): TreeEdit {
  const all = changedPaths(base, tree);
  const inSource = (path: string) => scope.isSource(path) && (base.has(path) || !DROPPING.test(path));
  const hidesSource = (path: string) =>
    inSource(path) || all.some((gone) => gone.startsWith(`${path}/`) && inSource(gone));
  return {
    tree: new Map([...filterTree(base, (path) => !inSource(path)), ...filterTree(tree, inSource)]),
    changed: all.filter(inSource),
    ignored: all.filter((path) => !inSource(path)),
    refused: leftOut.filter(({ path }) => hidesSource(path)).map(({ path, why }) => `${path} ${why}`),
  };
}
