import { z } from 'zod';
import { State } from './case.ts';

export const Verdict = z.enum(['qualified', 'rejected', 'invalid', 'incomplete']);
export type Verdict = z.infer<typeof Verdict>;

export const Profile = z.enum(['admission', 'quick']);
export type Profile = z.infer<typeof Profile>;

/** When a stage has several reasons, the first in this order gives the verdict. */
export const ReasonCode = z.enum([
  'patch_does_not_apply',
  'out_of_scope',
  'no_control',
  'probe_missing',
  'install_failed',
  'build_failed',
  'start_failed',
  'over_limit',
  'no_tests_ran',
  'test_not_run',
  'suite_fails_without_bug',
  'checks_fail_without_bug',
  'suite_catches_bug',
  'undeclared_failure',
  'bug_not_detected',
  'flaky_check',
  'control_fails',
  'probe_broken',
  'wrong_fix_accepted',
  'right_fix_refused',
  'timeout',
  'cancelled',
  'interrupted',
  'machine_fault',
]);
export type ReasonCode = z.infer<typeof ReasonCode>;

export const Reason = z.object({ code: ReasonCode, message: z.string() });
export type Reason = z.infer<typeof Reason>;

export const Qualification = z.object({
  verdict: Verdict,
  profile: Profile,
  reasons: z.array(Reason),
  /** The copies that ran to their end, with the rounds that each really ran. */
  copies: z.array(z.object({ id: z.string(), state: State, rounds: z.number() })),
  /** Things to review that do not affect the verdict, such as signs that give the bug away. */
  warnings: z.array(z.string()),
  job: z.string(),
});
export type Qualification = z.infer<typeof Qualification>;

export const GradeCode = z.enum([
  'empty_patch',
  'patch_does_not_apply',
  'patch_refused',
  'build_failed',
  'start_failed',
  'over_limit',
  'test_not_run',
  'suite_fails',
  'checks_fail',
  'timeout',
  'capture_failed',
  'machine_fault',
  'cancelled',
  'interrupted',
]);
export type GradeCode = z.infer<typeof GradeCode>;

export const Grade = z.object({
  resolved: z.boolean(),
  outcome: z.enum(['resolved', 'unresolved', 'undecided']),
  reasons: z.array(z.object({ code: GradeCode, message: z.string() })),
  /** Paths that the patch changed and grading left out. */
  ignored: z.array(z.string()),
  job: z.string(),
});
export type Grade = z.infer<typeof Grade>;
