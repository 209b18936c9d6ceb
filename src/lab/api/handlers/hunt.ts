import type { LabCalls } from '../../../contract/calls.ts';
import type { Finding } from '../../../contract/hunt.ts';
import {
  caseFrom,
  chosen,
  fileFindings,
  findingCode,
  hunt,
  markFixed,
  openFindings,
  recheck,
  reportOn,
  writeFindingsReport,
} from '../../assessment/index.ts';
import type { Lab } from '../../core/index.ts';
import { stemFor } from '../../source/index.ts';
import { started } from './jobs.ts';

export const huntCalls = (lab: Lab) =>
  ({
    startHunt: (settings) => started((onStart) => hunt(lab, settings, { onStart })),
    listFindings: async (at) => chosen(await openFindings(lab, at)),
    markFixed: async ({ id, ...at }) => void (await markFixed(await openFindings(lab, at), [id])),
    fileFindings: (settings) => fileFindings(lab, settings),
    startRecheck: (settings) => started((onStart) => recheck(lab, settings, { onStart })),
    readFindingsReport: async (settings) => reportOn(await openFindings(lab, settings), settings),

    async readFindingCheck({ id, ...at }) {
      const shelf = await openFindings(lab, at);
      const [finding] = (await chosen(shelf, [id])) as [Finding];
      return findingCode(shelf.folder, finding);
    },

    async startFindingCase(settings) {
      const [finding] = (await chosen(await openFindings(lab, settings), [settings.id])) as [Finding];
      const stem = stemFor(lab, finding.title);
      return started((onStart) => caseFrom(lab, settings, { stem, onStart }));
    },

    async saveFindingsReport({ out, ...settings }) {
      await writeFindingsReport(await reportOn(await openFindings(lab, settings), settings), out);
    },
  }) satisfies Partial<LabCalls>;
