// Traces a test's expressions back to the modules that they come from, by syntax alone.
import { posix } from 'node:path';
import { field, is, partsOf, resolve, type Node } from '../../source/index.ts';

/** Returns a call's callee without spaces, `?` or `!`, such as `vi.spyOn`. */
export const calleeText = (call: Node): string =>
  field(call, 'function')
    ?.text()
    .replace(/[\s?!]/g, '') ?? '';
export const argumentsIn = (call: Node): readonly Node[] => partsOf(field(call, 'arguments'));

/** Returns `x` for `'x'`, `import('x')`, `require('x')` and `require.resolve('x')`. */
export function specifierIn(node?: Node): string | undefined {
  if (is(node, 'string', 'template_string')) return node?.text().slice(1, -1);
  const loads =
    node && is(node, 'call_expression') && /^(import|require(\.resolve)?)$/.test(calleeText(node));
  return loads ? specifierIn(argumentsIn(node)[0]) : undefined;
}

/** Returns `a` for `await a.b(c).d`. A call that loads a module counts as the start of its chain. */
export function startOfChain(node: Node): Node {
  if (is(node, 'call_expression') && specifierIn(node)) return node;
  const inner = is(
    node,
    'await_expression',
    'parenthesized_expression',
    'as_expression',
    'non_null_expression',
  )
    ? partsOf(node)[0]
    : (field(node, 'object') ?? field(node, 'function') ?? field(node, 'constructor'));
  return inner ? startOfChain(inner) : node;
}

/** Returns the specifier of the module that an expression comes from, following variables. */
export function originModule(node: Node, hops = 0): string | undefined {
  const start = startOfChain(node);
  if (is(start, 'call_expression')) return specifierIn(start);
  const binding = is(start, 'identifier') && hops < 8 ? resolve(start) : undefined;
  if (binding?.kind === 'import') return specifierIn(field(binding.declaration, 'source'));
  const value = binding?.kind === 'variable' ? field(binding.declaration, 'value') : undefined;
  return value && originModule(value, hops + 1);
}

const withoutExtension = (path: string) => path.replace(/\.[cm]?[jt]sx?$/, '').replace(/\/index$|\/$/, '');

/** Returns the files that a specifier in `from` may refer to. An alias such as `@/lib/a` is matched by its suffix. */
export function filesForSpecifier(specifier: string, from: string, files: string[]): string[] {
  if (specifier.startsWith('.')) {
    const wanted = withoutExtension(posix.join(posix.dirname(from), specifier));
    return files.filter((file) => withoutExtension(file) === wanted);
  }
  const tail = withoutExtension(specifier.replace(/^([@~]\/|[#$~@])/, ''));
  const isPackage = tail === specifier && !tail.includes('/');
  return isPackage ? [] : files.filter((file) => `/${withoutExtension(file)}`.endsWith(`/${tail}`));
}
