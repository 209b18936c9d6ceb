import type { LabCalls } from '../../contract/calls.ts';
import type { Finding } from '../../contract/hunt.ts';
import { stemFor } from '../case/folders.ts';
import { fileFindings } from '../findings/file.ts';
import { recheck } from '../findings/recheck.ts';
import { writeReport } from '../findings/report-page.ts';
import { reportOn } from '../findings/report.ts';
import { chosen, codeOf, markFixed, openShelf } from '../findings/shelf.ts';
import { caseFrom } from '../findings/to-case.ts';
import { hunt } from '../hunt/hunt.ts';
import type { Lab } from '../job/job.ts';
import { started } from './jobs.ts';

export const huntCalls = (lab: Lab) =>
  ({
    startHunt: (settings) => started((onStart) => hunt(lab, settings, { onStart })),
    listFindings: async (at) => chosen(await openShelf(lab, at)),
    markFixed: async ({ id, ...at }) => void (await markFixed(await openShelf(lab, at), [id])),
    fileFindings: (settings) => fileFindings(lab, settings),
    startRecheck: (settings) => started((onStart) => recheck(lab, settings, { onStart })),
    readFindingsReport: async (settings) => reportOn(await openShelf(lab, settings), settings),

    async readFindingCheck({ id, ...at }) {
      const shelf = await openShelf(lab, at);
      const [finding] = (await chosen(shelf, [id])) as [Finding];
      return codeOf(shelf.folder, finding);
    },

    async startFindingCase(settings) {
      const [finding] = (await chosen(await openShelf(lab, settings), [settings.id])) as [Finding];
      const stem = stemFor(lab, finding.title);
      return started((onStart) => caseFrom(lab, settings, { stem, onStart }));
    },

    async saveFindingsReport({ out, ...settings }) {
      await writeReport(await reportOn(await openShelf(lab, settings), settings), out);
    },
  }) satisfies Partial<LabCalls>;
