// Parses only the few lines around an edit, so that checking an edit costs the same in a file of any size.
import { isDeepStrictEqual } from 'node:util';
import {
  childrenOf,
  countSyntaxErrors,
  endOf,
  kindOf,
  memoizeOnKey,
  nodeAround,
  nodesAt,
  parse,
  partAfter,
  partBefore,
  selfAndAncestors,
  startOf,
  type Node,
  type ParsedFile,
} from './syntax.ts';

/** The kinds of node whose items can be parsed on their own, each with the code to wrap those items in. */
const LISTS: Record<string, { lead?: string; open: string; close: string; trail?: string }> = {
  statement_block: { lead: 'do', open: '{', close: '}', trail: 'while(0)' },
  switch_body: { lead: 'switch(0)', open: '{', close: '}' },
  class_body: { lead: 'class A', open: '{', close: '}' },
  object: { lead: 'a=', open: '{', close: '}' },
  array: { lead: 'a=', open: '[', close: ']' },
  arguments: { lead: 'a', open: '(', close: ')' },
  jsx_element: { lead: 'a=', open: '<a>', close: '</a>' },
};

/** The parsed code around an edit, after the edit. Offsets refer to the whole edited file. */
export interface Excerpt {
  /** The nodes that span exactly the range, innermost first. */
  nodesAt(start: number, end: number): Node[];
  /** Whether the edit adds no syntax error, and the enclosing node `range` is still a single node afterwards. */
  isValidWithin(range: Node): boolean;
}

type Edit = { start: number; end: number; text: string };

const lastExcerpt = memoizeOnKey<ParsedFile, { edit?: Edit; excerpt?: Excerpt }>(() => ({}));

/**
 * Caches the last result, because an edit is usually parsed twice in a row: to place parentheses, and to validate the
 * site.
 */
export function excerptAfter(source: ParsedFile, edit: Edit): Excerpt {
  const cached = lastExcerpt(source);
  if (cached.excerpt && isDeepStrictEqual(cached.edit, edit)) return cached.excerpt;
  cached.edit = edit;
  return (cached.excerpt = parseExcerpt(source, edit));
}

function parseExcerpt(source: ParsedFile, edit: Edit): Excerpt {
  const { path, text, root } = source;
  const holdsEdit = (node: Node) => {
    const inside = kindOf(node) in LISTS && insideOf(node);
    return !!inside && inside.start <= edit.start && edit.end <= inside.end;
  };
  const list = selfAndAncestors(nodeAround(root, edit.start, edit.end)).find(holdsEdit);
  const { lead = '', open = '', close = '', trail = '' } = LISTS[kindOf(list)] ?? {};
  const inside = (list && insideOf(list)) ?? { start: 0, end: text.length };

  // If the edit touches the edge of an item, include the neighbouring item, because the two might now parse as one.
  const [first, last] = [partBefore(list ?? root, edit.start), partAfter(list ?? root, edit.end)];
  const from = Math.max(inside.start, first ? startOf(first) : 0);
  const to = Math.min(inside.end, last ? endOf(last) : Infinity);
  const wrapped = (code: string) => parse(path, `${lead}${open}${code}\n${close}${trail}`);
  const after = wrapped(text.slice(from, edit.start) + edit.text + text.slice(edit.end, to));

  const shift = lead.length + open.length - from;
  const spanning = (start: number, end: number) => nodesAt(after.root, start + shift, end + shift);
  return {
    nodesAt: spanning,
    isValidWithin(range) {
      const growth = edit.text.length - (edit.end - edit.start);
      const [replaced] =
        from <= startOf(range) && endOf(range) <= to
          ? spanning(startOf(range), endOf(range) + growth)
          : nodesAt(after.root, lead.length, after.text.length - trail.length);
      // The parser inserts a node with no text for a missing token.
      if (!replaced || replaced.find({ rule: { regex: '^$' } })) return false;
      const faults = countSyntaxErrors(after);
      return !faults || faults <= countSyntaxErrors(wrapped(text.slice(from, to)));
    },
  };
}

/** Returns the range between a list's brackets or tags. */
function insideOf(list: Node): { start: number; end: number } | undefined {
  const [open, close] = [childrenOf(list)[0], childrenOf(list).at(-1)];
  return open && close && open !== close ? { start: endOf(open), end: startOf(close) } : undefined;
}
