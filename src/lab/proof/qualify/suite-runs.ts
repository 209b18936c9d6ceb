// Drops the suite runs of an admission that could show nothing new. docs/qualification.md has the rules.
import { isDeepStrictEqual } from 'node:util';
import type { SuiteSelection } from '../../../contract/host.ts';
import type { Reason } from '../../../contract/verdict.ts';
import { changedPaths, type Tree } from '../../core/index.ts';
import {
  keptBaseline,
  selectionFor,
  TestMap,
  type CopySpec,
  type PreparedBench,
} from '../../engine/index.ts';

/** Returns the stages with the whole suite on the first buggy copy, and on the others only what they need of it. */
export async function withFewerSuiteRuns(
  bench: PreparedBench,
  stages: CopySpec[][],
  jobs?: number,
): Promise<CopySpec[][]> {
  const { host, baseline } = bench;
  // Another environment's baseline says nothing of this one.
  if (!isDeepStrictEqual(baseline, await keptBaseline(bench))) return stages;
  // What the baseline could not count is judged by how it does on clean code now.
  const needsCleanRun = baseline.setAside.length > 0 || baseline.faults.length > 0;
  const firstBuggy = stages.flat().find(({ state }) => state === 'buggy');
  const map = new TestMap(bench, jobs);
  const selections = new Map<Tree, SuiteSelection | undefined>();
  for (const { state, tree } of stages.flat()) {
    if (state !== 'clean' && state !== 'fixed' && !selections.has(tree))
      selections.set(tree, await selectionFor(bench, map, tree));
  }

  function narrowed(copy: CopySpec): CopySpec {
    if (!copy.suite || copy === firstBuggy || (copy.state === 'clean' && needsCleanRun)) return copy;
    if (!changedPaths(host.tree, copy.tree).length && copy.state !== 'buggy')
      return { ...copy, suite: false, suiteScope: 'baseline' };
    const selection = selections.get(copy.tree);
    if (!selection) return copy;
    if (selection.files.some((files) => files?.length !== 0))
      return { ...copy, selection, suiteScope: 'selection' };
    // A suite's command may do more than run tests. It has run on the buggy tree, but on no probe's.
    return copy.state === 'buggy' ? { ...copy, suite: false, suiteScope: 'unreached' } : copy;
  }
  return stages.map((copies) => copies.map((copy) => ({ ...narrowed(copy), suiteLast: true })));
}

const MAY_BE_THE_SUITES = ['suite_catches_bug', 'suite_fails_without_bug', 'probe_broken', 'test_not_run'];

/**
 * A suite may have begun to fail on clean code since its baseline, as with the date. Returns the copy that tells, if the
 * reasons may be due to that.
 */
export function cleanSuiteCopy(plan: CopySpec[], reasons: Reason[]): CopySpec | undefined {
  const clean = plan.find(({ state, suiteScope }) => state === 'clean' && suiteScope === 'baseline');
  if (!clean || !reasons.some(({ code }) => MAY_BE_THE_SUITES.includes(code))) return undefined;
  return { ...clean, id: 'clean 2', suite: true, suiteScope: 'whole', record: false, freshRunner: false };
}
