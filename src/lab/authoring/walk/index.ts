export { blindSpotsNear } from './blind-spots.ts';
export { Candidates } from './candidates.ts';
export { draftCase, Dropped, type DraftedCase } from './draft.ts';
export { UNCONFIRMED } from './intent.ts';
export { walkSeveral, type HostWalk } from './several.ts';
export { plantableSites, survey } from './survey.ts';
export { walk, type WalkOptions } from './walk.ts';
export { findWitnesses, WITNESS_COUNT } from './witness.ts';
