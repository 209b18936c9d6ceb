import { namesIn, visibleAt, type Binding } from './scope.ts';
import { endOf, field, FUNCTIONS, is, same, startOf, upFrom, type Node } from './syntax.ts';

const MOST_NAMES = 10;

/** The local values that can be read when a range starts: those that it reads, its function's parameters, then the rest. */
export function namesAt(range: Node): string[] {
  const around = upFrom(range);
  const visible = visibleAt(range);
  const start = startOf(range);

  function isReady({ kind, node, declaration, scope }: Binding): boolean {
    if (startOf(node) >= start || is(scope, 'program', 'switch_body')) return false;
    if (kind === 'parameter' || same(declaration, scope))
      return startOf(field(scope, 'body') ?? range) <= start;
    const value = field(declaration, 'value');
    if (kind !== 'variable' || !value || is(value, ...FUNCTIONS) || endOf(declaration) > start) return false;
    // A function declaration is hoisted, so it may run before the variables above it are set.
    const between = around.slice(
      0,
      around.findIndex((each) => same(each, scope)),
    );
    return !between.some((each) => is(each, 'function_declaration', 'generator_function_declaration'));
  }

  const fn = around.slice(1).find((each) => is(each, ...FUNCTIONS));
  const read = namesIn(range).flatMap((use) =>
    is(use, 'type_identifier') ? [] : (visible.get(use.text()) ?? []),
  );
  const parameters = [...visible.values()].filter(({ scope }) => same(scope, fn));
  const nearestFirst = [...visible.values()].reverse();
  return [...new Set([...read, ...parameters, ...nearestFirst])]
    .filter(isReady)
    .slice(0, MOST_NAMES)
    .map(({ name }) => name);
}
