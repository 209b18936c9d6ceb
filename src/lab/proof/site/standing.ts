import type { Entry, Job } from '../../../contract/events.ts';
import type { Profile, Verdict } from '../../../contract/verdict.ts';
import { readEntries, readJob, runsIn, runsOf } from '../../core/index.ts';
import type { CasePlace } from '../../source/index.ts';
import { certify, type CertificateBody } from '../bundle/index.ts';
import { readCertificateInputs, type CurrentCase, type StoreWithSpend } from '../export/index.ts';
import { decidingRun, flakinessWarnings } from '../qualify/index.ts';
import { signedCertificate, type SignatureSummary } from './signed.ts';

/** `qualified` is for bytes that passed admission in this workspace, and no others. */
export type CaseStatus = Verdict | 'signed' | 'quick' | 'changed' | 'untried';

/** What the workspace knows of a case's present bytes. */
export interface CaseResults {
  status: CaseStatus;
  /** The qualification that the status comes from. */
  run?: { job: Job; entries: Entry[]; profile: Profile };
  certificate?: { evidence: CertificateBody; signature?: SignatureSummary };
  /** What a reader should weigh against the status. None of these reveals the bug. */
  cautions: string[];
}

export async function caseResults(
  store: StoreWithSpend,
  place: CasePlace,
  present: CurrentCase,
): Promise<CaseResults> {
  const runs = await runsOf(store, present.kase, present.host);
  const signed = place.origin === 'imported' ? await signedCertificate(present) : undefined;
  const admission = await readCertificateInputs(store, present, runs);
  if (admission) {
    const { job, entries } = admission.record;
    return {
      status: 'qualified',
      run: { job, entries, profile: 'admission' },
      certificate: signed ?? { evidence: certify(admission.contents, admission.record) },
      cautions: flakinessWarnings(runs),
    };
  }

  const deciding = decidingRun(runs);
  const chosen = deciding ?? runs.find(({ verdict }) => verdict === 'qualified') ?? runs[0];
  // A qualified run with no valid admission no longer holds, as when the buggy tree has changed since.
  if (!chosen || deciding?.verdict === 'qualified') {
    if (signed) return { status: 'signed', certificate: signed, cautions: [] };
    const hasPast = chosen || place.origin === 'imported' || (await runsIn(store, place.dir)).length > 0;
    return { status: hasPast ? 'changed' : 'untried', cautions: [] };
  }

  const here = chosen.verdict === 'qualified' ? 'quick' : (chosen.verdict ?? 'incomplete');
  return {
    status: signed && !deciding ? 'signed' : here,
    run: {
      job: await readJob(store, chosen.job),
      entries: await readEntries(store, chosen.job),
      profile: chosen.profile,
    },
    certificate: signed,
    cautions: signed && deciding ? ['Its signer certified it, but that result did not hold here.'] : [],
  };
}
