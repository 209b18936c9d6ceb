// The history of a case's qualifications.
import type { Profile } from '../../../contract/verdict.ts';
import {
  insertQualification,
  plural,
  setProofHash,
  type QualificationRun,
  type Store,
} from '../../core/index.ts';
import type { Case, Host } from '../../source/index.ts';
import type { Proof } from './prove.ts';

/** Ties a job to a snapshot of its case and host. */
export async function bindJob(
  store: Store,
  job: string,
  kase: Case,
  host: Host,
  profile: Profile,
): Promise<void> {
  const { blobs } = store;
  const snapshot = {
    case: await blobs.putTree(kase.files),
    tree: await blobs.putTree(host.tree),
    hostFile: await blobs.put(host.text),
  };
  await insertQualification(store, { job, caseId: kase.id, hostId: host.id, profile }, snapshot);
}

export async function keepProof(store: Store, job: string, proof: Proof): Promise<void> {
  await setProofHash(store, job, await store.blobs.put(JSON.stringify(proof)));
}

export const readProof = async ({ blobs }: Store, hash: string): Promise<Proof> =>
  JSON.parse((await blobs.get(hash)).toString()) as Proof;

/** Whether a run ended with no verdict on the case: it was cancelled, killed or timed out, for instance. */
export const isUndecided = ({ status, verdict }: Pick<QualificationRun, 'status' | 'verdict'>): boolean =>
  status !== 'running' && (verdict ?? 'incomplete') === 'incomplete';

/** The run that decides about an export: the newest admission with a verdict, or a quick run that found a fault since. */
export const decidingRun = (runs: QualificationRun[]): QualificationRun | undefined =>
  runs.find(
    ({ verdict, profile }) =>
      verdict && verdict !== 'incomplete' && (profile === 'admission' || verdict !== 'qualified'),
  );

export const isRejection = ({ verdict }: QualificationRun) => verdict === 'rejected' || verdict === 'invalid';

/** A warning, if bytes that qualified have also been rejected. */
export function flakinessWarnings(runs: QualificationRun[]): string[] {
  const rejections = runs.filter(isRejection).length;
  return rejections
    ? [
        `These same bytes were rejected ${plural(rejections, 'time')} before. Something in the case or its host is flaky.`,
      ]
    : [];
}
