import { bindingsOf, identifiersIn, type Binding } from './scope.ts';
import {
  endOf,
  field,
  FUNCTIONS,
  is,
  memoizeOnKey,
  same,
  selfAndAncestors,
  startOf,
  type Node,
} from './syntax.ts';

const MAX_NAMES = 10;

interface Local {
  name: string;
  /**
   * The offset from which the variable holds a value. Infinity for a function, or a declaration with no initialiser.
   */
  setAt: number;
  isParameter: boolean;
}

function toLocal({ name, kind, node, declaration, scope }: Binding): Local {
  const isParameter = kind === 'parameter' || same(declaration, scope);
  const [body, value] = [field(scope, 'body'), field(declaration, 'value')];
  if (isParameter) return { name, isParameter, setAt: Math.max(startOf(node) + 1, body ? startOf(body) : 0) };
  const isValue = kind === 'variable' && value && !is(value, ...FUNCTIONS) && !is(scope, 'switch_body');
  return { name, isParameter, setAt: isValue ? endOf(declaration) : Infinity };
}

const localsOf = memoizeOnKey((scope: Node) => {
  const byName = new Map(bindingsOf(scope).map((binding) => [binding.name, toLocal(binding)]));
  return { byName, values: [...byName.values()].filter(({ setAt }) => setAt < Infinity) };
});

/**
 * Returns the local variables that hold a value when a range starts: first those that the range reads, then its
 * function's parameters, then the rest.
 */
export const namesAt = memoizeOnKey((range: Node): string[] => {
  const start = startOf(range);
  const around = selfAndAncestors(range).slice(0, -1);
  const scopes = around.map(localsOf);
  // A function declaration is hoisted, so it may run before the variables above it are set.
  const hoisted = around.findIndex((each) =>
    is(each, 'function_declaration', 'generator_function_declaration'),
  );
  const isReady = (local: Local | undefined, level: number) =>
    !!local && local.setAt <= start && (local.isParameter || hoisted < 0 || level <= hoisted);
  const levelOf = (name: string) => scopes.findIndex(({ byName }) => byName.has(name));

  function* candidates(): Generator<string> {
    for (const use of identifiersIn(range)) if (!is(use, 'type_identifier')) yield use.text();
    const fn = around.findIndex((each, level) => level > 0 && is(each, ...FUNCTIONS));
    for (const { name } of scopes[fn]?.values ?? []) if (levelOf(name) === fn) yield name;
    for (const [level, { values }] of scopes.entries())
      for (let index = values.length; index--;)
        if (isReady(values[index], level)) yield (values[index] as Local).name;
  }

  const names = new Set<string>();
  for (const name of candidates()) {
    const level = levelOf(name);
    if (isReady(scopes[level]?.byName.get(name), level) && names.add(name).size === MAX_NAMES) break;
  }
  return [...names];
});
