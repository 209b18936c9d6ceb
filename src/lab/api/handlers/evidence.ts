import { join } from 'node:path';
import type { LabCalls } from '../../../contract/calls.ts';
import { draftSpec, harvest, reproduce, resumeReproduction, writeCaseReport } from '../../authoring/index.ts';
import type { Lab } from '../../core/index.ts';
import { stemFor } from '../../source/index.ts';
import { acceptSpecOfJob, designFromReports } from '../operations/designs.ts';
import { startInBackground } from './start.ts';

export const evidenceCalls = (lab: Lab) =>
  ({
    startDesign({ topic, report: pasted, ...options }) {
      const reports = pasted.trim() ? [{ title: 'A pasted report', text: pasted }] : [];
      return startInBackground((onStart) => designFromReports(lab, topic, { ...options, reports, onStart }));
    },
    startSpec: ({ design: from, ...options }) =>
      startInBackground((onStart) =>
        draftSpec(lab, from, { ...options, folder: join(lab.dir, 'specs'), onStart }),
      ),
    acceptSpec: (job) => acceptSpecOfJob(lab, job),
    startHarvest: (folder) => startInBackground((onStart) => harvest(lab, folder, { onStart })),
    startReport: ({ case: dir, ...options }) =>
      startInBackground((onStart) => writeCaseReport(lab, dir, { ...options, onStart })),
    // The folder is not named after the report, which has not been redacted yet.
    startReproduction: ({ report: pasted, ...options }) =>
      startInBackground((onStart) =>
        reproduce(lab, pasted, { ...options, stem: stemFor(lab, 'reported bug'), onStart }),
      ),
    resumeReproduction: ({ case: dir, fix }) =>
      startInBackground((onStart) => resumeReproduction(lab, dir, { fix, onStart })),
  }) satisfies Partial<LabCalls>;
