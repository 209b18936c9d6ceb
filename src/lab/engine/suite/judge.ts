import { testId, testLabel, type Baseline, type SuiteSelection } from '../../../contract/host.ts';
import type { SuiteRun, TestResult } from '../../../contract/observations.ts';

/** A suite run, test by test against the baseline. Each list holds labels for people. */
export interface SuiteJudgement {
  passed: number;
  failed: string[];
  timedOut: string[];
  /** Baseline tests that are missing or skipped. */
  notRun: string[];
  /** Failures outside any test that clean code does not have. */
  faults: string[];
}

export const fails = ({ outcome }: Pick<TestResult, 'outcome'>): boolean =>
  outcome === 'failed' || outcome === 'timedOut';

/** The fault of a run in which the copy changed one of the suite's files. */
export const rewrittenFault = (path: string): string => `${path} is rewritten in the copy`;

export function judgeSuite(run: SuiteRun, baseline: Baseline, selection?: SuiteSelection): SuiteJudgement {
  const leftOut = new Set(selection?.leftOut);
  const expected = baseline.passed.filter((test) => !leftOut.has(testId(test)));
  const results = new Map(run.tests.map((test) => [testId(test), test.outcome]));
  const setAside = new Set(baseline.setAside.map(testId));
  // A failing entry that the baseline never saw counts too: Mocha reports a failed hook as one.
  const counted = run.tests.filter((test) => !setAside.has(testId(test)));
  return {
    passed: expected.filter((test) => results.get(testId(test)) === 'passed').length,
    failed: counted.filter((test) => test.outcome === 'failed').map(testLabel),
    timedOut: counted.filter((test) => test.outcome === 'timedOut').map(testLabel),
    notRun: expected
      .filter(
        (test) => (results.get(testId(test)) ?? 'skipped') === 'skipped' && !run.gone?.includes(testId(test)),
      )
      .map(testLabel),
    faults: [
      ...run.faults.filter((fault) => !baseline.faults.includes(fault)),
      ...(run.rewritten ?? [])
        .filter((path) => baseline.rewritten?.includes(path) === false)
        .map(rewrittenFault),
    ],
  };
}
