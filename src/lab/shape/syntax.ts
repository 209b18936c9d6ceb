import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type * as AstGrep from '@ast-grep/napi';
import type { Tree } from '../tree/tree.ts';

export type Node = AstGrep.SgNode;
export type Matcher = AstGrep.NapiConfig;

/** JavaScript is read as TSX, so that one set of node kinds serves every file. */
export type Grammar = 'Tsx' | 'TypeScript';

/** A parsed file. Offsets count the UTF-16 units of `text`. */
export interface Source {
  path: string;
  text: string;
  grammar: Grammar;
  root: Node;
}

// A native module, which commands that plant nothing should not need.
let astGrep: typeof AstGrep | undefined;

export function parse(path: string, text: string): Source {
  astGrep ??= createRequire(import.meta.url)('@ast-grep/napi') as typeof AstGrep;
  const grammar = /\.[cm]?ts$/.test(path) ? 'TypeScript' : 'Tsx';
  return { path, text, grammar, root: astGrep.parse(grammar, text).root() };
}

export const isScript = (path: string): boolean => /(?<!\.d|\.min)\.(?:[cm]?[jt]s|[jt]sx)$/.test(path);

/** Nothing for other languages, or for bytes that would not survive being written back. */
export function sourceIn(tree: Tree, path: string): Source | undefined {
  const bytes = tree.get(path)?.bytes;
  return bytes && isScript(path) && isUtf8(bytes) ? parse(path, bytes.toString()) : undefined;
}

export const startOf = (node: Node): number => node.range().start.index;
export const endOf = (node: Node): number => node.range().end.index;
export const kindOf = (node?: Node | null): string => (node ? String(node.kind()) : '');
export const is = (node: Node | null | undefined, ...kinds: string[]): boolean =>
  kinds.includes(kindOf(node));
export const same = (a?: Node | null, b?: Node | null): boolean => !!a && !!b && a.id() === b.id();
export const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.field(name as never) ?? undefined;
export const parentOf = (node?: Node | null): Node | undefined =>
  (node?.parent() as Node | null) ?? undefined;
export const previousOf = (node: Node): Node | null => node.prev();
export const operatorOf = (node?: Node): string => field(node, 'operator')?.text() ?? '';

/** Whether the node is this field of its parent. */
export const isField = (node: Node, name: string): boolean => same(field(parentOf(node), name), node);

/** Children, less punctuation and comments. */
export const partsOf = (node?: Node): Node[] =>
  ((node?.children() ?? []) as Node[]).filter((child) => child.isNamed() && !is(child, 'comment'));

/** The node, then its ancestors. */
export const upFrom = (node: Node): Node[] => [node, ...(node.ancestors() as Node[])];

export const findKinds = (node: Node, ...kinds: string[]): Node[] =>
  node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });

/** The deepest node that holds the range. */
export function nodeAround(root: Node, start: number, end: number): Node {
  const child = (root.children() as Node[]).find((each) => startOf(each) <= start && end <= endOf(each));
  return child ? nodeAround(child, start, end) : root;
}

/** The nodes that span exactly the range, innermost first. */
export const nodesAt = (root: Node, start: number, end: number): Node[] =>
  upFrom(nodeAround(root, start, end)).filter((node) => startOf(node) === start && endOf(node) === end);

const words = (text: string) => text.trim().split(/\s+/);

export const FUNCTIONS = words(`arrow_function function_expression function_declaration method_definition
  generator_function generator_function_declaration`);

/** Expressions that need parentheses nowhere. */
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

/** The grammar lets `a || b ?? c` pass, and JavaScript does not. */
const FAULT = {
  any: [{ kind: 'ERROR' }, { all: [NULLISH, { has: LOGICAL }] }, { all: [LOGICAL, { has: NULLISH }] }],
};

export const faultsIn = ({ root }: Source): number => root.findAll({ rule: FAULT }).length;

/** The name of the nearest function that has one, or failing that, of the top-level variable. */
export function functionAround(node: Node): string | undefined {
  for (const each of upFrom(node).filter((outer) => is(outer, ...FUNCTIONS))) {
    const holder = parentOf(each);
    const held = isField(each, 'value') ? (field(holder, 'name') ?? field(holder, 'key')) : undefined;
    const name = field(each, 'name') ?? held;
    if (name) return name.text();
  }
  const variable = upFrom(node).findLast((outer) => is(outer, 'variable_declarator'));
  return is(field(variable, 'name'), 'identifier') ? field(variable, 'name')?.text() : undefined;
}
