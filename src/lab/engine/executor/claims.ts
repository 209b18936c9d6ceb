// What a case claims, and the rule that its bug shows as claimed. Qualifying and grading both judge by these.
import type { CaseFile, Check } from '../../../contract/case.ts';
import type { Baseline } from '../../../contract/host.ts';
import type { CheckResult } from '../../../contract/observations.ts';
import type { Reason } from '../../../contract/verdict.ts';
import { declares, whyUndeclared } from '../checks/declared.ts';
import { firstError, resultsForCheck, type ObservedCopy } from './observed.ts';

/** Rounds on the first buggy and the first fixed copy of an admission, and on a graded fix. */
export const FULL_ROUNDS = 20;

export interface Claims {
  file: CaseFile;
  checks: Check[];
  baseline: Baseline;
  /** How many scenarios the case's record has. 0 if it has no record. */
  scenarios: number;
}

/** Returns a reason unless this `detects` check fails as declared in every round. */
export function detectionReasons(
  check: Check,
  buggy: ObservedCopy[],
  clean: ObservedCopy[],
  { file }: Pick<Claims, 'file'>,
): Reason[] {
  const results = resultsForCheck(buggy, check);
  const failed = results.filter(({ outcome }) => outcome === 'failed');
  const passed = results.filter(({ outcome }) => outcome === 'passed');
  const onClean = resultsForCheck(clean, check).flatMap((result) => result.serverErrors);
  const entries = file.detects.filter((entry) => declares(entry, check));
  const whyNot = (result: CheckResult) =>
    entries.map((entry) => whyUndeclared(result, entry, file.signature, onClean)).find(Boolean);

  const undeclaredFailure = failed.find(whyNot);
  const name = `The check "${check.title}"`;
  if (undeclaredFailure) {
    const message = `${name} fails, but not as declared: ${whyNot(undeclaredFailure)}. Mend the check or its entry in \`detects\`.${firstError(undeclaredFailure)}`;
    return [{ code: 'undeclared_failure', message }];
  }
  if (!passed.length) return [];
  if (!failed.length) {
    return [
      {
        code: 'bug_not_detected',
        message: `${name} passes with the bug. Make it reach the bug, or take it out of \`detects\`.`,
      },
    ];
  }
  const message = `${name} fails in only ${failed.length} of ${results.length} rounds. Make it force the failure, not hope for it.`;
  return [{ code: 'flaky_check', message }];
}
