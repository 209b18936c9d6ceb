export { grade } from './grade.ts';
export { gradeMany, type GradedFix } from './grade-many.ts';
export { Grader } from './grader.ts';
export { gradeOutcome, judgeFix, type Reasons } from './judge.ts';
export { namingLeftOut } from './left-out.ts';
export { readAttemptIn, readSubmission } from './submission.ts';
export { gradingClaims, hostWithSuiteAsTests, tryFix, type GradingTask } from './try-fix.ts';
