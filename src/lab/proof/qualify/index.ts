export { declares, editedTests, treesOf, type Trees } from './files.ts';
export { draftOf, giveaways } from './giveaways.ts';
export { detection, faultsSoFar } from './judge.ts';
export { makeProbes } from './make-probes.ts';
export { FULL_ROUNDS, planCopies } from './plan.ts';
export { prove, type Proved } from './prove.ts';
export { qualify } from './qualify.ts';
export { bindJob, decidingRun, isUndecided, keepProof, readProof } from './record.ts';
export { FIXED_HOST, withFix, withKeys } from './with-fix.ts';
