import { posix } from 'node:path';
import { decodeText, type Tree } from '../../core/index.ts';
import { scopeOf } from '../host/scope.ts';

/** Larger files are bundles or data, and say nothing about how the app runs. */
const MAX_BYTES = 1024 * 1024;
const scope = scopeOf({ source: ['.'] });

export const CODE_FILE = /\.([cm]?[jt]sx?|vue|svelte|astro|py)$/;
export const OUTPUT_FOLDER = /(^|\/)(dist|build|out|coverage|\.next|\.nuxt|\.output|\.svelte-kit)(\/|$)/;
/** Folders in a repository that are not part of the app's own code. */
export const NON_APP_FOLDER =
  /(^|\/)(\.[^/]+|docs?|examples?|samples?|demos?|fixtures?|bench(marks?)?|scripts|tools|vendor|venv|docker|deploy|migrations|alembic)\//;

export const isTest = (path: string): boolean => scope.isTest(path);

/** A path inside a folder of the tree, whose top is `.`. */
export const joinPath = (dir: string, ...parts: string[]): string =>
  posix.join(dir, ...parts).replace(/\/$/, '');

export const relative = (from: string, to: string): string => posix.relative(`/${from}`, `/${to}`) || '.';

/** Caches a function of a tree. Trees never change. */
export function cachedPerTree<T>(compute: (tree: Tree) => T): (tree: Tree) => T {
  const known = new WeakMap<Tree, T>();
  return (tree) => {
    if (!known.has(tree)) known.set(tree, compute(tree));
    return known.get(tree) as T;
  };
}

const sortedPaths = cachedPerTree((tree) => [...tree.keys()].sort().sort((a, b) => depthOf(a) - depthOf(b)));

/** A file's text; empty if there is no such file. */
export function fileText(tree: Tree, path: string): string {
  const bytes = tree.get(path)?.bytes;
  return bytes ? decodeText(bytes.subarray(0, MAX_BYTES)) : '';
}

/** The paths below a folder, relative to it, nearest first. */
export function pathsIn(tree: Tree, dir: string): string[] {
  const prefix = dir === '.' ? '' : `${dir}/`;
  return sortedPaths(tree)
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
}

export const depthOf = (path: string): number => path.split('/').length;

export const exists = (tree: Tree, path: string): boolean =>
  tree.has(path) || [...tree.keys()].some((each) => each.startsWith(`${path}/`));

/** The text of all files below a folder whose relative paths match. */
export const textMatching = (tree: Tree, dir: string, name: RegExp): string =>
  pathsIn(tree, dir)
    .filter((path) => name.test(path))
    .map((path) => fileText(tree, joinPath(dir, path)))
    .join('\n');

/** The app's own code below a folder, relative to it. */
export const appCodePaths = (tree: Tree, dir: string): string[] =>
  pathsIn(tree, dir).filter(
    (path) =>
      CODE_FILE.test(path) &&
      !NON_APP_FOLDER.test(path) &&
      !/^(dist|build|out)\//.test(path) &&
      !isTest(path),
  );

export const testPaths = (tree: Tree, dir: string): string[] =>
  pathsIn(tree, dir).filter((path) => CODE_FILE.test(path) && isTest(path) && !/\.config\.|^\./.test(path));

export const textOfAll = (tree: Tree, dir: string, paths: string[]): string =>
  paths.map((path) => fileText(tree, joinPath(dir, path))).join('\n');

/** The first group of every match. */
export const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].flatMap((match) => match[1] ?? []);

export const unique = <T>(items: T[]): T[] => [...new Set(items)];

export const portsIn = (text: string, pattern: RegExp): number[] =>
  unique(captures(text, pattern).map(Number)).filter((port) => port > 0 && port < 65536);

export const withoutComments = (code: string): string =>
  code.replace(/^[ \t]*\/\*[\s\S]*?\*\/|^[ \t]*(\/\/|#).*/gm, '');
