import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type * as AstGrep from '@ast-grep/napi';
import type { Tree } from '../../core/index.ts';

export type Node = AstGrep.SgNode;
export type Matcher = AstGrep.NapiConfig;

/** JavaScript is read as TSX, so that one set of node kinds serves every file. */
export type Grammar = 'Tsx' | 'TypeScript';

/** A parsed file. Offsets count the UTF-16 units of `text`. */
export interface ParsedFile {
  path: string;
  text: string;
  grammar: Grammar;
  root: Node;
}

// Loaded on first use: it is a native module, and commands that plant no bug should not depend on it.
let astGrep: typeof AstGrep | undefined;
let parsed = 0;

/** How many characters this process has parsed. */
export const parsedSoFar = (): number => parsed;

export function parse(path: string, text: string): ParsedFile {
  astGrep ??= createRequire(import.meta.url)('@ast-grep/napi') as typeof AstGrep;
  parsed += text.length;
  const grammar = /\.[cm]?ts$/.test(path) ? 'TypeScript' : 'Tsx';
  return { path, text, grammar, root: astGrep.parse(grammar, text).root() };
}

export const isScript = (path: string): boolean => /(?<!\.d|\.min)\.(?:[cm]?[jt]s|[jt]sx)$/.test(path);

/**
 * Parses a file of the tree. Returns undefined for other languages, and for invalid UTF-8, which could not be written
 * back unchanged.
 */
export function sourceIn(tree: Tree, path: string): ParsedFile | undefined {
  const bytes = tree.get(path)?.bytes;
  return bytes && isScript(path) && isUtf8(bytes) ? parse(path, bytes.toString()) : undefined;
}

/**
 * Memoizes a function by storing its result on the argument. A WeakMap with this many keys would slow every garbage
 * collection.
 */
export function memoizeOnKey<Key extends object, Value extends NonNullable<unknown>>(
  compute: (key: Key) => Value,
): (key: Key) => Value {
  const slot = Symbol();
  return (key) => {
    const slots = key as Record<symbol, Value>;
    // Not enumerable, so that a copy made by spreading starts afresh.
    return slots[slot] ?? (Object.defineProperty(slots, slot, { value: compute(key) })[slot] as Value);
  };
}

// ast-grep creates a new object each time it returns a node, and finds a parent by descending from the root. Nodes
// reached through `childrenOf` keep their identity, so their parents and other facts can be cached on them.
const PARENT = Symbol();
type Child = Node & { [PARENT]?: Node };

export const childrenOf = memoizeOnKey((node: Node): Node[] => {
  const children = node.children() as Child[];
  for (const child of children) child[PARENT] = node;
  return children;
});

const spanOf = memoizeOnKey((node: Node) => {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
});

export const startOf = (node: Node): number => spanOf(node).start;
export const endOf = (node: Node): number => spanOf(node).end;
export const kindOf = (node?: Node | null): string => (node ? cachedKind(node) : '');
const cachedKind = memoizeOnKey((node: Node) => String(node.kind()));
export const is = (node: Node | null | undefined, ...kinds: string[]): boolean =>
  kinds.includes(kindOf(node));
export const same = (a?: Node | null, b?: Node | null): boolean => !!a && !!b && a.id() === b.id();
export const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.field(name as never) ?? undefined;
export const parentOf = (node?: Node | null): Node | undefined =>
  (node && ((node as Child)[PARENT] ?? node.parent())) ?? undefined;
export const previousOf = (node: Node): Node | null => node.prev();
export const operatorOf = (node?: Node): string => field(node, 'operator')?.text() ?? '';

/** Whether the node is this field of its parent. */
export const isField = (node: Node, name: string): boolean => same(field(parentOf(node), name), node);

/** Returns a node's children without punctuation and comments. */
export const partsOf = (node?: Node): readonly Node[] => (node ? namedParts(node) : []);
const namedParts = memoizeOnKey((node: Node) =>
  childrenOf(node).filter((child) => child.isNamed() && !is(child, 'comment')),
);

