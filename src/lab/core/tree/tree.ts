import { keyOf, sha256 } from '../util/hash.ts';
import { compareText } from '../util/text.ts';
import { LIMITS } from './limits.ts';

export interface TreeFile {
  readonly bytes: Buffer;
  readonly executable: boolean;
  /** SHA-256 of the bytes. */
  readonly hash: string;
}

/** Regular files by relative path, with forward slashes. A tree holds no links and no empty folders. */
export type Tree = ReadonlyMap<string, TreeFile>;

export function treeFile(content: Buffer | string, executable = false): TreeFile {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return { bytes, executable, hash: sha256(bytes) };
}

export const treeOf = (files: Record<string, Buffer | string>): Tree =>
  new Map(Object.entries(files).map(([path, content]) => [path, treeFile(content)]));

export const sortedFiles = (tree: Tree): [string, TreeFile][] =>
  [...tree].sort(([a], [b]) => compareText(a, b));

/** Hashes the sorted paths, modes and bytes. */
export const treeId = (tree: Tree): string =>
  keyOf(sortedFiles(tree).map(([path, file]) => [path, file.executable, file.hash]));

/** The paths that were added, removed or changed, sorted. */
export function changedPaths(before: Tree, after: Tree): string[] {
  const differs = (a?: TreeFile, b?: TreeFile) => a?.hash !== b?.hash || a?.executable !== b?.executable;
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => differs(before.get(path), after.get(path)))
    .sort(compareText);
}

export const filterTree = (tree: Tree, keep: (path: string) => boolean): Tree =>
  new Map([...tree].filter(([path]) => keep(path)));

/** The tree moved into a folder. */
export const under = (folder: string, tree: Tree): Tree =>
  new Map([...tree].map(([path, file]) => [`${folder}/${path}`, file]));

/** The contents of one folder, as a tree of their own. */
export const subtree = (tree: Tree, folder: string): Tree =>
  new Map(
    [...filterTree(tree, (path) => path.startsWith(`${folder}/`))].map(([path, file]) => [
      path.slice(folder.length + 1),
      file,
    ]),
  );

/** Why a path is over the limits, or undefined if it is not. */
export function tooLong(path: string): string | undefined {
  const { pathBytes, nameBytes } = LIMITS;
  if (Buffer.byteLength(path) > pathBytes) return `has a name of over ${pathBytes} bytes`;
  return path.split('/').some((part) => Buffer.byteLength(part) > nameBytes)
    ? `has over ${nameBytes} bytes in one part of its name`
    : undefined;
}

/** Why a path is not allowed in a tree, or undefined if it is allowed. */
export function unsafePath(path: string): string | undefined {
  if (/^(\/|[A-Za-z]:)/.test(path)) return 'is an absolute path';
  // eslint-disable-next-line no-control-regex
  if (/[\\\u0000-\u001f]/.test(path)) return 'has a backslash or a control character in its name';
  const parts = path.toLowerCase().split('/');
  if (parts.some((part) => part === '' || part === '.' || part === '..')) return 'leaves its folder';
  if (parts.includes('.git')) return 'is inside .git';
  if (parts.includes('node_modules')) return 'is inside node_modules';
  return undefined;
}
