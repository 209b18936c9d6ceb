import { excerptAfter } from './excerpt.ts';
import {
  countWhile,
  endOf,
  EXPRESSIONS,
  is,
  isField,
  kindOf,
  parentOf,
  partAfter,
  partBefore,
  partsOf,
  previousOf,
  PRIMARIES,
  remembered,
  startOf,
  type Node,
  type ParsedFile,
} from './syntax.ts';

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** The edits must not overlap. */
export const edited = (text: string, ...edits: TextEdit[]): string =>
  edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((whole, edit) => whole.slice(0, edit.start) + edit.text + whole.slice(edit.end), text);

export const over = (node: Node, text: string): TextEdit => ({
  start: startOf(node),
  end: endOf(node),
  text,
});

/** The offset at which each line starts. */
export const lineStartsOf = remembered(({ text }: ParsedFile) => [
  0,
  ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1),
]);
const lineEndOf = remembered(({ text }: ParsedFile) => (text.includes('\r\n') ? '\r\n' : '\n'));

/** Counts from 1. */
export const lineOf = (source: ParsedFile, at: number): number =>
  countWhile(lineStartsOf(source), (start) => start <= at);

export const lineStart = (source: ParsedFile, at: number): number =>
  lineStartsOf(source)[lineOf(source, at) - 1] ?? 0;

/** A line end as the file has them, and the indentation of the line at an offset. */
export function newLineAt(source: ParsedFile, at: number): string {
  const indent = /^[ \t]*/.exec(source.text.slice(lineStart(source, at), at))?.[0] ?? '';
  return lineEndOf(source) + indent;
}

/** Parents in which an expression stands alone, so that no operator can take part of it. */
const ROOMY =
  /^(?:arguments|array|pair|variable_declarator|return_statement|template_substitution|jsx_expression|parenthesized_expression|arrow_function|spread_element)$/;

/** Puts an expression in another's place, with parentheses where it needs them and nowhere else. */
export function replaceExpression(source: ParsedFile, node: Node, text: string): TextEdit {
  const standing = (place: Node, code: string) =>
    excerptAfter(source, over(place, code))
      .nodesAt(startOf(place), startOf(place) + code.length)
      .find((each) => is(each, ...EXPRESSIONS));
  const put = standing(node, text);
  if (!put) return over(node, `(${text})`);

  const parent = parentOf(node);
  const [inner] = partsOf(put);
  if (
    inner &&
    is(put, 'parenthesized_expression') &&
    ROOMY.test(kindOf(parent)) &&
    standing(node, inner.text())
  )
    return over(node, inner.text());
  const wrapped = parent && is(parent, 'parenthesized_expression') && !isCondition(parent);
  const isBare = is(put, ...PRIMARIES) || (!text.includes('\n') && ROOMY.test(kindOf(parentOf(parent))));
  return wrapped && isBare && !text.includes('?.') && standing(parent, text)
    ? over(parent, text)
    : over(node, text);
}

/** Parentheses that belong to a statement. */
export const isCondition = (node: Node): boolean =>
  is(node, 'parenthesized_expression') &&
  (isField(node, 'condition') || is(parentOf(node), 'switch_statement'));

const LISTS = /^(?:arguments|array|object|named_imports|formal_parameters|\w+_pattern|\w+_declaration)$/;
const BLOCKS = /^(?:program|statement_block|switch_case|switch_default)$/;

/** Takes a statement or an item out of its list, with its comma, its comments and its lines. */
export function removal(source: ParsedFile, node: Node): TextEdit | undefined {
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
    // What heads a file is about the file.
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

/** `now`, with the line breaks that `old` has in the part with which both begin and the part with which both end. */
export function keepLayout(old: string, now: string): string {
  const tokens = (text: string) => [...text.matchAll(/[\w$]+|\S/gu)];
  const [was, will] = [tokens(old), tokens(now)];
  const most = Math.min(was.length, will.length);
  let [head, tail] = [0, 0];
  while (head < most && was[head]?.[0] === will[head]?.[0]) head++;
  while (head + tail < most && was.at(-1 - tail)?.[0] === will.at(-1 - tail)?.[0]) tail++;
  const middle = (list: RegExpExecArray[]) => {
    const [first, last] = [list[head], list.at(-1 - tail)];
    return first && last && head + tail < list.length
      ? [first.index, last.index + last[0].length]
      : undefined;
  };
  const [from, to] = [middle(was), middle(will)];
  return from && to ? old.slice(0, from[0]) + now.slice(to[0], to[1]) + old.slice(from[1]) : now;
}
