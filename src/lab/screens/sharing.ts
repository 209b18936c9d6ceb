import { basename, dirname, resolve } from 'node:path';
import type { LabCalls } from '../../contract/calls.ts';
import { decodeText } from '../base/text.ts';
import { EXPORT_FILES } from '../bundle/format.ts';
import { fingerprint, signingKey } from '../bundle/key.ts';
import { verifyExport } from '../bundle/verify.ts';
import { exportSet } from '../formats/export.ts';
import { grade } from '../grade/grade.ts';
import type { Lab } from '../job/job.ts';
import { exportCase } from '../share/export.ts';
import { importExport } from '../share/import.ts';
import { openExport } from '../share/open.ts';
import { replay } from '../share/replay.ts';
import { trustedSigners } from '../share/signers.ts';
import { writeSite } from '../site/site.ts';
import { started } from './jobs.ts';

export const sharingCalls = (lab: Lab) =>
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
