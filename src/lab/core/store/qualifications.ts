// The `qualifications` table, which ties a job to the exact bytes of the case and the host that it ran.
import type { Job } from '../../../contract/events.ts';
import type { Profile, Verdict } from '../../../contract/verdict.ts';
import type { Store } from './store.ts';

/** One qualification, and the bytes that it was about. */
export interface QualificationRun {
  job: string;
  status: Job['status'];
  caseId: string;
  hostId: string;
  profile: Profile;
  verdict: Verdict | null;
  /** The hash of the blob that holds its proof. */
  proof: string | null;
}

/** The blobs that hold the case's files, the host's tree and the host file, as a job saw them. */
export interface SnapshotHashes {
  case: string;
  tree: string;
  hostFile: string;
}

const RUN_COLUMNS = `job, status, case_id AS caseId, host_id AS hostId, profile, result ->> 'verdict' AS verdict, proof`;
const RUNS = `SELECT ${RUN_COLUMNS} FROM qualifications JOIN jobs ON jobs.id = job`;
const NEWEST_FIRST = 'ORDER BY jobs.rowid DESC';

export async function insertQualification(
  { db }: Store,
  { job, caseId, hostId, profile }: Pick<QualificationRun, 'job' | 'caseId' | 'hostId' | 'profile'>,
  snapshot: SnapshotHashes,
): Promise<void> {
  const sql = 'INSERT INTO qualifications VALUES (?, ?, ?, ?, ?, NULL)';
  await db.query(sql, job, caseId, hostId, profile, JSON.stringify(snapshot));
}

export async function setProofHash({ db }: Store, job: string, hash: string): Promise<void> {
  await db.query('UPDATE qualifications SET proof = ? WHERE job = ?', hash, job);
}

/** The qualifications of whatever was in this folder, newest first. */
export const runsIn = ({ db }: Store, dir: string): Promise<QualificationRun[]> =>
  db.query<QualificationRun>(`${RUNS} WHERE subject = ? ${NEWEST_FIRST}`, dir);

/** The newest qualification of each of these folders that has one. SQLite takes the other columns from the row that `max()` picks. */
export async function newestRunsIn({ db }: Store, dirs: string[]): Promise<Map<string, QualificationRun>> {
  const rows = await db.query<QualificationRun & { dir: string }>(
    `SELECT subject AS dir, max(jobs.rowid), ${RUN_COLUMNS} FROM qualifications JOIN jobs ON jobs.id = job
     WHERE subject IN (SELECT value FROM json_each(?)) GROUP BY subject`,
    JSON.stringify(dirs),
  );
  return new Map(rows.map((run) => [run.dir, run]));
}

/** The qualifications of exactly these bytes, in any folder, newest first. */
export const runsOf = (
  { db }: Store,
  kase: { id: string },
  host: { id: string },
): Promise<QualificationRun[]> =>
  db.query<QualificationRun>(`${RUNS} WHERE case_id = ? AND host_id = ? ${NEWEST_FIRST}`, kase.id, host.id);

/** The qualifications of each of these cases' bytes, on any host, newest first. */
export const runsOfCases = ({ db }: Store, caseIds: string[]): Promise<QualificationRun[]> =>
  db.query<QualificationRun>(
    `${RUNS} WHERE case_id IN (SELECT value FROM json_each(?)) ${NEWEST_FIRST}`,
    JSON.stringify(caseIds),
  );

type FolderRun = Pick<QualificationRun, 'status' | 'verdict' | 'caseId' | 'hostId'> & { dir: string };

/** The newest `qualify` job of each folder. SQLite takes the other columns from the row that `max()` picks. */
export const newestRunPerFolder = ({ db }: Store): Promise<FolderRun[]> =>
  db.query<FolderRun>(
    `SELECT subject AS dir, max(jobs.rowid), status, result ->> 'verdict' AS verdict, case_id AS caseId, host_id AS hostId
     FROM jobs LEFT JOIN qualifications ON job = jobs.id WHERE kind = 'qualify' GROUP BY subject`,
  );

/** The ids of the host trees that the case in this folder has run on, most recent first. */
export async function hostTreesUsedBy({ db }: Store, dir: string, limit: number): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    `SELECT snapshot ->> 'tree' AS id FROM qualifications JOIN jobs ON jobs.id = job
     WHERE subject = ? GROUP BY 1 ORDER BY max(jobs.rowid) DESC LIMIT ?`,
    ...[dir, limit],
  );
  return rows.map(({ id }) => id);
}

/** What a qualification ran, and from which folder. */
export interface StoredSnapshot {
  job: string;
  dir: string;
  blobs: SnapshotHashes;
  proof: string | null;
}

export async function readStoredSnapshot({ db }: Store, job: string): Promise<StoredSnapshot | undefined> {
  const [row] = await db.query<{ dir: string; snapshot: string; proof: string | null }>(
    'SELECT subject AS dir, snapshot, proof FROM qualifications JOIN jobs ON jobs.id = job WHERE job = ?',
    job,
  );
  return row && { job, dir: row.dir, proof: row.proof, blobs: JSON.parse(row.snapshot) as SnapshotHashes };
}
