// From observations to a grade's reasons. Nothing here does any I/O.
import type { CaseFile, Check } from '../../../contract/case.ts';
import type { Baseline } from '../../../contract/host.ts';
import type { Grade, GradeCode } from '../../../contract/verdict.ts';
import { someOf } from '../../core/index.ts';
import {
  checkFaults,
  resultsForCheck,
  suiteFaults,
  unobservedCopies,
  type ObservedCopy,
} from '../../engine/index.ts';
import { detection } from '../qualify/index.ts';

export type Reasons = Grade['reasons'];

/** These are no fault of the fix. */
const UNDECIDED: GradeCode[] = ['capture_failed', 'machine_fault', 'cancelled', 'interrupted'];

export function gradeOutcome(reasons: Reasons): Pick<Grade, 'resolved' | 'outcome'> {
  if (!reasons.length) return { resolved: true, outcome: 'resolved' };
  return {
    resolved: false,
    outcome: reasons.some(({ code }) => UNDECIDED.includes(code)) ? 'undecided' : 'unresolved',
  };
}

/** Each way in which a copy did not pass every baseline test, and every check in every round. */
export function shortfalls(copy: ObservedCopy, baseline: Baseline, checks: Check[]): Reasons {
  const { failure } = copy;
  const suite = suiteFaults(copy, baseline);
  const rounds = checkFaults(copy, checks);
  const found: [GradeCode, string | undefined][] = [
    // The install never sees the fix.
    [failure && failure.code !== 'install_failed' ? failure.code : 'machine_fault', failure?.message],
    ['suite_fails', suite.failed],
    ['checks_fail', rounds.failed],
    ['test_not_run', suite.notRun ?? rounds.notRun],
    ['timeout', suite.timedOut ?? rounds.timedOut],
  ];
  return found.flatMap(([code, message]) => (message ? [{ code, message }] : []));
}

/** The last word on a fix with no shortfalls: it showed all that was planned, and the bug shows without it. */
export function unproved(
  fix: ObservedCopy,
  control: ObservedCopy,
  { checks, baseline }: { checks: Check[]; baseline: Baseline },
  kase: { file: CaseFile },
): Reasons {
  const detecting = checks.filter((check) => check.detects);
  const lacking = [
    ...unobservedCopies([{ ...fix.spec, suite: true }], [fix]),
    ...(detecting.length ? [] : ['a check that detects the bug']),
    ...(baseline.passed.length ? [] : ['a test of the suite']),
  ];
  if (lacking.length)
    return [{ code: 'machine_fault', message: `There is no result of ${someOf(lacking)}. Grade again.` }];
  const odd = detecting.flatMap((check) => detection(check, [control], [fix], kase));
  const allFail = detecting.every((check) =>
    resultsForCheck([control], check).some(({ outcome }) => outcome === 'failed'),
  );
  return allFail && !odd.length
    ? []
    : machineFault('The bug does not show as declared', control.failure ? [control.failure] : odd);
}

export const machineFault = (what: string, details: { message: string }[]): Reasons => [
  {
    code: 'machine_fault',
    message:
      `${what} on this machine, so no fix can be judged here. Run \`bugwalk doctor\`. ${details[0]?.message ?? ''}`.trim(),
  },
];
