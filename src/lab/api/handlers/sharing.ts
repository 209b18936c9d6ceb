import { basename, dirname, resolve } from 'node:path';
import type { LabCalls } from '../../../contract/calls.ts';
import { decodeText } from '../../core/index.ts';
import {
  EXPORT_FILES,
  exportCase,
  exportSet,
  fingerprint,
  grade,
  importExport,
  openExport,
  replay,
  signingKey,
  trustedSigners,
  verifyExport,
  writeSite,
} from '../../proof/index.ts';
import type { OpenLab } from '../lab.ts';
import { started } from './jobs.ts';

export const sharingCalls = (lab: OpenLab) =>
  ({
    exportCase: ({ case: reference, out, ...options }) => exportCase(lab, reference, out, options),
    exportSet: ({ cases, out, ...options }) => exportSet(lab, cases, out, options),
    writeSite: (options) => writeSite(lab, options),

    async inspectExport(path) {
      // Any of an export's files stands for its folder.
      const dir = resolve(EXPORT_FILES.some((name) => name === basename(path)) ? dirname(path) : path);
      const verified = await verifyExport(dir);
      if (!verified.ok) return { dir, ok: false, problems: verified.problems };
      const { kase, signer, certificate, trusted, raced } = await openExport(lab, dir);
      const known = [
        { name: 'this workspace', fingerprint: fingerprint(await signingKey(lab.dir)) },
        ...(await trustedSigners(lab)),
      ];
      return {
        dir,
        ok: true,
        signer,
        signerName: known.find((each) => each.fingerprint === signer)?.name ?? null,
        isOwn: trusted && !raced,
        title: kase.file.title,
        report: decodeText(kase.files.get('report.md')?.bytes ?? Buffer.alloc(0)),
        certificate,
      };
    },

    importExport: async (dir) => (await importExport(lab, dir)).dir,
    startReplay: ({ export: dir, sandbox }) => started((onStart) => replay(lab, dir, { sandbox, onStart })),
    startGrade: ({ export: dir, fix, sandbox }) =>
      started((onStart) => grade(lab, dir, fix, { sandbox, onStart })),
  }) satisfies Partial<LabCalls>;
