export { writeCaseReport } from './bug-report/index.ts';
export {
  acceptSpec,
  design,
  draftSpec,
  readDesign,
  requireNewFile,
  type DesignOptions,
} from './design/index.ts';
export { harvest } from './harvest/index.ts';
export { addHostWithModel, type AddedWithModel } from './host-agent/index.ts';
export { planLaneCaps, race, raceConfig, raceEntrants, racePlan } from './race/index.ts';
export { reproduce, resumeReproduction } from './reproduce/index.ts';
export { strengthen } from './strengthen/index.ts';
export { UNCONFIRMED, walk, walkSeveral, type HostWalk, type WalkOptions } from './walk/index.ts';
