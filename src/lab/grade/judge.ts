// From observations to a grade's reasons. Nothing here does any I/O.
import type { Check } from '../../contract/case.ts';
import type { Baseline } from '../../contract/host.ts';
import type { Grade, GradeCode } from '../../contract/verdict.ts';
import { checkFaults, suiteFaults, type Ran } from '../plan/faults.ts';

export type Reasons = Grade['reasons'];

/** These are no fault of the fix. */
const UNDECIDED: GradeCode[] = ['capture_failed', 'machine_fault', 'cancelled', 'interrupted'];

export function outcomeOf(reasons: Reasons): Pick<Grade, 'resolved' | 'outcome'> {
  if (!reasons.length) return { resolved: true, outcome: 'resolved' };
  return {
    resolved: false,
    outcome: reasons.some(({ code }) => UNDECIDED.includes(code)) ? 'undecided' : 'unresolved',
  };
}

/** Each way in which a copy did not pass every baseline test, and every check in every round. */
export function shortfalls(copy: Ran, baseline: Baseline, checks: Check[]): Reasons {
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

export const machineFault = (what: string, details: { message: string }[]): Reasons => [
  {
    code: 'machine_fault',
    message:
      `${what} on this machine, so no fix can be judged here. Run \`bugwalk doctor\`. ${details[0]?.message ?? ''}`.trim(),
  },
];
