import type { LabCalls } from '../../../contract/calls.ts';
import { toUsd } from '../../../contract/money.ts';
import { SEARCH_KEY, Settings, type ModelSettings } from '../../../contract/settings.ts';
import { agentNames, readKey, testReservation, withDefaults } from '../../agents/index.ts';
import { InputError, readSettings, settingsFile, type Store } from '../../core/index.ts';
import { trustedSigners } from '../../proof/index.ts';
import { describeModel } from './models.ts';
import { ownFingerprint } from './signers.ts';

/** The most that a test of the model's connection can cost. */
function connectionTestUsd(name: string, settings: ModelSettings): number {
  const prices = settings.usd_per_million;
  return prices ? toUsd(testReservation({ ...withDefaults(name, settings), prices, dayCap: undefined })) : 0;
}

/** All of the workspace's settings. If the file is invalid, these are the defaults, and `problem` says why. */
export async function describeSettings(store: Store): ReturnType<LabCalls['readSettings']> {
  let problem: string | null = null;
  const settings = await readSettings(store).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    problem = error.message;
    return Settings.parse({ version: 1 });
  });
  const searchKey = settings.search?.api_key_env ?? SEARCH_KEY;
  return {
    file: settingsFile(store),
    problem,
    usdPerDay: settings.usd_per_day ?? null,
    sandbox: settings.sandbox ?? null,
    agents: agentNames(settings.agents),
    models: Object.entries(settings.models).map(([name, model]) => {
      const { baseUrl, keyVariable, keyMissing } = describeModel(name, model);
      return {
        name,
        settings: model,
        testUsd: connectionTestUsd(name, model),
        baseUrl,
        keyVariable,
        keyMissing,
      };
    }),
    search: { keyVariable: searchKey, keyMissing: !readKey(searchKey) },
    signer: await ownFingerprint(store),
    trusted: await trustedSigners(store),
  };
}
