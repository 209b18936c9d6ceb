// Runs a suite, or some of its tests, with some sites on.
import { testId, testLabel, type Baseline, type Suite } from '../../../contract/host.ts';
import type { TestResult } from '../../../contract/observations.ts';
import type { Switches, TestSpan } from '../../../runner/protocol.cts';
import { shellWord } from '../../core/index.ts';
import {
  commandOptions,
  CopyFailure,
  fails,
  instrumentCommand,
  limitMs,
  runCommand,
  runSuite,
  TAKES_OPTIONS,
  type MutantCopy,
} from '../../engine/index.ts';

/** A file that takes less is run whole: to prove a choice of its tests would take longer. */
const QUICK_FILE_MS = 2500;

export interface Catch {
  why: string;
  /** Absent if the run failed outside any test. */
  test?: TestResult;
}

/** Playwright's filters for some tests, by file. */
export type Selection = Map<string, string[]>;

export const isSelectable = ({ runner, command }: Suite): boolean =>
  runner === 'playwright' && TAKES_OPTIONS.test(command);

export function selectTests(wanted: TestSpan[], all: TestSpan[]): Selection {
  const selection: Selection = new Map();
  for (const file of [...new Set(wanted.map((test) => test.file))].sort()) {
    const inFile = (tests: TestSpan[]) => tests.filter((test) => test.file === file);
    const ms = inFile(all).reduce((sum, { at, until }) => sum + until - at, 0);
    const pattern = `${file.replace(/[^\w/-]/g, '.')}$`;
    const lines = [...new Set(inFile(wanted).map(({ line }) => line))];
    selection.set(
      file,
      ms < QUICK_FILE_MS || lines.includes(undefined) ? [pattern] : lines.map((line) => `${pattern}:${line}`),
    );
  }
  return selection;
}

/** Has Playwright compile the tests, and keeps that for the rig's later runs. It halves the cost of a short one. */
export async function compileTests(rig: MutantCopy, index: number): Promise<void> {
  const { copy } = rig;
  const suite = copy.bench.host.file.suite[index] as Suite;
  await rig.reset({});
  copy.env.PWTEST_CACHE_DIR = `${copy.sandbox.root}/lab/compiled`;
  const { command, env } = await instrumentCommand(copy, withOptions(suite, ['--list']));
  const { bench, sandbox } = copy;
  await runCommand(sandbox, command, {
    ...commandOptions(bench, env, suite.dir),
    limitMs: limitMs(bench, 'suite'),
    signal: bench.job.signal,
  });
  await sandbox.checkpoint();
}

function withOptions(suite: Suite, options: string[]): Suite {
  const changed = (command: string) =>
    isSelectable({ ...suite, command })
      ? command.replace(/\bplaywright test\b/, (start) => [start, ...options].join(' '))
      : command;
  const { command, without_browser } = suite;
  return {
    ...suite,
    command: changed(command),
    without_browser: without_browser && changed(without_browser),
  };
}

/** What fails that the baseline has not set aside. It stops at the first failure, unless each test has a site of its own. */
export async function failuresOf(
  rig: MutantCopy,
  baseline: Baseline,
  index: number,
  switches: Switches,
  selection?: Selection,
): Promise<Catch[]> {
  const { copy } = rig;
  const suites = copy.bench.host.file.suite;
  const suite = suites[index] as Suite;
  const name = suite.name ?? (suites.length > 1 ? `suite ${index + 1}` : '');
  const own = <T extends { suite: string }>(tests: T[]) => tests.filter((test) => test.suite === name);
  // The tests that fail on clean code too must not end the run.
  const allowed = 1 + own(baseline.setAside).filter(({ why }) => why !== 'skipped').length;
  const options = [
    ...[...(selection?.values() ?? [])].flat().map(shellWord),
    ...(switches.trials ? ['--workers=1', '--max-failures=0'] : [`--max-failures=${allowed}`]),
  ];

  try {
    await rig.reset(switches);
    if (baseline.servers[index] !== 'own') await copy.start();
    const { tests, faults, silence } = await runSuite(copy, index, withOptions(suite, options));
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
