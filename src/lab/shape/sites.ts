import { compare } from '../base/text.ts';
import { isVendored } from '../host/scope.ts';
import { sortedFiles, type Tree } from '../tree/tree.ts';
import { edited, lineStart, type Edit } from './edit.ts';
import { editsOf, type Fix } from './fix.ts';
import { namesAt } from './names.ts';
import { rangeAround } from './range.ts';
import {
  endOf,
  faultsIn,
  functionAround,
  is,
  nodeAround,
  nodesAt,
  parse,
  sourceIn,
  startOf,
  type Grammar,
  type Matcher,
  type Node,
  type Source,
} from './syntax.ts';

/** A place where a shape fits, and the wrong code for it. */
export interface Site {
  /** Stable for a tree: `shape file:line:column`. */
  id: string;
  shape: string;
  family: string;
  file: string;
  function?: string;
  /** The lines of the change itself, counted from 1. The range may be wider. */
  line: number;
  endLine: number;
  /** The smallest expression, or else block, that holds the change: offsets into the clean `bytes.toString()`. */
  start: number;
  end: number;
  kind: 'expression' | 'block';
  /** Wrong code for that range. It works in the clean file as it stands, untidied. */
  wrong: string;
  /** Locals from outside the range that it reads and that are set when it starts, then its function's parameters. */
  names: string[];
}

export const overlap = (a: Site, b: Site): boolean => a.file === b.file && a.start < b.end && b.start < a.end;

/** What finding needs of a shape. */
export interface Finder extends Fix {
  id: string;
  family: string;
  matcher: Matcher;
  /** Those that have every kind of node which the rule names. */
  grammars: Grammar[];
}

/** In order of file and place. Of two shapes that make the same change, the earlier has it. */
export function findSites(tree: Tree, isSource: (path: string) => boolean, shapes: Finder[]): Site[] {
  return sortedFiles(tree).flatMap(([path]) => {
    const source = isSource(path) && !isVendored(path) ? sourceIn(tree, path) : undefined;
    return source ? sitesOf(source, changesIn(source, shapes)) : [];
  });
}

export interface Change {
  shape: Pick<Finder, 'id' | 'family'>;
  edit: Edit;
}

export const changesIn = (
  source: Source,
  shapes: Finder[],
  isWanted: (match: Node) => boolean = () => true,
): Change[] =>
  shapes
    .filter(({ grammars }) => grammars.includes(source.grammar))
    .flatMap((shape) =>
      (source.root.findAll(shape.matcher) as Node[])
        .filter(isWanted)
        .flatMap((match) => editsOf(source, match, shape))
        .map((edit) => ({ shape, edit })),
    );

/** Leaves out a change that does not parse, has no range, or repeats another. */
export function sitesOf(source: Source, changes: Change[]): Site[] {
  const faults = changes.length ? faultsIn(source) : 0;
  const results = new Set([source.text]);
  const ids = new Map<string, number>();
  const found: { site: Site; at: number }[] = [];

  for (const { shape, edit } of changes) {
    const text = edited(source.text, edit);
    const range = results.has(text) ? undefined : rangeAround(source.root, edit);
    if (!range) continue;
    results.add(text);
    const [start, end] = [startOf(range), endOf(range)];
    const wrong = text.slice(start, end + text.length - source.text.length);
    const after = parse(source.path, text);
    const [put] = nodesAt(after.root, start, start + wrong.length);
    // The parser makes up a missing token, as a node with no text.
    if (!put || faultsIn(after) > faults || put.find({ rule: { regex: '^$' } })) continue;

    const [at, last] = changedPart(source.text, edit);
    const lineOf = (offset: number) => source.text.slice(0, offset).split('\n').length;
    const id = `${shape.id} ${source.path}:${lineOf(at)}:${at - lineStart(source.text, at) + 1}`;
    const count = (ids.get(id) ?? 0) + 1;
    ids.set(id, count);
    const site: Site = {
      id: count > 1 ? `${id}#${count}` : id,
      shape: shape.id,
      family: shape.family,
      file: source.path,
      function: functionAround(nodeAround(source.root, edit.start, edit.end)),
      line: lineOf(at),
      endLine: lineOf(last),
      start,
      end,
      kind: is(range, 'statement_block') ? 'block' : 'expression',
      wrong,
      names: namesAt(range),
    };
    found.push({ site, at });
  }
  return found.sort((a, b) => a.at - b.at || compare(a.site.id, b.site.id)).map(({ site }) => site);
}

/** The offsets of the first and last character of code that an edit changes. */
function changedPart(text: string, edit: Edit): [number, number] {
  const old = text.slice(edit.start, edit.end);
  let [head, tail] = [0, 0];
  while (head < old.length && old[head] === edit.text[head]) head++;
  while (
    head + tail < Math.min(old.length, edit.text.length) &&
    old.at(-1 - tail) === edit.text.at(-1 - tail)
  )
    tail++;
  const part = old.slice(head, old.length - tail);
  const lead = /^(?:[\s,]|\/\/.*)*/.exec(part)?.[0].length ?? 0;
  const first = edit.start + head + (lead < part.length ? lead : 0);
  return [first, Math.max(first, edit.start + head + part.trimEnd().length - 1)];
}
