// Picks the tests that can tell a tree from clean code. Whatever the map cannot be sure of runs.
import { isDeepStrictEqual } from 'node:util';
import { testId, type SuiteSelection } from '../../../contract/host.ts';
import { changedPaths, type Tree } from '../../core/index.ts';
import { changedFunctions, sourceIn, textIn, type Host } from '../../source/index.ts';
import type { PreparedBench } from '../baseline/prepare.ts';
import { suiteName } from '../suite/filter.ts';
import { functionId } from './marks.ts';
import type { SuitePart, TestMap } from './take.ts';
import type { SuiteTrace } from './trace.ts';

/** A type checker or a linter that runs among the tests judges code that no test reaches. */
const STATIC_CHECKS =
  /\bts-jest\b|--typecheck\b|\btypecheck: *\{|(?:from |require\()['"](?:eslint|typescript|tsd|prettier)['"]/;
const MAY_SET_UP_TESTS = /(?:^|\/)package\.json$|test|spec|vite|jest/i;

interface ChangedCode {
  paths: string[];
  functions: Set<string>;
}

/** Undefined unless every change lies inside the functions of a script that both trees have. */
function changedCode({ tree: clean }: Host, tree: Tree): ChangedCode | undefined {
  const paths = changedPaths(clean, tree);
  const functions = new Set<string>();
  for (const path of paths) {
    const [before, after] = [sourceIn(clean, path), sourceIn(tree, path)];
    const isSameMode = clean.get(path)?.executable === tree.get(path)?.executable;
    const starts = before && after && isSameMode && changedFunctions(before, after);
    if (!starts) return undefined;
    for (const start of starts) functions.add(functionId(path, start));
  }
  return { paths, functions };
}

const sameItems = (a: string[], b: string[]) => isDeepStrictEqual(new Set(a), new Set(b));
const entersSame = (a: SuiteTrace, b?: SuiteTrace | null) =>
  !!b && sameItems([...a.inReads, ...a.elsewhere], [...b.inReads, ...b.elsewhere]);

/**
 * The parts of a suite that reach the changed code, or undefined if it must run whole. A test may take another path by
 * chance, so none is left out before three runs agree, as with the baseline.
 */
async function reachingParts(
  map: TestMap,
  index: number,
  changed: ChangedCode,
): Promise<SuitePart[] | undefined> {
  const isChanged = (id: string) => changed.functions.has(id);
  const reaches = (trace: SuiteTrace) => trace.inReads.some(isChanged);
  // Code that runs anywhere but in a read may leave state for tests that never reach it.
  const mayLeaveState = (trace: SuiteTrace) => trace.elsewhere.some(isChanged);
  const run = async (nth: number) => (await map.suites(nth))[index];

  const first = await run(1);
  if (!first || mayLeaveState(first) || !changed.paths.every((path) => first.watchedFiles.includes(path)))
    return undefined;
  if (!reaches(first))
    return entersSame(first, await run(2)) && entersSame(first, await run(3)) ? [] : undefined;

  const parts = await map.parts(index, first);
  const reaching = parts.filter(reaches);
  if (!reaching.length || reaching.length === parts.length || parts.some(mayLeaveState)) return undefined;
  const second = await run(2);
  return second && entersSame(first, second) && sameItems(first.replies, second.replies)
    ? reaching
    : undefined;
}

/** Returns the tests to run on a tree in place of all the host's, or undefined if all must run. */
export async function selectionFor(
  { host, baseline }: PreparedBench,
  map: TestMap,
  tree: Tree,
): Promise<SuiteSelection | undefined> {
  // The map needs a build of its own, which would cost a host with a slow build more than it saves.
  if (host.file.build_cache) return undefined;
  // A flickering test catches a bug only by failing on every buggy copy.
  if (baseline.setAside.some(({ why }) => why === 'flickers')) return undefined;
  if (STATIC_CHECKS.test(textIn(host.tree, (path) => MAY_SET_UP_TESTS.test(path)))) return undefined;
  const changed = changedCode(host, tree);
  if (!changed) return undefined;

  const selection: SuiteSelection = { files: [], leftOut: [] };
  for (const index of host.file.suite.keys()) {
    const parts = await reachingParts(map, index, changed);
    selection.files.push(parts?.flatMap((part) => part.files).sort() ?? null);
    if (!parts) continue;
    const kept = new Set(parts.flatMap((part) => part.passed));
    const own = baseline.passed.filter(({ suite }) => suite === suiteName(host.file, index));
    selection.leftOut = selection.leftOut.concat(own.map(testId).filter((id) => !kept.has(id)));
  }
  return selection.leftOut.length ? selection : undefined;
}
