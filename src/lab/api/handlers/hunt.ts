import type { LabCalls } from '../../../contract/calls.ts';
import { caseFrom, fileFindings, hunt, recheck } from '../../assessment/index.ts';
import { stemFor } from '../../source/index.ts';
import type { OpenLab } from '../lab.ts';
import {
  listFindings,
  markFindingsFixed,
  readFinding,
  readFindingCheck,
  reportOnFindings,
} from '../operations/findings.ts';
import { startInBackground } from './start.ts';

export const huntCalls = (lab: OpenLab) =>
  ({
    startHunt: (settings) => startInBackground((onStart) => hunt(lab, settings, { onStart })),
    listFindings: async (location) => (await listFindings(lab, location)).findings,
    readFindingCheck: ({ id, ...location }) => readFindingCheck(lab, location, id),
    markFixed: async ({ id, ...location }) => void (await markFindingsFixed(lab, location, [id])),
    fileFindings: (settings) => fileFindings(lab, settings),
    startRecheck: (settings) => startInBackground((onStart) => recheck(lab, settings, { onStart })),
    readFindingsReport: async (settings) => (await reportOnFindings(lab, settings)).report,
    saveFindingsReport: async (settings) => void (await reportOnFindings(lab, settings)),

    async startFindingCase(settings) {
      const { finding } = await readFinding(lab, settings, settings.id);
      const stem = stemFor(lab, finding.title);
      return startInBackground((onStart) => caseFrom(lab, settings, { stem, onStart }));
    },
  }) satisfies Partial<LabCalls>;
