// Rewrites source so that a condition chooses between each site's right code and its wrong code.
import { isUtf8 } from 'node:buffer';
import type { SiteGuard } from '../../../runner/protocol.cts';
import { treeFile, type Tree } from '../../core/index.ts';
import type { Site } from '../../source/index.ts';

const TYPESCRIPT = /\.[cm]?tsx?$/;
/** What must stay first in a file. Jest reads a test file's settings from the comment that opens it. */
const FILE_OPENING = /^\uFEFF?(#!.*\r?\n)?(\s*\/\*[^]*?\*\/)?/;

/** Puts all sites in one tree, each switched by its index in the list, so that one build serves to screen them all. */
export function switched(tree: Tree, sites: Site[]): Tree {
  const numbers = new Map(sites.map((site, number) => [site, number]));
  return withBranches(
    sites.some(({ file }) => TYPESCRIPT.test(file)) ? withoutTypeChecks(tree, sites) : tree,
    sites,
    (site) => `globalThis.process?.bugwalk?.(${numbers.get(site)}, () => ({ ${site.names.join(', ')} }))`,
    (path) => loadedMark(sites.findIndex(({ file }) => file === path)),
  );
}

/** A site's wrong code may widen a type that other files rely on. The sites' own files are left to `withBranches`. */
function withoutTypeChecks(tree: Tree, sites: Site[]): Tree {
  const own = new Set(sites.map(({ file }) => file));
  return new Map(
    [...tree].map(([path, file]) => [
      path,
      own.has(path) || !TYPESCRIPT.test(path) || !isUtf8(file.bytes)
        ? file
        : treeFile(unchecked(path, file.bytes.toString()), file.executable),
    ]),
  );
}

/** The code with which a file ends, to report that it has loaded. */
export const loadedMark = (file: number): string => `\n;globalThis.process?.bugwalkLoaded?.(${file});\n`;

/** Puts each item in the first group that has none which it excludes. The switches of one group can be on together. */
export function compatibleGroups<T>(items: T[], excludes: (a: T, b: T) => boolean): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const group = groups.find((others) => !others.some((other) => excludes(item, other)));
    if (group) group.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** A wrong fix: the site is right for the guard's values, and wrong for all others. */
export const guarded = (tree: Tree, site: Site, { expression, values }: SiteGuard): Tree =>
  withBranches(tree, [site], () => values.map((value) => `${expression} !== ${value}`).join(' && '));

function withBranches(
  tree: Tree,
  sites: Site[],
  isWrong: (site: Site) => string,
  fileSuffix: (path: string) => string = () => '',
): Tree {
  const changed = new Map(tree);
  for (const path of new Set(sites.map(({ file }) => file))) {
    const file = tree.get(path);
    if (!file) continue;
    const text = file.bytes.toString();
    const outerFirst = sites
      .filter((site) => site.file === path)
      .sort((a, b) => a.start - b.start || b.end - a.end);

    const rewriteRange = (from: number, to: number): string => {
      let code = '';
      for (let site; (site = outerFirst[0]) && site.start < to;) {
        outerFirst.shift();
        if (site.start < from || site.end > to) continue;
        code +=
          text.slice(from, site.start) +
          branch(site, isWrong(site), rewriteRange(site.start, site.end), text);
        from = site.end;
      }
      return code + text.slice(from, to);
    };
    changed.set(
      path,
      treeFile(unchecked(path, rewriteRange(0, text.length) + fileSuffix(path)), file.executable),
    );
  }
  return changed;
}

function branch({ kind, start, wrong }: Site, condition: string, right: string, text: string): string {
  if (kind === 'block') return `{ if (${condition}) ${wrong} else ${right} }`;
  const choice = `(${condition} ? (${wrong}) : (${right}))`;
  // Without semicolons, a line that begins with a parenthesis would call the line before it.
  const startsLine = /(^|\n)[ \t]*$/.test(text.slice(Math.max(0, start - 200), start));
  return startsLine ? `Array.of${choice}[0]` : choice;
}

/** Turns off type checking for a file. Generated code has no types, and an added branch undoes TypeScript's narrowing. */
export const unchecked = (path: string, code: string): string =>
  TYPESCRIPT.test(path) ? code.replace(FILE_OPENING, '$&// @ts-nocheck\n') : code;
