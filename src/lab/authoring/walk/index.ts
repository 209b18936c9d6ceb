export { blindSpotsNear } from './blind-spots.ts';
export { UNCONFIRMED } from './intent/intent.ts';
export { draftsNearestTo } from './nearest-drafts.ts';
export { walkSeveral, type HostWalk } from './several.ts';
export { walk, type WalkOptions } from './walk.ts';
