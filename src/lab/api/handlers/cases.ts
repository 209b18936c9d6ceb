import type { LabCalls } from '../../../contract/calls.ts';
import type { CaseDetail } from '../../../contract/views.ts';
import { decodeText, makePatch, readJob, runsIn, sha256, sortedFiles, type Lab } from '../../core/index.ts';
import { approveReport, isReportApproved, qualify, treesOf, wordingOf } from '../../proof/index.ts';
import {
  casePlace,
  findCase,
  forgetCase,
  hostOfCase,
  importedExport,
  readCase,
  rememberCase,
  withBug,
} from '../../source/index.ts';
import { listCases, runOf, summariseCases } from './case-list.ts';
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
      approved: await isReportApproved(lab, textOf('report.md')),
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
      summariseCases(
        lab,
        dirs.map((dir) => casePlace(lab, dir)),
      ),
    readCase: (reference) => detailOf(lab, reference),

    async openCase(folder) {
      const { dir } = await findCase(lab, folder);
      await rememberCase(lab, dir);
      return dir;
    },

    forgetCase: (dir) => forgetCase(lab, dir),

    approveReport: async (reference, shownHash) => void (await approveReport(lab, reference, shownHash)),

    startQualification: ({ case: reference, ...options }) =>
      started((onStart) => qualify(lab, reference, { ...options, onStart })),
  }) satisfies Partial<LabCalls>;
