import { posix } from 'node:path';
import { tooLong, unsafePath, type Tree } from '../tree/tree.ts';
import type { SectionHeader } from './header.ts';

/** The paths in the tree that a section reads and writes. They differ only for a rename or a copy. */
export interface SectionPaths {
  from: string;
  to: string;
}

/** What people call the two sides of a comparison. */
const SIDE_PREFIX = /^(?:a|b|old|new|orig|original|modified|before|after|buggy|fixed|patched)\//;

/**
 * Returns a function that maps the names in a patch to paths in the tree. Files that exist in the tree show which
 * prefix to strip, such as `new/` or `/workspace/app/`. That prefix is then stripped from new files too.
 */
export function pathResolver(tree: Tree, headers: SectionHeader[]): (header: SectionHeader) => SectionPaths {
  const folders = new Set([...tree.keys()].flatMap(parentFolders));
  const startsInTree = (name: string) => folders.has(name.split('/')[0] ?? '');
  const inTree = (name: string) => suffixes(name).find((suffix) => tree.has(suffix));

  const roots = new Set<string>();
  for (const { kind, rooted, oldName, newName } of headers) {
    if (rooted || (kind !== 'modify' && kind !== 'delete')) continue;
    for (const name of [oldName, newName].filter(isSafeName)) {
      const path = inTree(name);
      if (path && path !== name) roots.add(name.slice(0, -path.length));
    }
  }
  // A repository made around the agent bundle's `app/` folder puts `app/` before every name.
  const hasAppPrefix = ({ kind, oldName }: SectionHeader) =>
    kind === 'modify' &&
    oldName.startsWith('app/') &&
    !tree.has(oldName) &&
    tree.has(oldName.slice('app/'.length));
  if (headers.some(hasAppPrefix)) roots.add('app/');
  const shortestFirst = [...roots].sort((a, b) => a.length - b.length);

  function belowRoot(name: string): string | undefined {
    if (tree.has(name)) return name;
    const root = startsInTree(name) ? undefined : shortestFirst.find((each) => name.startsWith(each));
    return root && name.slice(root.length);
  }

  /** With no other evidence, a new file goes where its folder, or else its top folder, already exists. */
  function byFolder(name: string): string {
    if (!name.startsWith('/')) return startsInTree(name) ? name : name.replace(SIDE_PREFIX, '');
    const choices = suffixes(name);
    return choices.find((suffix) => folders.has(posix.dirname(suffix))) ?? choices.find(startsInTree) ?? name;
  }

  function resolvePath({ kind, oldName, newName }: SectionHeader): string {
    if (!isSafeName(newName)) return newName;
    const names = [newName, oldName].filter(isSafeName);
    const placed = names.flatMap((name) => belowRoot(name) ?? []);
    const known = placed.find((path) => tree.has(path)) ?? placed[0];
    if (known) return known;
    const shared = suffixes(newName).find((suffix) => oldName.endsWith(`/${suffix}`) || oldName === suffix);
    if (oldName !== newName && shared && !newName.startsWith('/')) return shared;
    return (kind === 'create' ? undefined : inTree(newName)) ?? byFolder(newName);
  }

  return (header) => {
    const exact = (name: string) => (isSafeName(name) && belowRoot(name)) || name;
    if (header.rooted) return { from: exact(header.oldName), to: exact(header.newName) };
    const path = resolvePath(header);
    return { from: path, to: path };
  };
}

/** Stripping must never hide a `..`, `.git` or `node_modules`. */
const isSafeName = (name: string): boolean => !tooLong(name) && !unsafePath(name.replace(/^\//, ''));

/** `a/b/c`, `b/c`, `c` */
const suffixes = (name: string): string[] =>
  [...name.matchAll(/[^/]+/g)].map((part) => name.slice(part.index));

/** `a` and `a/b` for `a/b/c` */
export const parentFolders = (path: string): string[] =>
  [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
