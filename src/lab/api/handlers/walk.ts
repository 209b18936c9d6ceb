import { basename, join } from 'node:path';
import type { LabCalls } from '../../../contract/calls.ts';
import { walk } from '../../authoring/index.ts';
import { listWalks } from '../../core/index.ts';
import type { OpenLab } from '../lab.ts';
import {
  decideWalkedCase,
  listWalkedCases,
  readWalkSettings,
  readWalkSource,
  saveWalkSettings,
} from '../operations/walk-results.ts';
import { startInBackground } from './start.ts';

export const walkCalls = (lab: OpenLab) =>
  ({
    listWalks: () => listWalks(lab),

    async startWalk(settings) {
      const { host, out = join(lab.dir, 'walked', basename(host)), ...options } = settings;
      const job = await startInBackground((onStart) => walk(lab, host, { ...options, out, onStart }));
      await saveWalkSettings(lab, job, settings);
      return job;
    },

    readWalkSettings: (job) => readWalkSettings(lab, job),
    readWalkSource: ({ job, file }) => readWalkSource(lab, job, file),
    listWalkedCases: (job) => listWalkedCases(lab, job),
    decideCase: ({ job, dir, decision }) => decideWalkedCase(lab, job, dir, decision),
  }) satisfies Partial<LabCalls>;
