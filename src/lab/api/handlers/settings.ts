import type { LabCalls } from '../../../contract/calls.ts';
import { toUsd } from '../../../contract/money.ts';
import { SEARCH_KEY, Settings, type ModelSettings } from '../../../contract/settings.ts';
import { agentNames, readKey, testConnection, testReservation, withDefaults } from '../../agents/index.ts';
import {
  addModel,
  InputError,
  readSettings,
  saveFile,
  setSetting,
  settingsFile,
  type Lab,
} from '../../core/index.ts';
import {
  fingerprint,
  forgetSigner,
  publicPem,
  signingKey,
  trustedSigners,
  trustSigner,
} from '../../proof/index.ts';

export const settingsCalls = (lab: Lab) =>
  ({
    async readSettings() {
      let problem: string | null = null;
      const settings = await readSettings(lab).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        problem = error.message;
        return Settings.parse({ version: 1 });
      });
      const searchKey = settings.search?.api_key_env ?? SEARCH_KEY;
      return {
        file: settingsFile(lab),
        problem,
        usdPerDay: settings.usd_per_day ?? null,
        sandbox: settings.sandbox ?? null,
        agents: agentNames(settings.agents),
        models: Object.entries(settings.models).map(([name, own]) => {
          const model = withDefaults(name, own);
          const { baseUrl, keyVariable = null } = model;
          const testUsd = own.usd_per_million
            ? toUsd(testReservation({ ...model, prices: own.usd_per_million, dayCap: undefined }))
            : 0;
          return {
            name,
            settings: own,
            testUsd,
            baseUrl,
            keyVariable,
            keyMissing: !!keyVariable && !readKey(keyVariable),
          };
        }),
        search: { keyVariable: searchKey, keyMissing: !readKey(searchKey) },
        signer: fingerprint(await signingKey(lab.dir)),
        trusted: await trustedSigners(lab),
      };
    },

    // `addModel` checks the settings.
    saveModel: ({ name, settings, replace }) =>
      addModel(lab, name, settings as ModelSettings, new AbortController().signal, replace),
    removeModel: (name) => setSetting(lab, ['models', name], null),
    testModel: (name) => testConnection(lab, name),
    setDayCap: (usd) => setSetting(lab, ['usd_per_day'], usd),
    setSandbox: (kind) => setSetting(lab, ['sandbox'], kind),
    savePublicKey: async (out, replace) =>
      void (await saveFile(out, String(publicPem(await signingKey(lab.dir))), replace)),
    trustSigner: ({ name, file }) => trustSigner(lab, name, file),
    forgetSigner: (name) => forgetSigner(lab, name),
  }) satisfies Partial<LabCalls>;
