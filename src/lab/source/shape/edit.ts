import { excerptAfter } from './excerpt.ts';
import {
  countWhile,
  endOf,
  EXPRESSIONS,
  is,
  isField,
  kindOf,
  memoizeOnKey,
  parentOf,
  partAfter,
  partBefore,
  partsOf,
  previousOf,
  PRIMARIES,
  startOf,
  type Node,
  type ParsedFile,
} from './syntax.ts';

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** Applies edits to a text. The edits must not overlap. */
export const applyTextEdits = (text: string, ...edits: TextEdit[]): string =>
  edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((whole, edit) => whole.slice(0, edit.start) + edit.text + whole.slice(edit.end), text);

export const replaceNode = (node: Node, text: string): TextEdit => ({
  start: startOf(node),
  end: endOf(node),
  text,
});

/** The offset at which each line starts. */
export const lineStartsOf = memoizeOnKey(({ text }: ParsedFile) => [
  0,
  ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1),
]);
const lineEnding = memoizeOnKey(({ text }: ParsedFile) => (text.includes('\r\n') ? '\r\n' : '\n'));

/** Returns the number of the line at an offset, counting from 1. */
export const lineOf = (source: ParsedFile, at: number): number =>
  countWhile(lineStartsOf(source), (start) => start <= at);

export const lineStart = (source: ParsedFile, at: number): number =>
  lineStartsOf(source)[lineOf(source, at) - 1] ?? 0;

/** Returns the file's line ending, followed by the indentation of the line at an offset. */
export function newLineAt(source: ParsedFile, at: number): string {
  const indent = /^[ \t]*/.exec(source.text.slice(lineStart(source, at), at))?.[0] ?? '';
  return lineEnding(source) + indent;
}

/** Parents that delimit an expression, so that no surrounding operator can bind to a part of it. */
const DELIMITED_PARENTS =
  /^(?:arguments|array|pair|variable_declarator|return_statement|template_substitution|jsx_expression|parenthesized_expression|arrow_function|spread_element)$/;

/** Replaces an expression, with parentheses only where they are needed. */
export function replaceExpression(source: ParsedFile, node: Node, text: string): TextEdit {
  const parsedAt = (place: Node, code: string) =>
    excerptAfter(source, replaceNode(place, code))
      .nodesAt(startOf(place), startOf(place) + code.length)
      .find((each) => is(each, ...EXPRESSIONS));
  const inserted = parsedAt(node, text);
  if (!inserted) return replaceNode(node, `(${text})`);

  const parent = parentOf(node);
  const [inner] = partsOf(inserted);
  if (
    inner &&
    is(inserted, 'parenthesized_expression') &&
    DELIMITED_PARENTS.test(kindOf(parent)) &&
    parsedAt(node, inner.text())
  )
    return replaceNode(node, inner.text());
  const wrapped = parent && is(parent, 'parenthesized_expression') && !isCondition(parent);
  const isBare =
    is(inserted, ...PRIMARIES) || (!text.includes('\n') && DELIMITED_PARENTS.test(kindOf(parentOf(parent))));
  return wrapped && isBare && !text.includes('?.') && parsedAt(parent, text)
    ? replaceNode(parent, text)
    : replaceNode(node, text);
}

/** Whether these parentheses are part of a statement's syntax, as in `if (…)`. */
export const isCondition = (node: Node): boolean =>
  is(node, 'parenthesized_expression') &&
  (isField(node, 'condition') || is(parentOf(node), 'switch_statement'));

const LISTS = /^(?:arguments|array|object|named_imports|formal_parameters|\w+_pattern|\w+_declaration)$/;
const BLOCKS = /^(?:program|statement_block|switch_case|switch_default)$/;

/** Returns an edit that removes a statement or list item, together with its comma, its comments and its lines. */
export function removeNode(source: ParsedFile, node: Node): TextEdit | undefined {
  const { text } = source;
  const parent = parentOf(node);
  const inList = LISTS.test(kindOf(parent));
  if (!parent || !(inList || BLOCKS.test(kindOf(parent)))) return undefined;
  const [before, after] = [partBefore(parent, startOf(node)), partAfter(parent, endOf(node))];
  if (inList && !before && !after) return { start: startOf(parent) + 1, end: endOf(parent) - 1, text: '' };

  const rest = /^(,?)[ \t]*(?:\/\/.*|\/\*.*\*\/)?\r?\n/.exec(text.slice(endOf(node)));
  const startsLine = (each: Node) => !text.slice(lineStart(source, startOf(each)), startOf(each)).trim();
  if (!rest || !startsLine(node) || (inList && !rest[1])) {
    if (after) return { start: startOf(node), end: startOf(after), text: '' };
    return { start: before ? endOf(before) : startOf(node), end: endOf(node), text: '' };
  }

  let first = node;
  for (let above = previousOf(first); above; above = previousOf(first)) {
    const touches = above.range().end.line + 1 === first.range().start.line;
    // A comment at the top of a file describes the file, so it stays.
    if (!is(above, 'comment') || !touches || !startsLine(above) || (!before && is(parent, 'program'))) break;
    first = above;
  }
  let start = lineStart(source, startOf(first)) || startOf(first);
  let end = endOf(node) + rest[0].length;
  const blankAbove = /\n([ \t]*\r?\n)$/.exec(
    text.slice(Math.max(0, lineStart(source, start - 1) - 1), start),
  )?.[1];
  const blankBelow = /^[ \t]*\r?\n/.exec(text.slice(end))?.[0];
  if (blankBelow && (blankAbove || !before)) end += blankBelow.length;
  else if (blankAbove && !after) start -= blankAbove.length;
  return { start, end, text: '' };
}

/** Returns `updated`, but with the whitespace of `old` in the leading and trailing tokens that the two share. */
export function keepLayout(old: string, updated: string): string {
  const tokens = (text: string) => [...text.matchAll(/[\w$]+|\S/gu)];
  const [oldTokens, newTokens] = [tokens(old), tokens(updated)];
  const max = Math.min(oldTokens.length, newTokens.length);
  let [head, tail] = [0, 0];
  while (head < max && oldTokens[head]?.[0] === newTokens[head]?.[0]) head++;
  while (head + tail < max && oldTokens.at(-1 - tail)?.[0] === newTokens.at(-1 - tail)?.[0]) tail++;
  const middle = (list: RegExpExecArray[]) => {
    const [first, last] = [list[head], list.at(-1 - tail)];
    return first && last && head + tail < list.length
      ? [first.index, last.index + last[0].length]
      : undefined;
  };
  const [from, to] = [middle(oldTokens), middle(newTokens)];
  return from && to ? old.slice(0, from[0]) + updated.slice(to[0], to[1]) + old.slice(from[1]) : updated;
}