/** Binary search: counts the leading items that pass the test. No item may pass after one has failed. */
export function countWhile<T>(items: readonly T[], test: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The last of a node's parts that starts before an offset. */
export const partBefore = (node: Node | undefined, offset: number): Node | undefined =>
  partsOf(node)[countWhile(partsOf(node), (part) => startOf(part) < offset) - 1];

/** The first of a node's parts that ends after an offset. */
export const partAfter = (node: Node | undefined, offset: number): Node | undefined =>
  partsOf(node)[countWhile(partsOf(node), (part) => endOf(part) <= offset)];

export function selfAndAncestors(node: Node): Node[] {
  const nodes = [node];
  for (let above: Child | undefined = node; (above = above[PARENT]);) nodes.push(above);
  return nodes.concat((nodes.at(-1) as Node).ancestors());
}

export const findKinds = (node: Node, ...kinds: string[]): Node[] =>
  node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });

/** The deepest node that holds the range. */
export function nodeAround(root: Node, start: number, end: number): Node {
  for (let node = root; ;) {
    const children = childrenOf(node);
    const child = children[countWhile(children, (each) => endOf(each) < end)];
    if (!child || startOf(child) > start) return node;
    node = child;
  }
}

/** Returns the object that `childrenOf` gives for a node that a search found. */
export const canonicalNode = ({ root }: ParsedFile, found: Node): Node =>
  selfAndAncestors(nodeAround(root, startOf(found), endOf(found))).find((node) => same(node, found)) ?? found;

/** Returns the first node that is more than `maxDepth` levels deep. */
export function nodeDeeperThan(root: Node, maxDepth: number): Node | undefined {
  const pending: [Node, number][] = [[root, 0]];
  for (let next; (next = pending.pop());) {
    const [node, depth] = next;
    if (depth > maxDepth) return node;
    for (const child of node.namedChildren() as Node[]) {
      // Each level takes about two characters or more, so short nodes can be skipped.
      const { start, end } = child.range();
      if (depth + 1 + (end.index - start.index) / 2 > maxDepth) pending.push([child, depth + 1]);
    }
  }
  return undefined;
}

/** The nodes that span exactly the range, innermost first. */
export const nodesAt = (root: Node, start: number, end: number): Node[] =>
  selfAndAncestors(nodeAround(root, start, end)).filter(
    (node) => startOf(node) === start && endOf(node) === end,
  );

const words = (text: string) => text.trim().split(/\s+/);

export const FUNCTIONS = words(`arrow_function function_expression function_declaration method_definition
  generator_function generator_function_declaration`);

/** Expressions that never need parentheses. */
export const PRIMARIES = words(`identifier member_expression subscript_expression call_expression string
  template_string array regex true false null undefined this parenthesized_expression non_null_expression`);

export const EXPRESSIONS = [
  ...PRIMARIES,
  ...words(`number object new_expression await_expression unary_expression binary_expression
  ternary_expression update_expression assignment_expression augmented_assignment_expression arrow_function
  function_expression as_expression satisfies_expression jsx_element jsx_self_closing_element`),
];

const operator = (regex: string) => ({ kind: 'binary_expression', has: { field: 'operator', regex } });
const [NULLISH, LOGICAL] = [operator('^[?][?]$'), operator('^([|][|]|&&)$')];

/** The grammar accepts `a || b ?? c`, but JavaScript does not. */
const SYNTAX_ERROR = {
  any: [{ kind: 'ERROR' }, { all: [NULLISH, { has: LOGICAL }] }, { all: [LOGICAL, { has: NULLISH }] }],
};

// The full rule is used only when needed, because compiling its regular expressions costs more than searching a few
// lines.
export const countSyntaxErrors = ({ root, text }: ParsedFile): number =>
  root.findAll({ rule: text.includes('??') ? SYNTAX_ERROR : { kind: 'ERROR' } }).length;

/** The name of the nearest function that has one, or failing that, of the top-level variable. */
export function functionAround(node: Node): string | undefined {
  for (const each of selfAndAncestors(node).filter((outer) => is(outer, ...FUNCTIONS))) {
    const holder = parentOf(each);
    const held = isField(each, 'value') ? (field(holder, 'name') ?? field(holder, 'key')) : undefined;
    const name = field(each, 'name') ?? held;
    if (name) return name.text();
  }
  const variable = selfAndAncestors(node).findLast((outer) => is(outer, 'variable_declarator'));
  return is(field(variable, 'name'), 'identifier') ? field(variable, 'name')?.text() : undefined;
}
