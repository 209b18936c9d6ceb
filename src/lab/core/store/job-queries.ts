// Searches over all of the workspace's jobs.
import type { JobKind } from '../../../contract/events.ts';
import type { JobSummary } from '../../../contract/views.ts';
import type { WalkRow } from '../../../contract/walk-views.ts';
import type { Store } from './store.ts';

export type RecentJob = Omit<JobSummary, 'title' | 'isTry'> & { raceTitle: string | null };

/** The newest `limit` jobs, and any older ones that still run, newest first. */
export const listRecentJobs = ({ db }: Store, limit: number): Promise<RecentJob[]> =>
  db.query<RecentJob>(
    `SELECT id, kind, subject, status, started_at AS startedAt, ended_at AS endedAt,
       iif(kind = 'replay', 'quick', profile) AS profile,
       CASE kind WHEN 'race' THEN (SELECT event ->> 'title' FROM events WHERE job = id AND seq = 1) END AS raceTitle,
       CASE WHEN status = 'finished' THEN coalesce(result ->> 'verdict', result ->> 'outcome',
         iif(json_array_length(result, '$.reasons'), 'failed', 'done')) END AS outcome
     FROM jobs LEFT JOIN qualifications ON job = id
     WHERE jobs.rowid IN (
       SELECT * FROM (SELECT rowid FROM jobs ORDER BY rowid DESC LIMIT ?)
       UNION SELECT rowid FROM jobs WHERE status = 'running')
     ORDER BY jobs.rowid DESC`,
    limit,
  );

export const countJobs = async ({ db }: Store): Promise<number> =>
  (await db.query<{ total: number }>('SELECT count(*) AS total FROM jobs'))[0]?.total ?? 0;

/** The kind of a job that is running on this subject, if there is one. */
export async function runningJobKind({ db }: Store, subject: string): Promise<JobKind | undefined> {
  const sql = `SELECT kind FROM jobs WHERE status = 'running' AND subject = ?`;
  return (await db.query<{ kind: JobKind }>(sql, subject))[0]?.kind;
}

/** Whether a job of this kind has an id that starts with one of these hexadecimal prefixes. */
export async function hasJobWithIdPrefix({ db }: Store, kind: JobKind, prefixes: string[]): Promise<boolean> {
  // 'g' sorts after every hexadecimal digit, so the range covers the prefix and can use the primary key.
  const sql = `SELECT 1 FROM json_each(?) CROSS JOIN jobs ON jobs.id >= value AND jobs.id < value || 'g' WHERE kind = ?`;
  return (await db.query(sql, JSON.stringify(prefixes), kind)).length > 0;
}

export interface BaselineJob {
  id: string;
  /** The host's name. */
  subject: string;
  hostId: string | null;
  /** A job that was cancelled or broke off says nothing about its host. */
  isStopped: 0 | 1;
}

/** Newest first. */
export const listBaselineJobs = ({ db }: Store): Promise<BaselineJob[]> =>
  db.query<BaselineJob>(
    `SELECT id, subject, result ->> 'id' AS hostId,
       status IN ('interrupted', 'failed') OR coalesce(result ->> '$.reasons[0].code', '') IN ('cancelled', 'interrupted') AS isStopped
     FROM jobs WHERE kind = 'baseline' ORDER BY rowid DESC`,
  );

/** The id of the tree on which the check of the reproduction in this folder last failed. */
export async function lastReproducedTreeId({ db }: Store, dir: string): Promise<string | undefined> {
  const [last] = await db.query<{ id: string }>(
    `SELECT result ->> 'failedOn' AS id FROM jobs
     WHERE kind = 'reproduce' AND result ->> 'dir' = ? AND result ->> 'failedOn' IS NOT NULL ORDER BY rowid DESC LIMIT 1`,
    dir,
  );
  return last?.id;
}

/** Newest first. */
export const listWalks = ({ db }: Store): Promise<WalkRow[]> =>
  db.query<WalkRow>(
    `SELECT id, subject AS host, started_at AS startedAt, coalesce(result ->> 'outcome', status) AS standing,
       json_array_length(result, '$.cases') AS cases
     FROM jobs WHERE kind = 'walk' ORDER BY rowid DESC`,
  );

/** The folders that running walks write their cases to. */
export async function foldersOfRunningWalks({ db }: Store): Promise<string[]> {
  const rows = await db.query<{ out: string }>(
    `SELECT event ->> 'out' AS out FROM events INDEXED BY events_by_type
     WHERE type = 'walk_planned' AND job IN (SELECT id FROM jobs WHERE status = 'running' AND kind = 'walk')`,
  );
  return rows.map(({ out }) => out);
}

/** Whether any walk's journal reports a case in this folder. */
export async function hasWalkReportedCase({ db }: Store, dir: string): Promise<boolean> {
  const reports = await db.query(
    `SELECT 1 FROM jobs JOIN events ON job = jobs.id AND events.type = 'candidates', json_each(event, '$.candidates')
     WHERE kind = 'walk' AND value ->> 'dir' = ? LIMIT 1`,
    dir,
  );
  return reports.length > 0;
}
