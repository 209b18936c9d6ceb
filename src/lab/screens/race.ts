import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import type { LabCalls } from '../../contract/calls.ts';
import { transcriptOf } from '../agent/atif.ts';
import { randomId, writeAtomic } from '../base/files.ts';
import { saveFile } from '../base/out-file.ts';
import { freeName } from '../base/out-folder.ts';
import type { Lab } from '../job/job.ts';
import { entrantsOf } from '../race/entrants.ts';
import { capsOf, fieldOf, race } from '../race/race.ts';
import { stemFor } from '../case/folders.ts';
import { started } from './jobs.ts';

export const raceCalls = (lab: Lab) =>
  ({
    planRace: async (settings) => capsOf(await entrantsOf(lab, settings)),

    async startRace(spec, settings) {
      const out = freeName(stemFor(lab, typeof spec.title === 'string' ? spec.title : ''));
      const file = join(lab.dir, 'specs', `${basename(out)}-${randomId(3)}.yaml`);
      await writeAtomic(file, stringify({ version: 1, ...spec }));
      const field = await fieldOf(lab, file, { out, ...settings });
      return started((onStart) => race(lab, field, { onStart }));
    },

    saveTranscript: async ({ job, lane, out, replace }) =>
      void (await saveFile(out, `${JSON.stringify(await transcriptOf(lab, job, lane), null, 2)}\n`, replace)),
  }) satisfies Partial<LabCalls>;
