import { resolve } from 'node:path';
import { matchLines } from '../../../contract/evidence-words.ts';
import { Qualification } from '../../../contract/verdict.ts';
import {
  bugContributionKey,
  contributionsTo,
  decisionOn,
  InputError,
  pinContributionKey,
  readEntries,
  readJob,
  runsIn,
  runsOf,
  shellWord,
  treeId,
  whileWriting,
  type QualificationRun,
  type Store,
} from '../../core/index.ts';
import { casePlace, findCase } from '../../source/index.ts';
import {
  reportText,
  checkFolder,
  markForeign,
  signingKey,
  WEAK_PROBES,
  writeExport,
  type ExportContents,
  type QualifiedJob,
} from '../bundle/index.ts';
import {
  decidingRun,
  draftAgentContents,
  findAdmission,
  flakinessWarnings,
  isRejection,
} from '../qualify/index.ts';
import { isReportApproved } from './approvals.ts';
import { readCurrentCase, type CurrentCase } from './current-case.ts';
import { certifiedIntent } from './intent.ts';
import { addContributions, readRaceOrigin, type StoreWithSpend } from './origin.ts';
import { wordingOf } from './wording.ts';

export interface Exported {
  dir: string;
  files: string[];
  signer: string;
  warnings: string[];
}

/** Exports a case, if exactly its present bytes passed admission on its host's present bytes. */
export async function exportCase(
  store: StoreWithSpend,
  reference: string,
  out: string,
  { acceptMatch = false, replace = false } = {},
): Promise<Exported> {
  const place = await findCase(store, reference);
  const present = await readCurrentCase(store, place);
  const { kase, host } = present;
  const runs = await runsOf(store, kase, host);
  const admission = await readCertificateInputs(store, present, runs);
  if (!admission) {
    const why = whyNotExportable(decidingRun(runs), runs, await runsIn(store, place.dir));
    throw new InputError(
      `${why} Only bytes that qualified can be exported: run \`bugwalk qualify ${/^[\w./-]+$/.test(reference) ? reference : shellWord(reference)}\`.`,
    );
  }

  const wording = await wordingOf(store, reportText(kase));
  if (wording?.outcome === 'match' && !acceptMatch)
    throw new InputError(
      [
        'The report has words that are on the web. Reword it, or export with --accept-match:',
        ...matchLines(wording),
      ].join('\n- '),
    );

  const key = await signingKey(store.dir);
  if (place.origin === 'imported') await markForeign(store, kase, host);
  const { caveats, ...written } = await whileWriting(store, out, () =>
    writeExport(out, admission.contents, admission.record, key, replace),
  );
  const weak = caveats.filter((caveat) => caveat === WEAK_PROBES);
  return {
    dir: resolve(out),
    ...written,
    warnings: [...written.warnings, ...flakinessWarnings(runs), ...weak],
  };
}

/** Throws if the case could not be exported to `out`. Call it before an admission, which takes minutes. */
export async function checkExportFolder(
  store: Store,
  reference: string,
  out: string,
  replace = false,
): Promise<void> {
  if (!(await checkFolder(out)) || replace) return;
  const { buggy } = await readCurrentCase(store, await findCase(store, reference));
  await checkFolder(out, { buggy: treeId(buggy), key: await signingKey(store.dir) });
}

/** All that a certificate is made from, if these bytes passed admission. `runs` are these bytes' qualifications. */
export async function readCertificateInputs(
  store: StoreWithSpend,
  { dir, kase, host, buggy }: CurrentCase,
  runs: QualificationRun[],
): Promise<{ contents: ExportContents; record: QualifiedJob } | undefined> {
  const admission = await findAdmission(store, { kase, host, buggy }, runs);
  if (!admission) return undefined;
  const { run, proof } = admission;
  return {
    contents: { ...draftAgentContents(host, kase, buggy), checks: proof.checks, baseline: proof.baseline },
    record: {
      job: await readJob(store, run.job),
      entries: await readEntries(store, run.job),
      intent: certifiedIntent(kase.file, decisionOn(store, dir) === 'kept'),
      earlierRejections: await summariseRejections(store, runs),
      origin:
        casePlace(store, dir).origin !== 'own'
          ? undefined
          : await addContributions(
              store,
              await readRaceOrigin(store, { buggy: proof.buggy, caseId: kase.id, dir }),
              await contributionsTo(
                store,
                bugContributionKey(host.id, proof.buggy),
                pinContributionKey(kase.file.pinned ?? {}),
              ),
            ),
      wording: await wordingOf(store, reportText(kase)),
      reportApproved: await isReportApproved(store, reportText(kase)),
    },
  };
}

/** Only the reasons' codes, since their messages name checks and files. */
const summariseRejections = (
  store: Store,
  runs: QualificationRun[],
): Promise<QualifiedJob['earlierRejections']> =>
  Promise.all(
    runs
      .filter(isRejection)
      .reverse()
      .map(async ({ job }) => {
        const { verdict, profile, reasons } = Qualification.parse((await readJob(store, job)).result);
        return { verdict, profile, reasons: [...new Set(reasons.map(({ code }) => code))] };
      }),
  );

function whyNotExportable(
  deciding: QualificationRun | undefined,
  ofTheseBytes: QualificationRun[],
  ofThisFolder: QualificationRun[],
): string {
  if (deciding && deciding.verdict !== 'qualified') return `The case's last verdict is ${deciding.verdict}.`;
  if (deciding) return "The case's admission no longer holds: its bug has changed, or a patch edits a test.";
  if (ofTheseBytes.some(({ verdict }) => verdict === 'qualified'))
    return 'A quick qualification does not allow an export.';
  const changed = ofThisFolder.some(
    ({ verdict, profile }) => verdict === 'qualified' && profile === 'admission',
  );
  return changed
    ? 'The case or its host has changed since it qualified.'
    : 'The case has not qualified in this workspace.';
}
