import type { Entry, Job, JobEvent, JobKind } from '../../../contract/events.ts';
import { InputError } from '../util/errors.ts';
import { randomId } from '../util/files.ts';
import { orphansAmong, thisProcess, type Owner } from './owners.ts';
import type { Store } from './store.ts';

/** Stored with each event, so that a later release can upgrade it as it reads. */
const EVENT_VERSION = 1;

export async function createJob({ db, dir }: Store, kind: JobKind, subject: string): Promise<string> {
  const id = randomId(8);
  const { pid, started } = await thisProcess(dir);
  await db.query(
    `INSERT INTO jobs (id, kind, subject, status, owner_pid, owner_started, started_at)
     VALUES (?, ?, ?, 'running', ?, ?, ?)`,
    ...[id, kind, subject, pid, started, Date.now()],
  );
  return id;
}

export async function endJob(
  { db }: Store,
  id: string,
  status: 'finished' | 'failed',
  result: unknown,
): Promise<void> {
  const sql = 'UPDATE jobs SET status = ?, ended_at = ?, result = ? WHERE id = ?';
  await db.query(sql, status, Date.now(), JSON.stringify(result), id);
}

export async function setJobSubject({ db }: Store, id: string, subject: string): Promise<void> {
  await db.query('UPDATE jobs SET subject = ? WHERE id = ?', subject, id);
}

export async function readJob({ db }: Store, id: string): Promise<Job> {
  const [row] = await db.query<Omit<Job, 'result'> & { result: string | null }>(
    'SELECT id, kind, subject, status, started_at AS startedAt, ended_at AS endedAt, result FROM jobs WHERE id = ?',
    id,
  );
  if (!row) throw new InputError(`This workspace has no job ${id}.`);
  return { ...row, result: JSON.parse(row.result ?? 'null') };
}

export function appendEntries({ db }: Store, job: string, entries: Entry[]): Promise<void> {
  return db.transaction(async (query) => {
    for (const { seq, at, ...event } of entries) {
      await query(
        'INSERT INTO events VALUES (?, ?, ?, ?, ?)',
        job,
        seq,
        at,
        EVENT_VERSION,
        JSON.stringify(event),
      );
    }
  });
}

export async function readEntries({ db }: Store, job: string, afterSeq = 0): Promise<Entry[]> {
  const rows = await db.query<{ seq: number; at: number; event: string }>(
    'SELECT seq, at, event FROM events WHERE job = ? AND seq > ? ORDER BY seq',
    ...[job, afterSeq],
  );
  return rows.map(({ seq, at, event }) => ({ ...(JSON.parse(event) as JobEvent), seq, at }));
}

/** Any process may request this. The process that owns the job polls the flag, and stops the job. */
export async function requestCancel({ db }: Store, job: string): Promise<void> {
  await db.query('UPDATE jobs SET cancel_requested = 1 WHERE id = ?', job);
}

export async function cancelRequested({ db }: Store, job: string): Promise<boolean> {
  return (await db.query('SELECT 1 FROM jobs WHERE id = ? AND cancel_requested', job)).length > 0;
}

export async function markOrphansInterrupted({ db, dir }: Store): Promise<void> {
  const running = await db.query<Owner & { id: string }>(
    `SELECT id, owner_pid AS pid, owner_started AS started FROM jobs WHERE status = 'running'`,
  );
  for (const { id } of await orphansAmong(dir, running)) {
    const sql = `UPDATE jobs SET status = 'interrupted', ended_at = ? WHERE id = ? AND status = 'running'`;
    await db.query(sql, Date.now(), id);
  }
}

/** An entry of one type, with the id of its job. */
export type JobEntry<Type extends Entry['type']> = Extract<Entry, { type: Type }> & { job: string };

type EntryRow = { job: string; seq: number; at: number; event: string };

const parseRow = <Type extends Entry['type']>({ event, ...rest }: EntryRow) =>
  ({ ...(JSON.parse(event) as JobEvent), ...rest }) as JobEntry<Type>;

/** Finds the entries of this type, in all jobs of a kind, whose fields (such as `keys.sites`) have these values. Oldest first. */
export async function findEntries<Type extends Entry['type']>(
  { db }: Store,
  kind: JobKind,
  type: Type,
  values: Record<string, string>,
): Promise<JobEntry<Type>[]> {
  const fields = Object.entries(values);
  const rows = await db.query<EntryRow>(
    `SELECT job, seq, at, event FROM jobs JOIN events ON job = jobs.id AND type = ?
     WHERE kind = ? ${fields.map(() => 'AND event ->> ? = ?').join(' ')} ORDER BY jobs.rowid, seq`,
    ...[type, kind, ...fields.flatMap(([path, value]) => [`$.${path}`, value])],
  );
  return rows.map(parseRow<Type>);
}

/** Reads the entries of these types from several jobs, in the order of `jobs`. */
export async function readEntriesOfType<Type extends Entry['type']>(
  { db }: Store,
  jobs: readonly string[],
  ...types: Type[]
): Promise<JobEntry<Type>[]> {
  const sql = `SELECT job, seq, at, event FROM events
    WHERE job = ? AND type IN (SELECT value FROM json_each(?)) ORDER BY seq`;
  const rows = await Promise.all(jobs.map((job) => db.query<EntryRow>(sql, job, JSON.stringify(types))));
  return rows.flat().map(parseRow<Type>);
}
