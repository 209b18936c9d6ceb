import { posix } from 'node:path';
import { word, type Tree } from '../../core/index.ts';
import { over, removal, type TextEdit } from './edit.ts';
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
import { declared } from './unused.ts';

/** Edits by file. */
export type Edits = [path: string, edits: TextEdit[]][];

/** Takes the last parameter from a function, and its argument from each call. Nothing, unless all calls are known. */
export function dropParameter(
  tree: Tree,
  source: ParsedFile,
  { scope: fn, declaration }: Binding,
  isSource: (path: string) => boolean,
): Edits | undefined {
  const parameters = parametersOf(fn);
  if (!same(parameters.at(-1), declaration) || declaration.text().startsWith('...')) return undefined;
  const own = is(declaration, 'identifier') ? over(declaration, '()') : removal(source, declaration);
  if (!own) return undefined;
  // A callback's caller is not ours. Express tells an error handler by its four parameters.
  if (is(parentOf(fn), 'arguments')) return parameters.length < 4 ? [[source.path, [own]]] : undefined;

  const holder = is(parentOf(fn), 'variable_declarator') ? parentOf(fn) : fn;
  const name = field(holder, 'name');
  const binding = name && is(name, 'identifier') ? resolve(parentOf(holder) ?? name, name.text()) : undefined;
  if (!binding || !same(binding.node, name)) return undefined;

  const users: [ParsedFile, Binding][] = [[source, binding]];
  const mention = new RegExp(word(binding.name));
  const stem = (path: string) => posix.parse(path.replace(/\/index(\.\w+)?$/, '')).name;
  for (const [path, { bytes }] of isExported(binding) ? tree : []) {
    if (path === source.path || !isScript(path) || !mention.test(bytes.toString())) continue;
    const other = isSource(path) ? sourceIn(tree, path) : undefined;
    const imported = other && declared(other, binding.name).find(({ kind }) => kind === 'import');
    const from = field(imported?.declaration, 'source')?.text().slice(1, -1);
    if (!other || !imported || stem(from ?? '') !== stem(source.path)) return undefined;
    users.push([other, imported]);
  }

  const all: Edits = [];
  for (const [file, each] of users) {
    const edits = file === source ? [own] : [];
    for (const use of usesOf(each)) {
      const given = partsOf(field(parentOf(use), 'arguments'));
      if (!isField(use, 'function') || given.length > parameters.length) return undefined;
      if (given.some((argument) => is(argument, 'spread_element'))) return undefined;
      const last = given[parameters.length - 1];
      if (!last) continue;
      const edit = isPure(last) && removal(file, last);
      if (!edit) return undefined;
      edits.push(edit);
    }
    all.push([file.path, edits]);
  }
  return all;
}
