import { changedPaths, findTells, treeFile, type Tree } from '../../core/index.ts';
import { scopeOf } from '../host/scope.ts';
import { edited, over, type TextEdit } from './edit.ts';
import { foldLines } from './fold.ts';
import { mendLeftover } from './leftovers.ts';
import { dropParameter, type Edits } from './parameters.ts';
import { isAssigned, usesOf, type Binding } from './scope.ts';
import type { Site } from './sites.ts';
import { faultsIn, field, parentOf, partsOf, same, sourceIn, type ParsedFile } from './syntax.ts';
import { dropBinding, holderOf, isStillMentioned, isUnused, lostNames, newly } from './unused.ts';

/** A change that needs more tidying than this is no longer a small slip. */
const MOST_STEPS = 12;
const ALL_BUT_TESTS = scopeOf({ source: ['**'] });

/**
 * The tree with the sites' wrong code, as its author would have left it. Nothing if it cannot be left tidy, or
 * if the sites overlap. Tidying may reach a function's callers, in files that pass `isSource`.
 */
export function plant(
  tree: Tree,
  sites: Site[],
  isSource: (path: string) => boolean = (path) => ALL_BUT_TESTS.isSource(path),
): Tree | undefined {
  let buggy: Tree | undefined = tree;
  for (const file of new Set(sites.map((site) => site.file))) {
    const edits = sites.filter((site) => site.file === file).map((site) => ({ ...site, text: site.wrong }));
    buggy &&= withEdits(buggy, file, edits);
  }

  for (let step = 0; buggy && step <= MOST_STEPS * sites.length; step++) {
    const next = nextStep(tree, buggy, isSource);
    if (!next) return undefined;
    if (!next.length)
      return findTells(tree, buggy).length || !changedPaths(tree, buggy).length ? undefined : buggy;
    for (const [file, edits] of next) buggy &&= withEdits(buggy, file, edits);
  }
  return undefined;
}

/** Nothing if the edits overlap. */
export function withEdits(tree: Tree, path: string, edits: TextEdit[]): Tree | undefined {
  const file = tree.get(path);
  const sorted = edits.toSorted((a, b) => a.start - b.start);
  if (!file || sorted.some(({ start }, index) => start < (sorted[index - 1]?.end ?? 0))) return undefined;
  return new Map(tree).set(path, treeFile(edited(file.bytes.toString(), ...edits), file.executable));
}

/** No edits once the tree is tidy, and nothing if it cannot be made so. */
function nextStep(tree: Tree, buggy: Tree, isSource: (path: string) => boolean): Edits | undefined {
  for (const path of changedPaths(tree, buggy)) {
    const [clean, now] = [sourceIn(tree, path), sourceIn(buggy, path)];
    if (!clean || !now || faultsIn(now) > faultsIn(clean)) return undefined;
    const mended = mendLeftover(clean, now);
    if (mended?.length !== 0) return mended && [[path, mended]];

    const lost = lostNames(clean, now);
    const unused = lost.flatMap((name) => newly(clean, now, name, isUnused));
    for (const binding of unused) {
      const edits = drop(buggy, now, binding, isSource);
      if (edits) return edits;
    }
    if (unused.length || lost.some((name) => isStillMentioned(now, name))) return undefined;

    const [constant] = lost.flatMap((name) => newly(clean, now, name, isNeedlessLet));
    const keyword = field(parentOf(constant?.declaration), 'kind');
    if (keyword) return [[path, [over(keyword, 'const')]]];
    const fold = foldLines(clean, now);
    if (fold) return [[path, [fold]]];
  }
  return [];
}

function drop(
  tree: Tree,
  source: ParsedFile,
  binding: Binding,
  isSource: (path: string) => boolean,
): Edits | undefined {
  if (binding.kind === 'parameter' && same(holderOf(binding.node), binding.declaration))
    return usesOf(binding).length ? undefined : dropParameter(tree, source, binding, isSource);
  const edit = dropBinding(source, binding);
  return edit && [[source.path, [edit]]];
}

function isNeedlessLet(binding: Binding): boolean {
  const { node, declaration } = binding;
  const statement = parentOf(declaration);
  const isAlone = same(field(declaration, 'name'), node) && partsOf(statement).length === 1;
  const isSet = field(statement, 'kind')?.text() === 'let' && !!field(declaration, 'value');
  return isAlone && isSet && !usesOf(binding).some(isAssigned);
}
