import { word } from '../../core/index.ts';
import { over, removal, type TextEdit } from './edit.ts';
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

/** The names that `now` has less often than `clean`. Only those can have fallen out of use. */
export function lostNames(clean: ParsedFile, now: ParsedFile): string[] {
  const balance = new Map<string, number>();
  for (const [{ root }, step] of [
    [clean, 1],
    [now, -1],
  ] as const)
    for (const name of identifiersIn(root).map((node) => node.text()))
      balance.set(name, (balance.get(name) ?? 0) + step);
  return [...balance].filter(([, lost]) => lost > 0).map(([name]) => name);
}

export const declared = ({ root }: ParsedFile, name: string): Binding[] =>
  identifiersIn(root, name).flatMap((node) =>
    [resolve(node) ?? []].flat().filter((each) => same(each.node, node)),
  );

/** Bindings that pass a test now, and did not in the clean file. */
export function newly(
  clean: ParsedFile,
  now: ParsedFile,
  name: string,
  test: (binding: Binding) => boolean,
): Binding[] {
  const keyOf = ({ kind, node }: Binding) => `${kind} ${functionAround(node)}`;
  const found = declared(now, name).filter(test);
  const known = new Set(found.length ? declared(clean, name).filter(test).map(keyOf) : []);
  return found.filter((binding) => !known.has(keyOf(binding)));
}

export const isUnused = (binding: Binding): boolean =>
  !isExported(binding) && usesOf(binding).every(isAssigned);

/** What must go for a name to go: its part of a pattern or an import, or the whole if it is all there is. */
export function holderOf(node: Node): Node {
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
  if (isList) return partsOf(parent).length > 1 ? node : holderOf(parent);
  const isWhole = /_pattern$|_parameter$|^import_|^namespace_import$|^variable_declarator$|_declaration$/;
  return isWhole.test(String(parent.kind())) ? holderOf(parent) : node;
}

/** Nothing, if the code would then do something else. Whole parameters are `dropParameter`'s. */
export function dropBinding(source: ParsedFile, binding: Binding): TextEdit | undefined {
  if (usesOf(binding).length) return undefined;
  const holder = holderOf(binding.node);
  const list = parentOf(holder);
  const items = partsOf(list);
  if (is(list, 'array_pattern') && !same(items.at(-1), holder)) return undefined;
  if (items.some((item) => is(item, 'rest_pattern') && !same(item, holder))) return undefined;
  if (is(list, 'import_clause')) {
    const kept = items.find((item) => !same(item, holder));
    return list && kept && over(list, kept.text());
  }
  if (is(list, 'catch_clause')) {
    const body = field(list, 'body');
    return list && body && { start: startOf(list), end: endOf(list), text: `catch ${body.text()}` };
  }
  return isPure(holder) ? removal(source, holder) : asBareWrite(holder);
}

const WRITES = /\.(?:delete|destroy|remove|update|insert|create|save|run)\w*\(/;

/** `const result = await db.delete(…)` without its variable. A read whose result goes nowhere would be a trace. */
function asBareWrite(declaration: Node): TextEdit | undefined {
  const [declarator] = partsOf(declaration);
  const value = is(declaration, 'lexical_declaration') ? field(declarator, 'value') : undefined;
  return value && is(value, 'await_expression', 'call_expression') && WRITES.test(value.text())
    ? { start: startOf(declaration), end: startOf(value), text: '' }
    : undefined;
}

/** Whether a comment still speaks of a name that the code has lost. Plain words may be about anything. */
export const isStillMentioned = ({ root }: ParsedFile, name: string): boolean =>
  !identifiersIn(root, name).length &&
  (root.findAll({ rule: { kind: 'comment' } }) as Node[]).some((comment) =>
    /^[a-z]+$/.test(name)
      ? comment.text().includes(`\`${name}\``)
      : new RegExp(word(name)).test(comment.text()),
  );
