import type { LabCalls } from '../../../contract/calls.ts';
import { approveReport, qualify } from '../../proof/index.ts';
import { forgetCase } from '../../source/index.ts';
import type { OpenLab } from '../lab.ts';
import { readCaseDetail } from '../operations/case-detail.ts';
import { addCaseToList, listCases } from '../operations/case-list.ts';
import { summariseCaseFolders } from '../operations/case-summaries.ts';
import { startInBackground } from './start.ts';

export const caseCalls = (lab: OpenLab) =>
  ({
    listCases: () => listCases(lab),
    summariseCases: (dirs) => summariseCaseFolders(lab, dirs),
    readCase: (reference) => readCaseDetail(lab, reference),
    openCase: (folder) => addCaseToList(lab, folder),
    forgetCase: (dir) => forgetCase(lab, dir),
    approveReport: async (reference, shownHash) => void (await approveReport(lab, reference, shownHash)),
    startQualification: ({ case: reference, ...options }) =>
      startInBackground((onStart) => qualify(lab, reference, { ...options, onStart })),
  }) satisfies Partial<LabCalls>;
