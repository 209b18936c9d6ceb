import { changedPaths, findTells, treeFile, type Tree } from '../../core/index.ts';
import { scopeOf } from '../host/scope.ts';
import { applyTextEdits, replaceNode, type TextEdit } from './edit.ts';
import { foldLines } from './fold.ts';
import { fixLeftover } from './leftovers.ts';
import { dropParameter, type Edits } from './parameters.ts';
import { isAssigned, usesOf, type Binding } from './scope.ts';
import type { Site } from './sites.ts';
import { countSyntaxErrors, field, parentOf, partsOf, same, sourceIn, type ParsedFile } from './syntax.ts';
import {
  dropBinding,
  isStillMentioned,
  isUnused,
  lostNames,
  newlyMatchingBindings,
  removableUnit,
} from './unused.ts';

/** A change that needs more tidying than this no longer looks like a small mistake. */
const MAX_TIDY_STEPS = 12;
const ALL_BUT_TESTS = scopeOf({ source: ['**'] });

/**
 * Returns the tree with the sites' wrong code, tidied as its author would have left it. Returns undefined if it cannot
 * be tidied, or if the sites overlap. Tidying may edit a function's callers, in files that pass `isSource`.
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

  for (let step = 0; buggy && step <= MAX_TIDY_STEPS * sites.length; step++) {
    const next = nextTidyStep(tree, buggy, isSource);
    if (!next) return undefined;
    if (!next.length)
      return findTells(tree, buggy).length || !changedPaths(tree, buggy).length ? undefined : buggy;
    for (const [file, edits] of next) buggy &&= withEdits(buggy, file, edits);
  }
  return undefined;
}

/** Returns the tree with the edits applied to one file, or undefined if they overlap. */
export function withEdits(tree: Tree, path: string, edits: TextEdit[]): Tree | undefined {
  const file = tree.get(path);
  const sorted = edits.toSorted((a, b) => a.start - b.start);
  if (!file || sorted.some(({ start }, index) => start < (sorted[index - 1]?.end ?? 0))) return undefined;
  return new Map(tree).set(path, treeFile(applyTextEdits(file.bytes.toString(), ...edits), file.executable));
}

/** Returns the next tidying edits: an empty list once the tree is tidy, and undefined if it cannot be made tidy. */
function nextTidyStep(tree: Tree, buggy: Tree, isSource: (path: string) => boolean): Edits | undefined {
  for (const path of changedPaths(tree, buggy)) {
    const [clean, changed] = [sourceIn(tree, path), sourceIn(buggy, path)];
    if (!clean || !changed || countSyntaxErrors(changed) > countSyntaxErrors(clean)) return undefined;
    const leftoverEdits = fixLeftover(clean, changed);
    if (leftoverEdits?.length !== 0) return leftoverEdits && [[path, leftoverEdits]];

    const lost = lostNames(clean, changed);
    const unused = lost.flatMap((name) => newlyMatchingBindings(clean, changed, name, isUnused));
    for (const binding of unused) {
      const edits = removeUnused(buggy, changed, binding, isSource);
      if (edits) return edits;
    }
    if (unused.length || lost.some((name) => isStillMentioned(changed, name))) return undefined;

    const [constant] = lost.flatMap((name) => newlyMatchingBindings(clean, changed, name, isNeedlessLet));
    const keyword = field(parentOf(constant?.declaration), 'kind');
    if (keyword) return [[path, [replaceNode(keyword, 'const')]]];
    const fold = foldLines(clean, changed);
    if (fold) return [[path, [fold]]];
  }
  return [];
}

function removeUnused(
  tree: Tree,
  source: ParsedFile,
  binding: Binding,
  isSource: (path: string) => boolean,
): Edits | undefined {
  if (binding.kind === 'parameter' && same(removableUnit(binding.node), binding.declaration))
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
