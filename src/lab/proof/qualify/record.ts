import type { Job } from '../../../contract/events.ts';
import type { Profile, Verdict } from '../../../contract/verdict.ts';
import type { Store } from '../../core/index.ts';
import type { Case, Host } from '../../source/index.ts';
import type { Proof } from './prove.ts';

/** One qualification, and the bytes that it was about. */
export interface QualificationRun {
  job: string;
  status: Job['status'];
  caseId: string;
  hostId: string;
  profile: Profile;
  verdict: Verdict | null;
  proof: string | null;
}

const RUNS = `
  SELECT job, status, case_id AS caseId, host_id AS hostId, profile, result ->> 'verdict' AS verdict, proof
  FROM qualifications JOIN jobs ON jobs.id = job`;
const NEWEST_FIRST = 'ORDER BY jobs.rowid DESC';

/** Ties a job to a snapshot of its case and host. */
export async function bindJob(
  { db, blobs }: Store,
  job: string,
  kase: Case,
  host: Host,
  profile: Profile,
): Promise<void> {
  const snapshot = {
    case: await blobs.putTree(kase.files),
    tree: await blobs.putTree(host.tree),
    hostFile: await blobs.put(host.text),
  };
  await db.query(
    'INSERT INTO qualifications VALUES (?, ?, ?, ?, ?, NULL)',
    job,
    kase.id,
    host.id,
    profile,
    JSON.stringify(snapshot),
  );
}

export async function keepProof({ db, blobs }: Store, job: string, proof: Proof): Promise<void> {
  await db.query(
    'UPDATE qualifications SET proof = ? WHERE job = ?',
    await blobs.put(JSON.stringify(proof)),
    job,
  );
}

export const readProof = async ({ blobs }: Store, hash: string): Promise<Proof> =>
  JSON.parse((await blobs.get(hash)).toString()) as Proof;

/** The qualifications of whatever was in this folder, newest first. */
export const runsIn = ({ db }: Store, dir: string): Promise<QualificationRun[]> =>
  db.query<QualificationRun>(`${RUNS} WHERE subject = ? ${NEWEST_FIRST}`, dir);

/** The qualifications of exactly these bytes, wherever they lay, newest first. */
export const runsOf = ({ db }: Store, kase: Case, host: Host): Promise<QualificationRun[]> =>
  db.query<QualificationRun>(`${RUNS} WHERE case_id = ? AND host_id = ? ${NEWEST_FIRST}`, kase.id, host.id);

/** The qualifications of each of these cases' bytes, on any host, newest first. */
export const runsOfCases = ({ db }: Store, caseIds: string[]): Promise<QualificationRun[]> =>
  db.query<QualificationRun>(
    `${RUNS} WHERE case_id IN (SELECT value FROM json_each(?)) ${NEWEST_FIRST}`,
    JSON.stringify(caseIds),
  );

/** Whether it ended with no verdict on the case: it was cancelled, killed or timed out, for instance. */
export const isUndecided = ({ status, verdict }: Pick<QualificationRun, 'status' | 'verdict'>): boolean =>
  status !== 'running' && (verdict ?? 'incomplete') === 'incomplete';

/** The run that decides about an export: the newest admission with a verdict, or a quick run that found a fault since. */
export const decidingRun = (runs: QualificationRun[]): QualificationRun | undefined =>
  runs.find(
    ({ verdict, profile }) =>
      verdict && verdict !== 'incomplete' && (profile === 'admission' || verdict !== 'qualified'),
  );
