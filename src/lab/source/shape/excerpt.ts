// Parses the few lines around an edit in place of the whole file, so that an edit costs the same in a file of any size.
import { isDeepStrictEqual } from 'node:util';
import {
  childrenOf,
  endOf,
  faultsIn,
  kindOf,
  nodeAround,
  nodesAt,
  parse,
  partAfter,
  partBefore,
  remembered,
  startOf,
  upFrom,
  type Node,
  type ParsedFile,
} from './syntax.ts';

/** Nodes whose items can be read apart from the rest of the file, and the code that makes such a node of them. */
const LISTS: Record<string, { lead?: string; open: string; close: string; trail?: string }> = {
  statement_block: { lead: 'do', open: '{', close: '}', trail: 'while(0)' },
  switch_body: { lead: 'switch(0)', open: '{', close: '}' },
  class_body: { lead: 'class A', open: '{', close: '}' },
  object: { lead: 'a=', open: '{', close: '}' },
  array: { lead: 'a=', open: '[', close: ']' },
  arguments: { lead: 'a', open: '(', close: ')' },
  jsx_element: { lead: 'a=', open: '<a>', close: '</a>' },
};

/** The code around an edit, as it reads afterwards. Offsets are those of the whole edited file. */
export interface Excerpt {
  /** The nodes that span exactly the range, innermost first. */
  nodesAt(start: number, end: number): Node[];
  /** Whether the edit adds no syntax error, and leaves `range`, which holds it, one node. */
  keeps(range: Node): boolean;
}

type Edit = { start: number; end: number; text: string };

const latest = remembered<ParsedFile, { edit?: Edit; excerpt?: Excerpt }>(() => ({}));

/** An edit is mostly read twice in a row: for its parentheses, and to see whether it makes a site. */
export function excerptAfter(source: ParsedFile, edit: Edit): Excerpt {
  const kept = latest(source);
  if (kept.excerpt && isDeepStrictEqual(kept.edit, edit)) return kept.excerpt;
  kept.edit = edit;
  return (kept.excerpt = read(source, edit));
}

function read(source: ParsedFile, edit: Edit): Excerpt {
  const { path, text, root } = source;
  const holdsEdit = (node: Node) => {
    const inside = kindOf(node) in LISTS && insideOf(node);
    return !!inside && inside.start <= edit.start && edit.end <= inside.end;
  };
  const list = upFrom(nodeAround(root, edit.start, edit.end)).find(holdsEdit);
  const { lead = '', open = '', close = '', trail = '' } = LISTS[kindOf(list)] ?? {};
  const inside = (list && insideOf(list)) ?? { start: 0, end: text.length };

  // An edit that reaches the edge of an item brings its neighbour along, into which it might run.
  const [first, last] = [partBefore(list ?? root, edit.start), partAfter(list ?? root, edit.end)];
  const from = Math.max(inside.start, first ? startOf(first) : 0);
  const to = Math.min(inside.end, last ? endOf(last) : Infinity);
  const wrapped = (code: string) => parse(path, `${lead}${open}${code}\n${close}${trail}`);
  const after = wrapped(text.slice(from, edit.start) + edit.text + text.slice(edit.end, to));

  const shift = lead.length + open.length - from;
  const spanning = (start: number, end: number) => nodesAt(after.root, start + shift, end + shift);
  return {
    nodesAt: spanning,
    keeps(range) {
      const growth = edit.text.length - (edit.end - edit.start);
      const [put] =
        from <= startOf(range) && endOf(range) <= to
          ? spanning(startOf(range), endOf(range) + growth)
          : nodesAt(after.root, lead.length, after.text.length - trail.length);
      // The parser makes up a missing token, as a node with no text.
      if (!put || put.find({ rule: { regex: '^$' } })) return false;
      const faults = faultsIn(after);
      return !faults || faults <= faultsIn(wrapped(text.slice(from, to)));
    },
  };
}

/** What lies between a list's brackets or tags. */
function insideOf(list: Node): { start: number; end: number } | undefined {
  const [open, close] = [childrenOf(list)[0], childrenOf(list).at(-1)];
  return open && close && open !== close ? { start: endOf(open), end: startOf(close) } : undefined;
}
