export { grade } from './grade.ts';
export { gradeOutcome, type Reasons } from './judge.ts';
export { namingLeftOut } from './left-out.ts';
export { readAttemptIn, readSubmission } from './submission.ts';
export { guardingSuite, tryFix, type GradingTask } from './try-fix.ts';
