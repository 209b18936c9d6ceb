import type { CaseDetail } from '../../../contract/views.ts';
import { decodeText, makePatch, readJob, runsIn, sha256, sortedFiles, type Store } from '../../core/index.ts';
import { isReportApproved, readCurrentCase, wordingOf } from '../../proof/index.ts';
import { findCase, importedExport } from '../../source/index.ts';
import { toCaseRun } from './case-summaries.ts';

const MAX_RUNS = 200;

/** A case's report, patches, checks and history of qualifications. */
export async function readCaseDetail(store: Store, reference: string): Promise<CaseDetail> {
  const place = await findCase(store, reference);
  const { kase, host, buggy } = await readCurrentCase(store, place);
  const fileText = (path: string) => decodeText(kase.files.get(path)?.bytes ?? Buffer.alloc(0));
  const hash = sha256(fileText('report.md'));
  const history: CaseDetail['history'] = [];
  for (const run of (await runsIn(store, place.dir)).slice(0, MAX_RUNS)) {
    const { startedAt, endedAt } = await readJob(store, run.job);
    history.push({ ...toCaseRun(run, kase, host), startedAt, endedAt });
  }
  return {
    file: kase.file,
    report: {
      text: fileText('report.md'),
      sha256: hash,
      approved: await isReportApproved(store, fileText('report.md')),
    },
    wording: (await wordingOf(store, fileText('report.md'))) ?? null,
    bug: fileText('bug.patch'),
    fix: fileText('fix.patch') || decodeText(await makePatch(buggy, host.tree)),
    checks: sortedFiles(kase.checks)
      .filter(([, { bytes }]) => !bytes.includes(0))
      .map(([path, { bytes }]) => ({ path, text: decodeText(bytes) })),
    probes: kase.probes.map(({ id, kind, path }) => ({ id, kind, text: fileText(path) })),
    history,
    export: place.origin === 'imported' ? importedExport(place.dir) : null,
  };
}
