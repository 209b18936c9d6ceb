import type { LabCalls } from '../../../contract/calls.ts';
import type { ModelSettings } from '../../../contract/settings.ts';
import { testConnection } from '../../agents/index.ts';
import { setSetting } from '../../core/index.ts';
import { forgetSigner, trustSigner } from '../../proof/index.ts';
import type { OpenLab } from '../lab.ts';
import { saveModel } from '../operations/models.ts';
import { describeSettings } from '../operations/settings.ts';
import { savePublicKey } from '../operations/signers.ts';

export const settingsCalls = (lab: OpenLab) =>
  ({
    readSettings: () => describeSettings(lab),
    // The cast is safe, because `saveModel` validates the settings.
    saveModel: async ({ name, settings, replace }) =>
      void (await saveModel(lab, name, settings as ModelSettings, { replace })),
    removeModel: (name) => setSetting(lab, ['models', name], null),
    testModel: (name) => testConnection(lab, name),
    setDayCap: (usd) => setSetting(lab, ['usd_per_day'], usd),
    setSandbox: (kind) => setSetting(lab, ['sandbox'], kind),
    savePublicKey: (out, replace) => savePublicKey(lab, out, replace),
    trustSigner: ({ name, file }) => trustSigner(lab, name, file),
    forgetSigner: (name) => forgetSigner(lab, name),
  }) satisfies Partial<LabCalls>;
