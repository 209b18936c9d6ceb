export { raceEntrants } from './entrants.ts';
export { planLaneCaps, race, raceConfig, racePlan } from './race.ts';
