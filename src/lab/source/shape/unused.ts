import { wholeWordPattern } from '../../core/index.ts';
import { removeNode, replaceNode, type TextEdit } from './edit.ts';
import { isPure } from './pure.ts';
import { identifiersIn, isAssigned, isExported, resolve, usesOf, type Binding } from './scope.ts';
import {
  endOf,
  field,
  functionAround,
  is,
  parentOf,
  partsOf,
  same,
  startOf,
  type Node,
  type ParsedFile,
} from './syntax.ts';

/** Returns the names that occur less often in `changed` than in `clean`. Only those can have become unused. */
export function lostNames(clean: ParsedFile, changed: ParsedFile): string[] {
  const balance = new Map<string, number>();
  for (const [{ root }, step] of [
    [clean, 1],
    [changed, -1],
  ] as const)
    for (const name of identifiersIn(root).map((node) => node.text()))
      balance.set(name, (balance.get(name) ?? 0) + step);
  return [...balance].filter(([, lost]) => lost > 0).map(([name]) => name);
}

export const bindingsNamed = ({ root }: ParsedFile, name: string): Binding[] =>
  identifiersIn(root, name).flatMap((node) =>
    [resolve(node) ?? []].flat().filter((each) => same(each.node, node)),
  );

/** Returns the bindings of a name that pass the test in the changed file, but did not in the clean one. */
export function newlyMatchingBindings(
  clean: ParsedFile,
  changed: ParsedFile,
  name: string,
  test: (binding: Binding) => boolean,
): Binding[] {
  const keyOf = ({ kind, node }: Binding) => `${kind} ${functionAround(node)}`;
  const found = bindingsNamed(changed, name).filter(test);
  const known = new Set(found.length ? bindingsNamed(clean, name).filter(test).map(keyOf) : []);
  return found.filter((binding) => !known.has(keyOf(binding)));
}

export const isUnused = (binding: Binding): boolean =>
  !isExported(binding) && usesOf(binding).every(isAssigned);

/**
 * Returns the node to remove in order to remove a name: its part of a pattern or import, or the whole statement if it
 * is the only name.
 */
export function removableUnit(node: Node): Node {
  const parent = parentOf(node);
  if (!parent || is(parent, 'formal_parameters', 'arrow_function')) return node;
  const isList = is(
    parent,
    'object_pattern',
    'array_pattern',
    'named_imports',
    'import_clause',
    'lexical_declaration',
    'variable_declaration',
  );
  if (isList) return partsOf(parent).length > 1 ? node : removableUnit(parent);
  const isWhole = /_pattern$|_parameter$|^import_|^namespace_import$|^variable_declarator$|_declaration$/;
  return isWhole.test(String(parent.kind())) ? removableUnit(parent) : node;
}

/**
 * Returns an edit that removes an unused binding, or undefined if that would change behaviour. `dropParameter` handles
 * whole parameters.
 */
export function dropBinding(source: ParsedFile, binding: Binding): TextEdit | undefined {
  if (usesOf(binding).length) return undefined;
  const holder = removableUnit(binding.node);
  const list = parentOf(holder);
  const items = partsOf(list);
  if (is(list, 'array_pattern') && !same(items.at(-1), holder)) return undefined;
  if (items.some((item) => is(item, 'rest_pattern') && !same(item, holder))) return undefined;
  if (is(list, 'import_clause')) {
    const kept = items.find((item) => !same(item, holder));
    return list && kept && replaceNode(list, kept.text());
  }
  if (is(list, 'catch_clause')) {
    const body = field(list, 'body');
    return list && body && { start: startOf(list), end: endOf(list), text: `catch ${body.text()}` };
  }
  return isPure(holder) ? removeNode(source, holder) : withoutResultVariable(holder);
}

const WRITES = /\.(?:delete|destroy|remove|update|insert|create|save|run)\w*\(/;

/**
 * Turns `const result = await db.delete(…)` into the bare call. Only for writes: a read with an unused result would
 * give the bug away.
 */
function withoutResultVariable(declaration: Node): TextEdit | undefined {
  const [declarator] = partsOf(declaration);
  const value = is(declaration, 'lexical_declaration') ? field(declarator, 'value') : undefined;
  return value && is(value, 'await_expression', 'call_expression') && WRITES.test(value.text())
    ? { start: startOf(declaration), end: startOf(value), text: '' }
    : undefined;
}

/**
 * Whether a comment still mentions a name that the code no longer has. A plain lower-case word counts only in
 * backticks.
 */
export const isStillMentioned = ({ root }: ParsedFile, name: string): boolean =>
  !identifiersIn(root, name).length &&
  (root.findAll({ rule: { kind: 'comment' } }) as Node[]).some((comment) =>
    /^[a-z]+$/.test(name)
      ? comment.text().includes(`\`${name}\``)
      : new RegExp(wholeWordPattern(name)).test(comment.text()),
  );
