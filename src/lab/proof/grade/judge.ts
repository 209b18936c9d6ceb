// From observations to a grade. Nothing here does any I/O.
import type { PlannedCopy } from '../../../contract/events.ts';
import { differsSteadily, mismatchText } from '../../../contract/record.ts';
import type { Grade, GradeCode } from '../../../contract/verdict.ts';
import { someOf } from '../../core/index.ts';
import {
  checkFaults,
  detectionReasons,
  findFault,
  FULL_ROUNDS,
  recordFaults,
  resultsForCheck,
  suiteFaults,
  unobservedCopies,
  type Claims,
  type ExecutorFault,
  type ObservedCopy,
} from '../../engine/index.ts';

export type Reasons = Grade['reasons'];

/** The copies of a grade: the fix, and two controls that keep the machine's faults off it. */
export const GRADE_PLAN = {
  clean: { id: 'clean', state: 'clean', rounds: 1, suite: true },
  buggy: { id: 'buggy', state: 'buggy', rounds: 1, suite: false },
  patched: { id: 'patched', state: 'patched', rounds: FULL_ROUNDS, suite: true },
} satisfies Record<string, PlannedCopy>;

/** The latest run of each copy of the plan. */
export interface GradeObservations extends Partial<Record<keyof typeof GRADE_PLAN, ObservedCopy>> {
  /** The fault that ended the patched copy for the second time, when it ran alone. */
  repeatedFault?: ExecutorFault;
}

/** These are no fault of the fix. */
const UNDECIDED: GradeCode[] = ['capture_failed', 'machine_fault', 'cancelled', 'interrupted'];

export function gradeOutcome(reasons: Reasons): Pick<Grade, 'resolved' | 'outcome'> {
  if (!reasons.length) return { resolved: true, outcome: 'resolved' };
  return {
    resolved: false,
    outcome: reasons.some(({ code }) => UNDECIDED.includes(code)) ? 'undecided' : 'unresolved',
  };
}

/**
 * The reasons against a fix. There are none only if the patched copy passed all that the plan asks, and the bug shows
 * without the fix. A reason blames the fix only if clean code is known to pass on the same machine.
 */
export function judgeFix(
  { clean, buggy, patched, repeatedFault }: GradeObservations,
  claims: Claims,
): Reasons {
  const ofClean = clean ? shortfalls(clean, claims) : [];
  if (ofClean.length) return machineFault('The clean code does not pass', ofClean);

  const ofFix = patched ? shortfallsOfFix(patched, claims) : [];
  if (repeatedFault) {
    const message = `With this fix the app wrecked its own sandbox, twice. ${repeatedFault.message}`;
    ofFix.push({ code: 'over_limit', message });
  }
  if (ofFix.length) return clean ? ofFix : noResult([GRADE_PLAN.clean.id]);
  if (!patched || !buggy) return noResult([patched ? GRADE_PLAN.buggy.id : GRADE_PLAN.patched.id]);

  const lacking = [
    ...unobservedCopies([GRADE_PLAN.patched], [patched]),
    ...(claims.checks.some((check) => check.detects) ? [] : ['a check that detects the bug']),
    ...(claims.baseline.passed.length ? [] : ['a test of the suite']),
  ];
  if (lacking.length) return noResult(lacking);

  return bugControlFaults(buggy, patched, claims);
}

/** A reason unless each `detects` check fails as declared on the buggy copy. `sound` is a copy without the bug. */
export function bugControlFaults(buggy: ObservedCopy, sound: ObservedCopy, claims: Claims): Reasons {
  const detecting = claims.checks.filter((check) => check.detects);
  const notAsDeclared = detecting.flatMap((check) => detectionReasons(check, [buggy], [sound], claims));
  const allFail = detecting.every((check) =>
    resultsForCheck([buggy], check).some(({ outcome }) => outcome === 'failed'),
  );
  return allFail && !notAsDeclared.length
    ? []
    : machineFault('The bug does not show as declared', buggy.failure ? [buggy.failure] : notAsDeclared);
}

/** Each way in which a copy did not pass every baseline test, every check in every round, and the record. */
export function shortfalls(copy: ObservedCopy, { baseline, checks, scenarios }: Claims): Reasons {
  const { failure } = copy;
  // A reply that differs from the record ends the copy, so the steps after it are not missing.
  const ran = { rounds: copy.rounds.length, suite: !!copy.suite };
  const due = differsSteadily(copy.record) ? { ...copy, spec: { ...copy.spec, ...ran } } : copy;
  const suite = suiteFaults(due, baseline);
  const rounds = [...checkFaults(due, checks), ...recordFaults(copy, scenarios)];
  const found: [GradeCode, { message: string } | undefined][] = [
    // The install never sees the fix.
    [failure && failure.code !== 'install_failed' ? failure.code : 'machine_fault', failure],
    ['suite_fails', findFault(suite, 'failed')],
    ['checks_fail', findFault(rounds, 'failed')],
    ['test_not_run', findFault([...suite, ...rounds], 'notRun')],
    ['timeout', findFault([...suite, ...rounds], 'timedOut')],
  ];
  return found.flatMap(([code, fault]) => (fault ? [{ code, message: fault.message }] : []));
}

/** One reply in thousands that differs only once may come from a race of the app's own, which the fix has not touched. */
function shortfallsOfFix(patched: ObservedCopy, claims: Claims): Reasons {
  const { mismatch } = patched.record ?? {};
  if (!mismatch?.isUnsteady) return shortfalls(patched, claims);
  const others = shortfalls({ ...patched, record: { matched: claims.scenarios } }, claims);
  const message = `The fix passes all else, so it is unknown whether it is to blame. Grade again. ${mismatchText(mismatch)}`;
  return others.length ? others : [{ code: 'machine_fault', message }];
}

const noResult = (lacking: string[]): Reasons => [
  { code: 'machine_fault', message: `There is no result of ${someOf(lacking)}. Grade again.` },
];

const machineFault = (what: string, details: { message: string }[]): Reasons => [
  {
    code: 'machine_fault',
    message:
      `${what} on this machine, so no fix can be judged here. Run \`bugwalk doctor\`. ${details[0]?.message ?? ''}`.trim(),
  },
];
