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

/** Parses a report into tests whose names are the same in every copy. Throws if the report cannot be read. */
export const readResults = (runner: Suite['runner'], bytes: Buffer, context: ReportContext): SuiteRun =>
  timeLimit(
    LIMITS.reportSeconds,
    'The report takes too long to read.',
  )(() => parseResults(runner, bytes, context));

function parseResults(runner: Suite['runner'], bytes: Buffer, context: ReportContext): SuiteRun {
  const relative = (text: string) =>
    text.replaceAll(`file://${context.app}/`, '').replaceAll(`${context.app}/`, '');
  const isFile = (name: string) =>
    (name.startsWith(`${context.app}/`) && /\.\w+$/.test(name)) ||
    context.tree.has(posix.join(context.cwd, name));
  // pytest names a module that it cannot collect with dots.
  const isModule = (name: string) => isFile(`${name.replaceAll('.', '/')}.py`);

  const readers = {
    junit: () => readJunit(bytes, isFile),
    jest: () => readJest(bytes),
    playwright: () => readPlaywright(bytes),
  };
  const { entries, faults } = readers[runner]();
  // A group's name appears once in the report, but is repeated in the name of each of its tests.
  const nameBytes = entries.reduce(
    (sum, { file, path }) => path.reduce((all, { length }) => all + length, sum + file.length),
    0,
  );
  if (nameBytes > LIMITS.reportBytes)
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
      suite: context.suite,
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
  // Equal faults are numbered, so that one which clean code has does not hide a second.
  const counts = new Map<string, number>();
  const numbered = faults.map((fault) => {
    const before = counts.get(fault) ?? 0;
    counts.set(fault, before + 1);
    return `${context.suite && `${context.suite}: `}${fault}${before ? ` (${before + 1})` : ''}`;
  });
  return { tests, faults: numbered };
}
