// Where the things that a test touches come from, as far as its syntax tells.
import { posix } from 'node:path';
import { field, is, partsOf, resolve, type Node } from '../../source/index.ts';

/** A call's callee as one word, such as `vi.spyOn`. */
export const calleeOf = (call: Node): string =>
  field(call, 'function')
    ?.text()
    .replace(/[\s?!]/g, '') ?? '';
export const argumentsIn = (call: Node): readonly Node[] => partsOf(field(call, 'arguments'));

/** The text of `'x'`, or of `import('x')`, `require('x')` and `require.resolve('x')`. */
export function specifierIn(node?: Node): string | undefined {
  if (is(node, 'string', 'template_string')) return node?.text().slice(1, -1);
  const loads = node && is(node, 'call_expression') && /^(import|require(\.resolve)?)$/.test(calleeOf(node));
  return loads ? specifierIn(argumentsIn(node)[0]) : undefined;
}

/** `a` in `await a.b(c).d`. A call that loads a module is its own start. */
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

/** The specifier of the module that an expression comes from, through any variables. */
export function moduleOf(node: Node, hops = 0): string | undefined {
  const start = startOfChain(node);
  if (is(start, 'call_expression')) return specifierIn(start);
  const binding = is(start, 'identifier') && hops < 8 ? resolve(start) : undefined;
  if (binding?.kind === 'import') return specifierIn(field(binding.declaration, 'source'));
  const value = binding?.kind === 'variable' ? field(binding.declaration, 'value') : undefined;
  return value && moduleOf(value, hops + 1);
}

const stemOf = (path: string) => path.replace(/\.[cm]?[jt]sx?$/, '').replace(/\/index$|\/$/, '');

/** The files that a specifier in `from` may mean. An alias such as `@/lib/a` is matched by its end. */
export function filesMeant(specifier: string, from: string, files: string[]): string[] {
  if (specifier.startsWith('.')) {
    const wanted = stemOf(posix.join(posix.dirname(from), specifier));
    return files.filter((file) => stemOf(file) === wanted);
  }
  const tail = stemOf(specifier.replace(/^([@~]\/|[#$~@])/, ''));
  const isPackage = tail === specifier && !tail.includes('/');
  return isPackage ? [] : files.filter((file) => `/${stemOf(file)}`.endsWith(`/${tail}`));
}
