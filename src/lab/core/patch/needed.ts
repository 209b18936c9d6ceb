// Distinguishes a fix's own new files from what running the app leaves behind, where .gitignore covers both.
import { posix } from 'node:path';
import { ignoredIn } from '../tree/folder.ts';
import { changedPaths, type Tree } from '../tree/tree.ts';
import { parentFolders } from './paths.ts';

const CODE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|sql)$/;
const PYTHON_IMPORT = /^\s*(?:from|import)\s/;
/** A module that is imported by its folder's name. */
const ENTRY = /\/(?:index|__init__)\.\w+$/;

const withoutExtension = (path: string) => path.replace(/(?<=[^/])\.\w+$/, '');

/** The parts of the paths and modules in the lines that a fix adds, each also without its extension. */
function namesAdded(base: Tree, fixed: Tree): Set<string> {
  const linesOf = (tree: Tree, path: string) => String(tree.get(path)?.bytes ?? '').split('\n');
  const names = new Set<string>();
  for (const path of changedPaths(base, fixed)) {
    const old = new Set(linesOf(base, path));
    for (const line of linesOf(fixed, path).filter((each) => !old.has(each))) {
      const isImport = path.endsWith('.py') && PYTHON_IMPORT.test(line);
      for (const name of isImport ? line.split(/[\s.,()]+/) : line.split(/['"`/]/).slice(1, -1))
        names.add(name).add(withoutExtension(name));
    }
  }
  return names;
}

/** The `paths` that the fix's new lines refer to. The lines must also name each new folder in such a path. */
export function namedByFix(base: Tree, fixed: Tree, paths: string[]): string[] {
  if (!paths.length) return [];
  const names = namesAdded(base, fixed);
  const folders = new Set([...fixed.keys()].flatMap(parentFolders));
  const isNamed = (path: string) =>
    [path, withoutExtension(path)].some((each) => names.has(posix.basename(each)));
  return paths.filter(
    (path) =>
      (isNamed(path) || (ENTRY.test(path) && isNamed(posix.dirname(path)))) &&
      parentFolders(path).every((folder) => folders.has(folder) || isNamed(folder)),
  );
}

/**
 * Which of these new, ignored files belong to the fix: those that it refers to, and code beside ignored code that the
 * app itself has. An accepted file may refer to more files, so call this until it returns none.
 */
export function neededByFix(base: Tree, fixed: Tree, ignored: string[]): string[] {
  if (!ignored.length) return [];
  const isIgnored = ignoredIn(base);
  const kindOf = (path: string) => `${posix.dirname(path)}/*${posix.extname(path)}`;
  const code = [...fixed.keys()].filter((path) => CODE.test(path));
  const kinds = new Set(code.filter((path) => base.has(path) && isIgnored(path)).map(kindOf));
  // price.js beside price.ts is build output.
  const modules = new Set(code.map(withoutExtension));
  const unbuilt = ignored.filter(
    (path) => !fixed.has(path) && !(CODE.test(path) && modules.has(withoutExtension(path))),
  );
  const named = new Set(namedByFix(base, fixed, unbuilt));
  return unbuilt.filter((path) => named.has(path) || kinds.has(kindOf(path)));
}
