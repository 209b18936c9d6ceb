export { raceEntrants } from './entrants.ts';
export { capsOf, race, raceConfig, racePlan } from './race.ts';
