// A test's name may change by itself: with the date, by chance, or with the list of source files. Nothing here does any I/O.
import { posix } from 'node:path';
import { testId, type Baseline, type TestName } from '../../../contract/host.ts';
import type { SuiteRun, TestResult } from '../../../contract/observations.ts';
import { regexLiteral, type Tree } from '../../core/index.ts';

/** In a baseline, stands for the words of a name that differed in each run. */
const VARIES = '{varies}';

const MONTH =
  'jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?';
const WEEKDAY = '(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?';
/** Dates, times, counts and hashes. */
const VARYING_WORD = new RegExp(`\\d|^(${MONTH}|${WEEKDAY}|am|pm)$`, 'i');

const nameParts = ({ path, title }: TestName) => [...path, title];
const locationKey = ({ suite, file, path }: TestName) => JSON.stringify([suite, file, path.length]);

/** Gives a test whose name differs between these runs of one tree the same name in each. */
export function withSteadyNames(runs: SuiteRun[]): SuiteRun[] {
  const ids = runs.map(({ tests }) => new Set(tests.map(testId)));
  const unsteady = runs.map(({ tests }) =>
    tests.filter((test) => !ids.every((run) => run.has(testId(test)))),
  );
  const names = new Map<TestResult, TestName>();
  const occurrences = new Map<string, number>();
  for (const location of new Set(unsteady.flat().map(locationKey))) {
    // Within a file, runners report tests in one order.
    const [first = [], ...others] = unsteady.map((tests) =>
      tests.filter((test) => locationKey(test) === location),
    );
    if (others.some(({ length }) => length !== first.length)) continue;
    for (const [index, test] of first.entries()) {
      const same = [test, ...others.flatMap((tests) => tests[index] ?? [])];
      const parts = nameParts(test).map((_, at) =>
        commonPattern(same.map((each) => nameParts(each)[at] ?? '')),
      );
      // If the names share no word and one repeats, that one is the test's own, and the other is a failed hook's.
      if (parts.at(-1) === VARIES && new Set(same.map(testId)).size < same.length) continue;
      if (!parts.some((part) => part.includes(VARIES))) continue;
      const name = { ...test, path: parts.slice(0, -1), title: parts.at(-1) ?? '', occurrence: 0 };
      const occurrence = (occurrences.get(testId(name)) ?? 0) + 1;
      occurrences.set(testId(name), occurrence);
      for (const each of same) names.set(each, { ...name, occurrence });
    }
  }
  return runs.map((run) => ({ ...run, tests: run.tests.map((test) => withName(test, names.get(test))) }));
}

/** Returns the words with which all of the texts begin and end, with `VARIES` between them. */
function commonPattern(texts: string[]): string {
  const all = texts.map((text) => text.split(' '));
  const [words = []] = all;
  if (new Set(texts).size === 1) return words.join(' ');
  const shortest = Math.min(...all.map(({ length }) => length));
  const agree = (at: number) => all.every((each) => each.at(at) === words.at(at));
  let [before, after] = [0, 0];
  while (before < shortest && agree(before)) before++;
  while (before + after < shortest && agree(-1 - after)) after++;
  return [...words.slice(0, before), VARIES, ...words.slice(words.length - after)].join(' ');
}

const withName = (test: TestResult, name?: TestName): TestResult =>
  name ? { ...test, path: name.path, title: name.title, occurrence: name.occurrence } : test;

/**
 * Returns one suite's run on `tree`, with the baseline's names. A test that the baseline lacks is paired with one that
 * the run lacks, if their names differ only in what changes by itself. A renamed test must thus still run and pass.
 */
