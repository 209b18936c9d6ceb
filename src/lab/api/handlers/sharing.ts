import type { LabCalls } from '../../../contract/calls.ts';
import { exportCase, exportSet, grade, importExport, replay, writeSite } from '../../proof/index.ts';
import type { OpenLab } from '../lab.ts';
import { inspectExport } from '../operations/signers.ts';
import { startInBackground } from './start.ts';

export const sharingCalls = (lab: OpenLab) =>
  ({
    exportCase: ({ case: reference, out, ...options }) => exportCase(lab, reference, out, options),
    exportSet: ({ cases, out, ...options }) => exportSet(lab, cases, out, options),
    writeSite: (options) => writeSite(lab, options),
    inspectExport: (path) => inspectExport(lab, path),
    importExport: async (dir) => (await importExport(lab, dir)).dir,
    startReplay: ({ export: dir, sandbox }) =>
      startInBackground((onStart) => replay(lab, dir, { sandbox, onStart })),
    startGrade: ({ export: dir, fix, sandbox }) =>
      startInBackground((onStart) => grade(lab, dir, fix, { sandbox, onStart })),
  }) satisfies Partial<LabCalls>;
