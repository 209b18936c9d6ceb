// Runs a suite, or some of its tests, with some sites' bugs switched on.
import { testId, testLabel, type Baseline, type Suite } from '../../../../contract/host.ts';
import type { TestResult } from '../../../../contract/observations.ts';
import type { Switches, TestSpan } from '../../../../runner/protocol.cts';
import { shellWord } from '../../../core/index.ts';
import {
  commandOptions,
  CopyFailure,
  fails,
  fileFilter,
  instrumentCommand,
  isSelectable,
  limitMs,
  runCommand,
  runSuite,
  suiteName,
  withOnlyFiles,
  withPlaywrightOptions,
  type MutantCopy,
} from '../../../engine/index.ts';

/** A faster file is run whole, because verifying a selection of its tests on clean code would take longer. */
const QUICK_FILE_MS = 2500;

export interface SuiteFailure {
  why: string;
  /** Absent if the run failed outside any test. */
  test?: TestResult;
}

/** Some tests, by file. Playwright gets their filters, and any other runner the whole files. */
export type Selection = Map<string, string[]>;

export function selectTests(wanted: TestSpan[], all: TestSpan[]): Selection {
  const selection: Selection = new Map();
  for (const file of [...new Set(wanted.map((test) => test.file))].sort()) {
    const inFile = (tests: TestSpan[]) => tests.filter((test) => test.file === file);
    const ms = inFile(all).reduce((sum, { at, until }) => sum + until - at, 0);
    const pattern = fileFilter(file);
    const lines = [...new Set(inFile(wanted).map(({ line }) => line))];
    selection.set(
      file,
      ms < QUICK_FILE_MS || lines.includes(undefined) ? [pattern] : lines.map((line) => `${pattern}:${line}`),
    );
  }
  return selection;
}

/**
 * Has Playwright compile the tests, and keeps the result for this copy's later runs. That halves the time of a short
 * run.
 */
export async function compileTests(mutantCopy: MutantCopy, index: number): Promise<void> {
  const { copy } = mutantCopy;
  const suite = copy.bench.host.file.suite[index] as Suite;
  if (copy.env.PWTEST_CACHE_DIR) return;
  await mutantCopy.reset({});
  copy.env.PWTEST_CACHE_DIR = `${copy.sandbox.root}/lab/compiled`;
  const { command, env } = await instrumentCommand(copy, withPlaywrightOptions(suite, ['--list']));
  const { bench, sandbox } = copy;
  await runCommand(sandbox, command, {
    ...commandOptions(bench, env, suite.dir),
    limitMs: limitMs(bench, 'suite'),
    signal: bench.job.signal,
  });
  await sandbox.checkpoint();
}

/** Returns the failures that the baseline has not set aside. A Playwright run stops at the first one. */
export async function runSuiteWithSwitches(
  mutantCopy: MutantCopy,
  baseline: Baseline,
  index: number,
  switches: Switches,
  selection?: Selection,
): Promise<SuiteFailure[]> {
  const { copy } = mutantCopy;
  const { file } = copy.bench.host;
  const suite = file.suite[index] as Suite;
  const name = suiteName(file, index);
  const inThisSuite = <T extends { suite: string }>(tests: T[]) =>
    tests.filter((test) => test.suite === name);
  // The tests that fail on clean code too must not end the run.
  const allowed = 1 + inThisSuite(baseline.setAside).filter(({ why }) => why !== 'skipped').length;
  const options = [...[...(selection?.values() ?? [])].flat().map(shellWord), `--max-failures=${allowed}`];

  const limited =
    selection && !isSelectable(suite)
      ? withOnlyFiles(file, suite, [...selection.keys()])
      : withPlaywrightOptions(suite, options);

  try {
    await mutantCopy.reset(switches);
    if (baseline.servers[index] !== 'own') await copy.start();
    const { tests, faults, silence } = await runSuite(copy, index, limited);
    // An entry that the baseline never saw counts too: Mocha reports a failed hook as one.
    const setAside = new Set(baseline.setAside.map(testId));
    const failed = tests.filter((each) => fails(each) && !setAside.has(testId(each)));
    if (failed.length) return failed.map((test) => ({ why: testLabel(test), test }));
    const fault = faults.find((each) => !baseline.faults.includes(each)) ?? silence?.split('\n')[0];
    return fault === undefined ? [] : [{ why: fault }];
  } catch (error) {
    if (!(error instanceof CopyFailure)) throw error;
    return [{ why: error.code === 'timeout' ? 'the suite hangs' : 'the app does not start' }];
  }
}