export function withBaselineNames(
  run: SuiteRun,
  baseline: Pick<Baseline, 'passed' | 'setAside'>,
  { suite, clean, tree }: { suite: string; clean: Tree; tree: Tree },
): SuiteRun {
  const ran = new Set(run.tests.map(testId));
  const absent = (tests: TestName[]) =>
    new Set(tests.filter((test) => test.suite === suite && !ran.has(testId(test))));
  const [passed, setAside] = [absent(baseline.passed), absent(baseline.setAside)];
  if (!passed.size && !setAside.size) return run;

  const flickering = new Set<TestName>(baseline.setAside.filter(({ why }) => why === 'flickers'));
  const removed = [...clean.keys()].filter((path) => !tree.has(path));
  const added = [...tree.keys()].filter((path) => !clean.has(path));
  const fileNames = anyNamePattern([...removed, ...added].flatMap(namesOfFile));
  const stableNames = new Map<TestName, string[][]>();
  const stableName = (test: TestName) => {
    const shape =
      stableNames.get(test) ??
      nameParts(test).map((part) =>
        part.split(VARIES).map((text) => stableWords(text.replace(fileNames, ' '))),
      );
    stableNames.set(test, shape);
    return shape;
  };
  const fits = (test: TestName, known: TestName) =>
    test.file === known.file &&
    test.path.length === known.path.length &&
    stableName(known).every(([before = '', after], at) => {
      const text = stableName(test)[at]?.join('') ?? '';
      return after === undefined
        ? text === before
        : text.startsWith(before) && ` ${text}`.endsWith(` ${after}`);
    });

  const known = new Set([...baseline.passed, ...baseline.setAside].map(testId));
  const unknown = new Set(run.tests.filter((test) => !known.has(testId(test))));
  const names = new Map<TestResult, TestName>();
  function pair(missingTests: Set<TestName>, isEligible: (test: TestResult) => boolean): void {
    // Exact names go first, since a name with `VARIES` may fit the same test.
    for (const missing of [...missingTests].sort((a, b) => Number(varies(a)) - Number(varies(b)))) {
      for (const test of unknown) {
        if (!isEligible(test) || !fits(test, missing)) continue;
        names.set(test, missing);
        unknown.delete(test);
        missingTests.delete(missing);
        break;
      }
    }
  }
  // Tests of one name are told apart by their order, and never by which of them passes.
  const sameName = new Map<string, TestName[]>();
  for (const missing of [...passed, ...setAside].filter(varies)) {
    const name = testId({ ...missing, occurrence: 0 });
    sameName.set(name, [...(sameName.get(name) ?? []), missing]);
  }
  for (const missingTests of sameName.values()) {
    const tests = [...unknown].filter((test) => fits(test, missingTests[0] as TestName));
    if (missingTests.length < 2 || tests.length !== missingTests.length) continue;
    for (const [index, missing] of missingTests.sort((a, b) => a.occurrence - b.occurrence).entries()) {
      pair(new Set([missing]), (test) => test === tests[index]);
      passed.delete(missing);
      setAside.delete(missing);
    }
  }
  // Where it is still unclear which is which, a failure counts against the run, unless that test always fails on clean code.
  const steady = new Set([...setAside].filter((test) => !flickering.has(test)));
  const flickers = new Set([...setAside].filter((test) => flickering.has(test)));
  pair(steady, ({ outcome }) => outcome !== 'passed');
  pair(passed, ({ outcome }) => outcome === 'failed');
  pair(passed, ({ outcome }) => outcome === 'passed');
  pair(passed, () => true);
  pair(new Set([...steady, ...flickers]), () => true);

  const gone = [...passed].filter((test) => isOfRemovedFile(test, removed, baseline.passed, clean));
  return {
    ...run,
    tests: run.tests.map((test) => withName(test, names.get(test))),
    ...(gone.length && { gone: gone.map(testId) }),
  };
}

const varies = (test: TestName) => nameParts(test).some((part) => part.includes(VARIES));

/** Returns the words that do not change by themselves, each followed by a space. */
const stableWords = (text: string) =>
  (text.match(/[\p{L}\p{N}]+/gu) ?? [])
    .filter((word) => !VARYING_WORD.test(word))
    .map((word) => `${word} `)
    .join('');

/** The ways in which a title may name a file: from any of its folders, with or without its extension. */
function namesOfFile(path: string): string[] {
  const steps = path.split('/');
  const tails = steps.map((_, from) => steps.slice(from).join('/'));
  return tails.flatMap((tail) => [tail, tail.slice(0, tail.length - posix.extname(tail).length)]);
}

function anyNamePattern(names: string[]): RegExp {
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  const escaped = longestFirst.map(regexLiteral);
  return new RegExp(`(?<!\\w)(?:${escaped.join('|') || '(?!)'})(?!\\w)`, 'g');
}

/** Whether the suite has such a test for each of several files, and this one's file is no longer there. */
function isOfRemovedFile(test: TestName, removed: string[], all: TestName[], clean: Tree): boolean {
  const nameText = (each: TestName) => [locationKey(each), ...nameParts(each)].join('\n');
  const text = nameText(test);
  const own = removed.flatMap(namesOfFile).filter((name) => text.search(anyNamePattern([name])) >= 0);
  if (!own.length) return false;
  const texts = new Set(all.map(nameText));
  const others = [...new Set([...clean.keys()].flatMap(namesOfFile))];
  return own.some((name) => {
    const around = text.split(anyNamePattern([name]));
    return others.some((other) => other !== name && texts.has(around.join(other)));
  });
}
