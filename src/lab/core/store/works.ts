// Work that spans jobs: a job that started anew, and the jobs that resumed it. It has the id of its first job.
import type { Job, JobKind } from '../../../contract/events.ts';
import { markOrphansInterrupted, readJob } from './journal.ts';
import type { Store } from './store.ts';

export interface Work {
  id: string;
  /** Oldest first. */
  jobs: Job[];
  /** The settings of its newest job that may change from job to job, such as a budget. */
  terms: unknown;
}

export async function readWork(store: Store, id: string): Promise<Work> {
  await markOrphansInterrupted(store);
  const rows = await store.db.query<{ job: string; terms: string }>(
    'SELECT job, terms FROM work_jobs WHERE work = ? ORDER BY rowid',
    id,
  );
  const jobs = await Promise.all(rows.map(({ job }) => readJob(store, job)));
  return { id, jobs, terms: JSON.parse(rows.at(-1)?.terms ?? 'null') };
}

/** Newest first. */
export async function findWorkByKey(store: Store, kind: JobKind, key: string): Promise<Work[]> {
  const rows = await store.db.query<{ id: string }>(
    'SELECT id FROM work_keys JOIN jobs ON id = work WHERE kind = ? AND key = ? ORDER BY jobs.rowid DESC',
    ...[kind, key],
  );
  return Promise.all(rows.map(({ id }) => readWork(store, id)));
}

/** Returns the id of each piece of work that has a job whose id starts with `prefix`. */
export async function findWorkIds({ db }: Store, prefix: string): Promise<string[]> {
  const sql = 'SELECT DISTINCT work FROM work_jobs WHERE instr(job, ?) = 1';
  return (await db.query<{ work: string }>(sql, prefix)).map(({ work }) => work);
}

/** Returns the ids of the jobs that this job resumed, and then its own. */
export async function jobsOfSameWork({ db }: Store, job: string): Promise<string[]> {
  const rows = await db.query<{ job: string }>(
    `SELECT earlier.job FROM work_jobs own JOIN work_jobs earlier USING (work)
     WHERE own.job = ? AND earlier.rowid < own.rowid ORDER BY earlier.rowid`,
    job,
  );
  return [...rows.map((row) => row.job), job];
}

export async function addJobToWork({ db }: Store, work: string, job: string, terms: unknown): Promise<void> {
  await db.query('INSERT INTO work_jobs VALUES (?, ?, ?)', job, work, JSON.stringify(terms ?? null));
}

export async function setWorkKey({ db }: Store, work: string, key: string): Promise<void> {
  await db.query('INSERT INTO work_keys VALUES (?, ?)', work, key);
}

/** From now on, only its id finds the work. */
export async function forgetWorkKey({ db }: Store, work: string): Promise<void> {
  await db.query('DELETE FROM work_keys WHERE work = ?', work);
}
