// Finds and removes useless code that a change can leave behind, and that no author would write.
import { newLineAt, removeNode, replaceNode, type TextEdit } from './edit.ts';
import { isPure } from './pure.ts';
import { isAssigned, isExported, resolve, usesOf } from './scope.ts';
import {
  endOf,
  field,
  is,
  parentOf,
  partsOf,
  same,
  startOf,
  type Matcher,
  type Node,
  type ParsedFile,
} from './syntax.ts';

interface Leftover {
  rule: Matcher['rule'];
  /** Returns the edits that remove the leftover. If there are none, the site is dropped. */
  fix?: (source: ParsedFile, node: Node) => (TextEdit | undefined)[] | undefined;
}

const patterns = (...list: string[]) => ({ any: list.map((pattern) => ({ pattern })) });
const captured = (node: Node, name: string) => node.getMatch(name)?.text() ?? '';
const NOTHING_INSIDE = { regex: String.raw`^.\s*.$` };

const LEFTOVERS: Leftover[] = [
  {
    rule: { kind: 'expression_statement', has: { pattern: '$A = $A' } },
    fix: (source, node) => [removeNode(source, node)],
  },
  {
    rule: {
      kind: 'expression_statement',
      has: { any: [{ kind: 'identifier' }, { kind: 'member_expression' }] },
    },
    fix: (source, node) => [isPure(node) ? removeNode(source, node) : undefined],
  },
  {
    rule: patterns('$A.map(($B) => $B)', '$A.map($B => $B)'),
    fix: (_, node) => [replaceNode(node, captured(node, 'A'))],
  },
  {
    rule: { pattern: '$_ ? $A : $A' },
    fix: (_, node) => [isPure(field(node, 'condition')) ? replaceNode(node, captured(node, 'A')) : undefined],
  },
  {
    rule: {
      kind: 'pair',
      regex: String.raw`^[\w$]+: [\w$]+$`,
      pattern: { context: '({ $A: $A })', selector: 'pair' },
    },
    fix: (_, node) => [replaceNode(node, captured(node, 'A'))],
  },
  {
    rule: {
      kind: 'lexical_declaration',
      regex: '^const',
      has: { all: ['name', 'value'].map((name) => ({ has: { field: name, kind: 'identifier' } })) },
    },
    fix: inlineAlias,
  },
  {
    rule: { kind: 'statement_block', ...NOTHING_INSIDE },
    fix(source, node) {
      const branch = parentOf(node);
      if (is(branch, 'finally_clause')) return [dropFinally(source, branch as Node)];
      const doesNothing =
        is(branch, 'if_statement') && !field(branch, 'alternative') && isPure(field(branch, 'condition'));
      return branch && doesNothing ? [removeNode(source, branch)] : undefined;
    },
  },
  { rule: { kind: 'object', ...NOTHING_INSIDE, inside: { any: [{ kind: 'arguments' }, { kind: 'pair' }] } } },
  { rule: patterns('($A) => $A', '$A => $A', '$A === $A', '({ ...$A, ...$A })') },
  { rule: { kind: 'ternary_expression', has: { field: 'condition', regex: '^(true|false)$' } } },
  { rule: { kind: 'binary_expression', regex: String.raw`^(true|false) (&&|\|\|)|(&&|\|\|) (true|false)$` } },
  {
    rule: {
      kind: 'statement_block',
      inside: { kind: 'try_statement', field: 'body' },
      not: { regex: String.raw`\(|\b(await|throw)\b` },
    },
  },
  { rule: { kind: 'string', regex: 'Stryker was here' } },
];

/**
 * Returns the edits that remove the first leftover that the clean file lacks: an empty list if there is no leftover,
 * and undefined if it cannot be removed.
 */
export function fixLeftover(clean: ParsedFile, changed: ParsedFile): TextEdit[] | undefined {
  for (const { rule, fix } of LEFTOVERS) {
    const found = changed.root.findAll({ rule }) as Node[];
    const known = found.length ? clean.root.findAll({ rule }).map((node) => node.text()) : [];
    if (found.length <= known.length) continue;
    const added = found.find((node) => !known.includes(node.text()));
    const edits = added && fix?.(changed, added);
    return edits?.every((edit) => !!edit) ? edits : undefined;
  }
  return [];
}

/**
 * Removes an empty `finally`. With no `catch`, the `try` is removed too, unless that would move a declaration or
 * re-indent a template literal.
 */
function dropFinally(source: ParsedFile, clause: Node): TextEdit | undefined {
  const statement = parentOf(clause);
  const [body, handler] = [field(statement, 'body'), field(statement, 'handler')];
  if (handler) return { start: endOf(handler), end: endOf(clause), text: '' };
  const [first] = partsOf(body);
  if (!statement || !body || !first || !is(parentOf(statement), 'statement_block')) return undefined;
  if (/\b(?:const|let|function|class)\b|`/.test(body.text())) return undefined;
  const inner = body.text().slice(1, -1).trim();
  return replaceNode(
    statement,
    inner.replaceAll(newLineAt(source, startOf(first)), newLineAt(source, startOf(statement))),
  );
}

/** Removes an alias such as `const trimmed = value`, and replaces its uses with `value`. */
function inlineAlias(source: ParsedFile, statement: Node): (TextEdit | undefined)[] | undefined {
  const [declarator, another] = partsOf(statement);
  const [name, value] = [field(declarator, 'name'), field(declarator, 'value')];
  const [alias, original] = [name && resolve(name), value && resolve(value)];
  if (another || !alias || !original || isExported(alias) || usesOf(original).some(isAssigned))
    return undefined;
  const renamed = usesOf(alias).map((use) => {
    if (!same(resolve(use, original.name)?.node, original.node)) return undefined;
    return replaceNode(use, is(use, 'identifier') ? original.name : `${alias.name}: ${original.name}`);
  });
  return [removeNode(source, statement), ...renamed];
}
