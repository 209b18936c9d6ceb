import { stripVTControlCharacters } from 'node:util';
import { POOR_BASELINE } from '../../../contract/baseline-words.ts';
import { testLabel, type Baseline } from '../../../contract/host.ts';
import type { SuiteRun } from '../../../contract/observations.ts';
import { clipped, HOW_TO_GET_A_BROWSER, plural, someOf } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import type { Bench } from '../copy/bench.ts';
import { fails } from '../suite/judge.ts';
import type { CleanRun } from './clean-run.ts';

/** How a test asks Vitest or Mocha for retries. */
const RETRIES = /\bretry\s*:\s*[1-9]|\.retries\(\s*[1-9]/;
const TEST_NAME = /[._-](test|spec)\.[cm]?[jt]sx?$|(^|\/)test_[^/]*\.py$/;

export const isPoor = (passed: number, others: number): boolean => others * 5 > passed + others;

/** Whether a warning says that too many tests were set aside. Such a warning is listed first. */
export const isAboutPoorBaseline = (warning: string): boolean => warning.startsWith(POOR_BASELINE);

/** The first line that most failed tests share, whatever numbers it holds. */
export function commonestError(runs: SuiteRun[]): string | undefined {
  const lines = runs
    .flatMap((run) => run.tests.filter(fails))
    .map(({ message = '' }) => stripVTControlCharacters(message).trim().split('\n')[0] ?? '')
    .filter(Boolean);
  const counts = new Map<string, { line: string; count: number }>();
  for (const line of lines) {
    const kind = line.replace(/\d+/g, '');
    counts.set(kind, { line, count: (counts.get(kind)?.count ?? 0) + 1 });
  }
  const [commonest] = [...counts.values()].sort((a, b) => b.count - a.count);
  return commonest && clipped(commonest.line, 200);
}

/** Test files of which no suite reports a test. Returns none if a report names no files. */
function unreportedFiles({ tree }: Host, { passed, setAside }: Baseline): string[] {
  const ran = [...new Set([...passed, ...setAside].map(({ file }) => file))];
  if (ran.includes('')) return [];
  // A runner may name a file from its own folder.
  const isReported = (path: string) => ran.some((file) => `/${path}`.endsWith(`/${file}`));
  return [...tree.keys()].filter((path) => TEST_NAME.test(path) && !isReported(path));
}

export function warnAbout({ job, host }: Bench, baseline: Baseline, runs: CleanRun[]): void {
  const { passed, setAside } = baseline;
  const unsound = setAside.filter(({ why }) => why !== 'skipped').map(testLabel);
  if (isPoor(passed.length, setAside.length)) {
    const error = commonestError(runs.map((run) => run.suite));
    const skipped = setAside.length - unsound.length;
    job.warn(
      `${POOR_BASELINE}: ${setAside.length} of ${passed.length + setAside.length} tests${skipped ? `, ${skipped} of them skipped` : ''}. ` +
        `A bug that only those would catch counts as missed.${error ? ` The commonest error is: ${error}` : ''}`,
    );
  }
  if (unsound.length)
    job.warn(
      `Set aside ${plural(unsound.length, 'test')} for failing or flickering on clean code: ${someOf(unsound)}.`,
    );
  const unreported = unreportedFiles(host, baseline);
  if (unreported.length) {
    job.warn(
      `The suites report no test of ${plural(unreported.length, 'test file')}: ${someOf(unreported)}. A bug that only those would catch counts as missed.`,
    );
  }
  const differing = Object.entries(runs[0]?.data ?? {}).filter(([path, body]) =>
    runs.some(({ data }) => (data[path] ?? body) !== body),
  );
  if (differing.length) {
    job.warn(
      `Two fresh starts give different data at ${someOf(differing.map(([path]) => path))}. ` +
        'Seed the app with fixed values and keep its data in DATA_DIR, or write checks that make their own data.',
    );
  }
  const retrying = [...host.tree].filter(
    ([path, { bytes }]) => host.scope.isTest(path) && RETRIES.test(bytes.toString()),
  );
  if (retrying.length && host.file.suite.some(({ runner }) => runner === 'junit')) {
    job.warn(
      `${someOf(retrying.map(([path]) => path))} asks for retries, which a JUnit report hides. A bug that fails such a test only at times looks missed.`,
    );
  }
  if (baseline.faults.length) job.warn(`On clean code, ${someOf(baseline.faults)}.`);
  if (
    !baseline.browser &&
    host.file.suite.some((suite) => suite.runner === 'playwright' || suite.without_browser)
  ) {
    job.warn(`There is no browser, so only the suite's API tests count. ${HOW_TO_GET_A_BROWSER}`);
  }
}
