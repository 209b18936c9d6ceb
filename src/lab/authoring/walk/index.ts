export { Candidates } from './candidates.ts';
export { draftCase, Dropped, type DraftedCase } from './draft.ts';
export { blindSpotsNear, nearestTo, wordsOf } from './head-start.ts';
export { UNCONFIRMED } from './intent.ts';
export { walkSeveral, type HostWalk } from './several.ts';
export { plantable, survey } from './survey.ts';
export { walk, type WalkOptions } from './walk.ts';
export { findWitnesses, WITNESSES } from './witness.ts';
