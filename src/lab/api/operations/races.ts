import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import type { Race, RacePlan, RaceSettings } from '../../../contract/race.ts';
import { planLaneCaps, race, raceConfig, raceEntrants, racePlan } from '../../authoring/index.ts';
import { freeName, randomId, writeAtomic, type Lab } from '../../core/index.ts';
import type { RunOptions } from '../../engine/index.ts';
import { stemFor } from '../../source/index.ts';

/** Each lane's cap, and the most that a race can cost, before there is a spec. */
export const planRaceBudget = async (lab: Lab, settings: RaceSettings): Promise<Omit<RacePlan, 'dir'>> =>
  planLaneCaps(await raceEntrants(lab, settings));

/** Checks a spec file and the models, and says what the race can cost. It spends nothing. */
export const dryRunRace = async (lab: Lab, specFile: string, settings: RaceSettings): Promise<RacePlan> =>
  racePlan(await raceConfig(lab, specFile, settings));

export const raceSpecFile = async (
  lab: Lab,
  specFile: string,
  settings: RaceSettings,
  options: RunOptions,
): Promise<Race> => race(lab, await raceConfig(lab, specFile, settings), options);

/** Races a spec that has no file yet. The spec, and by default the winning case, are written to the workspace. */
export async function raceNewSpec(
  lab: Lab,
  spec: Record<string, unknown>,
  settings: RaceSettings,
  options: RunOptions,
): Promise<Race> {
  const out = freeName(stemFor(lab, typeof spec.title === 'string' ? spec.title : ''));
  const file = join(lab.dir, 'specs', `${basename(out)}-${randomId(3)}.yaml`);
  await writeAtomic(file, stringify({ version: 1, ...spec }));
  return raceSpecFile(lab, file, { out, ...settings }, options);
}
