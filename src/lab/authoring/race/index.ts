export { howItRuns } from './brief.ts';
export { raceEntrants } from './entrants.ts';
export { withWork } from './model-lane.ts';
export { whyNoProbe } from './probes.ts';
export { capsOf, engineForAgents, race, raceConfig, racePlan } from './race.ts';
export { differingExchanges } from './symptom.ts';
export { copyName, oneCopy, runTrial, trySuite, type NamedBench } from './trial.ts';
