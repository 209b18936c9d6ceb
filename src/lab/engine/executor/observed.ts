// Pure questions about what copies showed. Both judges are built on these.
import type { Check } from '../../../contract/case.ts';
import type { PlannedCopy } from '../../../contract/events.ts';
import type { Baseline, SuiteSelection } from '../../../contract/host.ts';
import type { CheckResult } from '../../../contract/observations.ts';
import { mismatchText } from '../../../contract/record.ts';
import { someOf } from '../../core/index.ts';
import { lastLines } from '../sandbox/output.ts';
import { judgeSuite } from '../suite/judge.ts';
import type { CopyObservations } from './protocol.ts';

/** A copy's plan, and what it showed. */
export interface ObservedCopy extends CopyObservations {
  spec: PlannedCopy;
  /** The plan's, and never the executor's word. */
  selection?: SuiteSelection;
}

/** One way in which the suite or the checks fell short of passing. Verdicts follow `kind`; `message` is for people. */
export interface TestFault {
  kind: 'failed' | 'timedOut' | 'notRun';
  message: string;
}

export const findFault = (faults: TestFault[], kind: TestFault['kind']): TestFault | undefined =>
  faults.find((fault) => fault.kind === kind);

/** Returns at most one fault of each kind, and none if the suite passed. */
export function suiteFaults(
  { spec, suite, selection, failure }: ObservedCopy,
  baseline: Baseline,
): TestFault[] {
  if (!suite) return spec.suite && !failure ? [{ kind: 'notRun', message: 'The suite did not run.' }] : [];
  const { failed, timedOut, notRun, faults: outsideTests } = judgeSuite(suite, baseline, selection);
  // Runners skip what follows a failed test, so those skips are no fault of their own. A file that does not
  // load is the reverse: its tests did not run, and none of them failed.
  const missing = failed.length || timedOut.length ? [] : notRun;
  const failures = missing.length ? failed : [...failed, ...outsideTests];
  const faults: TestFault[] = [];
  if (failures.length) faults.push({ kind: 'failed', message: `The suite fails: ${someOf(failures)}.` });
  if (timedOut.length) faults.push({ kind: 'timedOut', message: `${someOf(timedOut)} timed out.` });
  if (missing.length) {
    const message = `Missing or skipped: ${someOf([...outsideTests, ...missing])}. ${suite.silence ?? ''}`;
    faults.push({ kind: 'notRun', message: message.trim() });
  }
  return faults;
}

/** Returns at most one fault of each kind, and none if each of `checks` passed in every round. */
export function checkFaults(copy: ObservedCopy, checks: Check[]): TestFault[] {
  const all = copy.rounds.flat().filter((result) => checks.some(({ id }) => id === result.id));
  const names = (results: { id: string }[]) => someOf([...new Set(results.map(({ id }) => `"${id}"`))]);
  const failed = all.filter(({ outcome }) => outcome === 'failed');
  const timedOut = all.filter(({ outcome }) => outcome === 'timedOut');
  const ranIn = (round: CheckResult[], check: Check) =>
    round.some(({ id, outcome }) => id === check.id && outcome !== 'skipped');
  // Whatever cut the rounds short is reported by itself. With the bug, a failed check is no reason to stop.
  const endsRounds = ({ outcome }: CheckResult) =>
    copy.spec.state === 'buggy' ? outcome === 'timedOut' : outcome !== 'passed';
  const stoppedEarly = copy.failure || copy.rounds.at(-1)?.some(endsRounds);
  const lacksRounds = copy.rounds.length < copy.spec.rounds && !stoppedEarly;
  const notRun = checks.filter((check) => lacksRounds || !copy.rounds.every((round) => ranIn(round, check)));
  const faults: TestFault[] = [];
  if (failed[0])
    faults.push({ kind: 'failed', message: `Failed: ${names(failed)}.${firstError(failed[0])}` });
  if (timedOut.length) faults.push({ kind: 'timedOut', message: `${names(timedOut)} timed out.` });
  if (notRun.length) faults.push({ kind: 'notRun', message: `Missing or skipped: ${names(notRun)}.` });
  return faults;
}

/**
 * The fault of a copy's replay of the record, which has `scenarios` of them, or 0 if the case has none. A copy on which
 * a check did not pass, or that stopped early, has no replay and no such fault.
 */
export function recordFaults({ record, rounds, failure }: ObservedCopy, scenarios: number): TestFault[] {
  if (record?.mismatch)
    return [
      { kind: record.mismatch.timedOut ? 'timedOut' : 'failed', message: mismatchText(record.mismatch) },
    ];
  const isDue = !failure && rounds.flat().every(({ outcome }) => outcome === 'passed');
  return isDue && (record?.matched ?? 0) < scenarios
    ? [{ kind: 'notRun', message: 'The record was not replayed.' }]
    : [];
}

/** The ids of the planned copies that are absent, or ran less than the plan says. A verdict in favour needs them all. */
export const unobservedCopies = (plan: PlannedCopy[], observed: ObservedCopy[]): string[] =>
  plan
    .filter(
      ({ id, state, rounds, suite }) =>
        !observed.some(
          (copy) =>
            copy.spec.id === id &&
            copy.spec.state === state &&
            !copy.failure &&
            copy.rounds.length >= Math.max(1, rounds) &&
            (!suite || copy.suite),
        ),
    )
    .map(({ id }) => id);

export const resultsForCheck = (copies: ObservedCopy[], check: Check): CheckResult[] =>
  copies.flatMap(({ rounds }) => rounds.flat()).filter(({ id }) => id === check.id);

export const firstError = ({ errors }: CheckResult): string =>
  lastLines((errors[0]?.message ?? '').split('\n').filter(Boolean).slice(0, 14).join('\n'));
