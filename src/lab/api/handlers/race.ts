import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import type { LabCalls } from '../../../contract/calls.ts';
import { transcriptOf } from '../../agents/index.ts';
import { capsOf, race, raceConfig, raceEntrants } from '../../authoring/index.ts';
import { freeName, randomId, saveFile, writeAtomic, type Lab } from '../../core/index.ts';
import { stemFor } from '../../source/index.ts';
import { started } from './jobs.ts';

export const raceCalls = (lab: Lab) =>
  ({
    planRace: async (settings) => capsOf(await raceEntrants(lab, settings)),

    async startRace(spec, settings) {
      const out = freeName(stemFor(lab, typeof spec.title === 'string' ? spec.title : ''));
      const file = join(lab.dir, 'specs', `${basename(out)}-${randomId(3)}.yaml`);
      await writeAtomic(file, stringify({ version: 1, ...spec }));
      const field = await raceConfig(lab, file, { out, ...settings });
      return started((onStart) => race(lab, field, { onStart }));
    },

    saveTranscript: async ({ job, lane, out, replace }) =>
      void (await saveFile(out, `${JSON.stringify(await transcriptOf(lab, job, lane), null, 2)}\n`, replace)),
  }) satisfies Partial<LabCalls>;
