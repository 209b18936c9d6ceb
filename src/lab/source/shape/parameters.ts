import { posix } from 'node:path';
import { wholeWordPattern, type Tree } from '../../core/index.ts';
import { removeNode, replaceNode, type TextEdit } from './edit.ts';
import { isPure } from './pure.ts';
import { isExported, parametersOf, resolve, usesOf, type Binding } from './scope.ts';
import {
  field,
  is,
  isField,
  isScript,
  parentOf,
  partsOf,
  same,
  sourceIn,
  type ParsedFile,
} from './syntax.ts';
import { bindingsNamed } from './unused.ts';

/** Edits by file. */
export type Edits = [path: string, edits: TextEdit[]][];

/**
 * Removes a function's last parameter, and the matching argument from each call. Returns undefined unless all calls are
 * known.
 */
export function dropParameter(
  tree: Tree,
  source: ParsedFile,
  { scope: fn, declaration }: Binding,
  isSource: (path: string) => boolean,
): Edits | undefined {
  const parameters = parametersOf(fn);
  if (!same(parameters.at(-1), declaration) || declaration.text().startsWith('...')) return undefined;
  const parameterEdit = is(declaration, 'identifier')
    ? replaceNode(declaration, '()')
    : removeNode(source, declaration);
  if (!parameterEdit) return undefined;
  // A callback has no call of ours to edit. Express recognises an error handler by its four parameters, so those must
  // stay.
  if (is(parentOf(fn), 'arguments'))
    return parameters.length < 4 ? [[source.path, [parameterEdit]]] : undefined;

  const holder = is(parentOf(fn), 'variable_declarator') ? parentOf(fn) : fn;
  const name = field(holder, 'name');
  const binding = name && is(name, 'identifier') ? resolve(parentOf(holder) ?? name, name.text()) : undefined;
  if (!binding || !same(binding.node, name)) return undefined;

  const users: [ParsedFile, Binding][] = [[source, binding]];
  const mention = new RegExp(wholeWordPattern(binding.name));
  const stem = (path: string) => posix.parse(path.replace(/\/index(\.\w+)?$/, '')).name;
  for (const [path, { bytes }] of isExported(binding) ? tree : []) {
    if (path === source.path || !isScript(path) || !mention.test(bytes.toString())) continue;
    const other = isSource(path) ? sourceIn(tree, path) : undefined;
    const imported = other && bindingsNamed(other, binding.name).find(({ kind }) => kind === 'import');
    const from = field(imported?.declaration, 'source')?.text().slice(1, -1);
    if (!other || !imported || stem(from ?? '') !== stem(source.path)) return undefined;
    users.push([other, imported]);
  }

  const all: Edits = [];
  for (const [file, each] of users) {
    const edits = file === source ? [parameterEdit] : [];
    for (const use of usesOf(each)) {
      const args = partsOf(field(parentOf(use), 'arguments'));
      if (!isField(use, 'function') || args.length > parameters.length) return undefined;
      if (args.some((argument) => is(argument, 'spread_element'))) return undefined;
      const last = args[parameters.length - 1];
      if (!last) continue;
      const edit = isPure(last) && removeNode(file, last);
      if (!edit) return undefined;
      edits.push(edit);
    }
    all.push([file.path, edits]);
  }
  return all;
}
