import { posix } from 'node:path';
import { testId, type Suite } from '../../../contract/host.ts';
import type { SuiteRun, TestResult } from '../../../contract/observations.ts';
import { inMiB, InputError, LIMITS, timeLimit, type Tree } from '../../core/index.ts';
import { readJest, readPlaywright } from './json.ts';
import { readJunit } from './junit.ts';
import { shortMessage } from './report.ts';

export interface ReportContext {
  /** The suite's name in test ids. */
  suite: string;
  /** The absolute path of the app in the copy. */
  app: string;
  /** Where the suite ran, relative to the app. */
  cwd: string;
  tree: Tree;
}

/** A report as tests that are named the same in every copy. Throws if the report cannot be read. */
export const readResults = (runner: Suite['runner'], bytes: Buffer, place: ReportContext): SuiteRun =>
  timeLimit(
    LIMITS.reportSeconds,
    'The report takes too long to read.',
  )(() => resultsOf(runner, bytes, place));

function resultsOf(runner: Suite['runner'], bytes: Buffer, place: ReportContext): SuiteRun {
  const relative = (text: string) =>
    text.replaceAll(`file://${place.app}/`, '').replaceAll(`${place.app}/`, '');
  const isFile = (name: string) =>
    (name.startsWith(`${place.app}/`) && /\.\w+$/.test(name)) || place.tree.has(posix.join(place.cwd, name));
  // pytest names a module that it cannot collect with dots.
  const isModule = (name: string) => isFile(`${name.replaceAll('.', '/')}.py`);

  const readers = {
    junit: () => readJunit(bytes, isFile),
    jest: () => readJest(bytes),
    playwright: () => readPlaywright(bytes),
  };
  const { entries, faults } = readers[runner]();
  // A suite's name stands once in the report, and then in the name of each of its tests.
  const named = entries.reduce(
    (sum, { file, path }) => path.reduce((all, { length }) => all + length, sum + file.length),
    0,
  );
  if (named > LIMITS.reportBytes)
    throw new InputError(`The names of the report's tests come to over ${inMiB(LIMITS.reportBytes)}.`);
  const tests: TestResult[] = [];
  const seen = new Map<string, number>();
  for (const { file, path, title, outcome, message } of entries) {
    const namesItsFile = file !== '' && `/${file}`.endsWith(`/${title}`);
    if (
      !path.length &&
      (isFile(title) || namesItsFile || (!file && isModule(title) && outcome !== 'passed'))
    ) {
      if (outcome === 'failed' || outcome === 'timedOut') faults.push(`${relative(title)} fails as a whole`);
      continue;
    }
    const name = {
      suite: place.suite,
      file: relative(file),
      path: path.map(relative),
      title: relative(title),
    };
    const key = testId({ ...name, occurrence: 0 });
    const occurrence = (seen.get(key) ?? 0) + 1;
    seen.set(key, occurrence);
    tests.push({
      ...name,
      occurrence,
      outcome,
      ...(message && { message: shortMessage(relative(message)) }),
    });
  }
  // Numbered, so that one which clean code has does not hide a second.
  const counts = new Map<string, number>();
  const numbered = faults.map((fault) => {
    const before = counts.get(fault) ?? 0;
    counts.set(fault, before + 1);
    return `${place.suite && `${place.suite}: `}${fault}${before ? ` (${before + 1})` : ''}`;
  });
  return { tests, faults: numbered };
}
