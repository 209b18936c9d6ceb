import { compareText, sortedFiles, type Tree } from '../../core/index.ts';
import { isVendored } from '../host/scope.ts';
import { lineOf, lineStart, type TextEdit } from './edit.ts';
import { excerptAfter } from './excerpt.ts';
import { editsForMatch, type ShapeRewrite } from './fix.ts';
import { findMatches, type Search } from './match.ts';
import { namesAt } from './names.ts';
import { rangeAround } from './range.ts';
import {
  endOf,
  functionAround,
  is,
  isScript,
  nodeAround,
  nodeDeeperThan,
  sourceIn,
  startOf,
  type Grammar,
  type Node,
  type ParsedFile,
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
  /** The wrong code for that range. It works when put into the clean file, without any tidying. */
  wrong: string;
  /**
   * The local variables that hold a value when the range starts: first those that it reads, then its function's
   * parameters.
   */
  names: string[];
}

export const overlap = (a: Site, b: Site): boolean => a.file === b.file && a.start < b.end && b.start < a.end;

/** The part of a shape that the search for sites needs. */
export interface ShapeMatcher extends ShapeRewrite, Search {
  id: string;
  family: string;
  /** The grammars that have every kind of node that the rule names. */
  grammars: Grammar[];
}

/**
 * Deeper files are skipped: rules that look up or down the tree take time quadratic in its depth, and tidying is
 * recursive.
 */
export const MAX_SYNTAX_DEPTH = 400;

/** An event of a running search. A `step` marks a point at which the search may be paused. */
export type Found =
  { type: 'step' } | { type: 'file'; sites: Site[] } | { type: 'too_deep'; file: string; line: number };

export const searchedFiles = (tree: Tree, isSource: (path: string) => boolean): string[] =>
  sortedFiles(tree)
    .map(([path]) => path)
    .filter((path) => isScript(path) && isSource(path) && !isVendored(path));

/**
 * Returns the sites in order of file and position. If two shapes make the same change, the earlier shape gets the site.
 */
export const findSites = (tree: Tree, isSource: (path: string) => boolean, shapes: ShapeMatcher[]): Site[] =>
  searchedFiles(tree, isSource).flatMap((path) =>
    [...searchFile(tree, path, shapes)].flatMap((found) => (found.type === 'file' ? found.sites : [])),
  );

export function* searchFile(tree: Tree, path: string, shapes: ShapeMatcher[]): Generator<Found, void> {
  const source = sourceIn(tree, path);
  if (!source) return;
  const deep = nodeDeeperThan(source.root, MAX_SYNTAX_DEPTH);
  if (deep) {
    yield { type: 'too_deep', file: path, line: lineOf(source, startOf(deep)) };
    return;
  }

  const sites = new FileSites(source);
  for (const shape of shapes.filter(({ grammars }) => grammars.includes(source.grammar))) {
    yield { type: 'step' };
    for (const match of findMatches(source, shape)) {
      for (const edit of editsForMatch(source, match, shape)) sites.add({ shape, edit });
      yield { type: 'step' };
    }
  }
  yield { type: 'file', sites: sites.sorted() };
}

export interface ShapeChange {
  shape: Pick<ShapeMatcher, 'id' | 'family'>;
  edit: TextEdit;
}

export const changesIn = (
  source: ParsedFile,
  shapes: ShapeMatcher[],
  isWanted: (match: Node) => boolean,
): ShapeChange[] =>
  shapes
    .filter(({ grammars }) => grammars.includes(source.grammar))
    .flatMap((shape) =>
      findMatches(source, shape)
        .filter(isWanted)
        .flatMap((match) => editsForMatch(source, match, shape))
        .map((edit) => ({ shape, edit })),
    );

export function sitesOf(source: ParsedFile, changes: ShapeChange[]): Site[] {
  const sites = new FileSites(source);
  for (const change of changes) sites.add(change);
  return sites.sorted();
}

class FileSites {
  private readonly results = new Set<string>();
  private readonly ids = new Map<string, number>();
  private readonly found: { site: Site; at: number }[] = [];

  constructor(private readonly source: ParsedFile) {}

  /** Adds a site, unless the change does not parse, has no range, or duplicates another. */
  add({ shape, edit }: ShapeChange): void {
    const { source } = this;
    const { path, text, root } = source;
    if (edit.text === text.slice(edit.start, edit.end)) return;
    const result = resultKey(text, edit);
    const range = this.results.has(result) ? undefined : rangeAround(root, edit);
    if (!range) return;
    this.results.add(result);
    if (!excerptAfter(source, edit).isValidWithin(range)) return;

    const [at, last] = changedPart(text, edit);
    const id = `${shape.id} ${path}:${lineOf(source, at)}:${at - lineStart(source, at) + 1}`;
    const count = (this.ids.get(id) ?? 0) + 1;
    this.ids.set(id, count);
    const [start, end] = [startOf(range), endOf(range)];
    const site: Site = {
      id: count > 1 ? `${id}#${count}` : id,
      shape: shape.id,
      family: shape.family,
      file: path,
      function: functionAround(nodeAround(root, edit.start, edit.end)),
      line: lineOf(source, at),
      endLine: lineOf(source, last),
      start,
      end,
      kind: is(range, 'statement_block') ? 'block' : 'expression',
      wrong: text.slice(start, edit.start) + edit.text + text.slice(edit.end, end),
      names: namesAt(range),
    };
    this.found.push({ site, at });
  }

  sorted(): Site[] {
    return this.found
      .sort((a, b) => a.at - b.at || compareText(a.site.id, b.site.id))
      .map(({ site }) => site);
  }
}

/** Returns a key that is equal for all edits that produce the same file: the minimal changed range and its new text. */
function resultKey(text: string, { start, end, text: inserted }: TextEdit): string {
  const growth = inserted.length - (end - start);
  const at = (index: number) =>
    index < start
      ? text[index]
      : index < start + inserted.length
        ? inserted[index - start]
        : text[index - growth];
  let head = start;
  while (head < text.length && at(head) === text[head]) head++;
  let tail = Math.max(end, head, head - growth);
  while (tail > Math.max(head, head - growth) && at(tail - 1 + growth) === text[tail - 1]) tail--;
  return `${head} ${tail} ${Array.from({ length: tail + growth - head }, (_, index) => at(head + index)).join('')}`;
}

/** The offsets of the first and last character of code that an edit changes. */
function changedPart(text: string, edit: TextEdit): [number, number] {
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
