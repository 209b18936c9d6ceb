import { posix } from 'node:path';
import { tooLong, unsafePath, type Tree } from '../tree/tree.ts';
import type { SectionHeader } from './header.ts';

/** The paths in the tree that a section reads and writes. They differ only for a rename or a copy. */
export interface SectionPaths {
  from: string;
  to: string;
}

/** What people call the two sides of a comparison. */
const SIDE = /^(?:a|b|old|new|orig|original|modified|before|after|buggy|fixed|patched)\//;

/**
 * Works out what to strip from the names in a patch. Files that the tree has show where the app's top
 * is, as `new/` or `/workspace/app/`; that then places the files that it does not have.
 */
export function placer(tree: Tree, headers: SectionHeader[]): (header: SectionHeader) => SectionPaths {
  const folders = new Set([...tree.keys()].flatMap(foldersOf));
  const startsInTree = (name: string) => folders.has(name.split('/')[0] ?? '');
  const inTree = (name: string) => tails(name).find((tail) => tree.has(tail));

  const roots = new Set<string>();
  for (const { kind, rooted, oldName, newName } of headers) {
    if (rooted || (kind !== 'modify' && kind !== 'delete')) continue;
    for (const name of [oldName, newName].filter(isPlain)) {
      const path = inTree(name);
      if (path && path !== name) roots.add(name.slice(0, -path.length));
    }
  }
  // A repository made around the agent bundle's `app/` puts that before every name.
  const around = ({ kind, oldName }: SectionHeader) =>
    kind === 'modify' &&
    oldName.startsWith('app/') &&
    !tree.has(oldName) &&
    tree.has(oldName.slice('app/'.length));
  if (headers.some(around)) roots.add('app/');
  const shortestFirst = [...roots].sort((a, b) => a.length - b.length);

  function belowRoot(name: string): string | undefined {
    if (tree.has(name)) return name;
    const root = startsInTree(name) ? undefined : shortestFirst.find((each) => name.startsWith(each));
    return root && name.slice(root.length);
  }

  /** With nothing else to go by, a new file belongs where its folder, or else the top of it, exists. */
  function byFolder(name: string): string {
    if (!name.startsWith('/')) return startsInTree(name) ? name : name.replace(SIDE, '');
    const choices = tails(name);
    return choices.find((tail) => folders.has(posix.dirname(tail))) ?? choices.find(startsInTree) ?? name;
  }

  function pathOf({ kind, oldName, newName }: SectionHeader): string {
    if (!isPlain(newName)) return newName;
    const names = [newName, oldName].filter(isPlain);
    const placed = names.flatMap((name) => belowRoot(name) ?? []);
    const known = placed.find((path) => tree.has(path)) ?? placed[0];
    if (known) return known;
    const shared = tails(newName).find((tail) => oldName.endsWith(`/${tail}`) || oldName === tail);
    if (oldName !== newName && shared && !newName.startsWith('/')) return shared;
    return (kind === 'create' ? undefined : inTree(newName)) ?? byFolder(newName);
  }

  return (header) => {
    const exact = (name: string) => (isPlain(name) && belowRoot(name)) || name;
    if (header.rooted) return { from: exact(header.oldName), to: exact(header.newName) };
    const path = pathOf(header);
    return { from: path, to: path };
  };
}

/** Stripping must never hide a `..`, `.git` or `node_modules`. */
const isPlain = (name: string): boolean => !tooLong(name) && !unsafePath(name.replace(/^\//, ''));

/** `a/b/c`, `b/c`, `c` */
const tails = (name: string): string[] => [...name.matchAll(/[^/]+/g)].map((part) => name.slice(part.index));

/** `a` and `a/b` for `a/b/c` */
export const foldersOf = (path: string): string[] =>
  [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
