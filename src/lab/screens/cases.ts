import type { LabCalls } from '../../contract/calls.ts';
import type { CaseDetail } from '../../contract/views.ts';
import { InputError } from '../base/errors.ts';
import { sha256 } from '../base/hash.ts';
import { decodeText } from '../base/text.ts';
import { readCase } from '../case/case.ts';
import { findCase, hostOfCase, importedExport, placeOf, rememberCase } from '../case/library.ts';
import { withBug } from '../case/planted.ts';
import type { Lab } from '../job/job.ts';
import { makePatch } from '../patch/make.ts';
import { treesOf } from '../qualify/files.ts';
import { qualify } from '../qualify/qualify.ts';
import { runsIn } from '../qualify/record.ts';
import { approveReport } from '../share/export.ts';
import { wordingOf } from '../share/wording.ts';
import { readJob } from '../store/journal.ts';
import { sortedFiles } from '../tree/tree.ts';
import { listCases, runOf, summarise } from './case-list.ts';
import { started } from './jobs.ts';

const MOST_RUNS = 200;

async function detailOf(lab: Lab, reference: string): Promise<CaseDetail> {
  const place = await findCase(lab, reference);
  const written = await readCase(place.dir);
  const host = await hostOfCase(lab, place);
  const kase = await withBug(lab, written, host, place.dir);
  const textOf = (path: string) => decodeText(kase.files.get(path)?.bytes ?? Buffer.alloc(0));
  const { buggy } = (await treesOf(host, kase, 'quick')).trees;
  const hash = sha256(textOf('report.md'));
  const history: CaseDetail['history'] = [];
  for (const run of (await runsIn(lab, place.dir)).slice(0, MOST_RUNS)) {
    const { startedAt, endedAt } = await readJob(lab, run.job);
    history.push({ ...runOf(run, kase, host), startedAt, endedAt });
  }
  return {
    file: kase.file,
    report: {
      text: textOf('report.md'),
      sha256: hash,
      approved: (await lab.db.query('SELECT 1 FROM approvals WHERE report_hash = ?', hash)).length > 0,
    },
    wording: (await wordingOf(lab, textOf('report.md'))) ?? null,
    bug: textOf('bug.patch'),
    fix: textOf('fix.patch') || decodeText(await makePatch(buggy, host.tree)),
    checks: sortedFiles(kase.checks)
      .filter(([, { bytes }]) => !bytes.includes(0))
      .map(([path, { bytes }]) => ({ path, text: decodeText(bytes) })),
    probes: kase.probes.map(({ id, kind, path }) => ({ id, kind, text: textOf(path) })),
    history,
    export: place.origin === 'imported' ? importedExport(place.dir) : null,
  };
}

export const caseCalls = (lab: Lab) =>
  ({
    listCases: () => listCases(lab),
    summariseCases: (dirs) =>
      summarise(
        lab,
        dirs.map((dir) => placeOf(lab, dir)),
      ),
    readCase: (reference) => detailOf(lab, reference),

    async openCase(folder) {
      const { dir } = await findCase(lab, folder);
      await rememberCase(lab, dir);
      return dir;
    },

    forgetCase: async (dir) => void (await lab.db.query('DELETE FROM cases WHERE dir = ?', dir)),

    async approveReport(reference, read) {
      if ((await detailOf(lab, reference)).report.sha256 !== read)
        throw new InputError('The report has changed since it was shown. Read it again.');
      await approveReport(lab, reference);
    },

    startQualification: ({ case: reference, ...options }) =>
      started((onStart) => qualify(lab, reference, { ...options, onStart })),
  }) satisfies Partial<LabCalls>;
