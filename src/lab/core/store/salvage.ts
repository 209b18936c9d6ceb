// Copies what can still be read of a damaged database into a new one.
import { codeOf } from '../util/errors.ts';
import { DatabaseDamaged, type Database, type Query } from './database.ts';
import { migrate } from './migrations.ts';
import { listColumns, listTables } from './tables.ts';

/** Triggers fill these from the ledger's other tables. */
const DERIVED = ['ledger_open', 'ledger_totals'];
/** If any of these lost rows, a verdict or a rate drawn from the rest could be false: the lost row may be a later rejection. */
const EVIDENCE = ['jobs', 'events', 'qualifications', 'origins', 'contributions', 'wordings'];
/** If any of these lost rows, a rate could miss attempts. `evaluation_jobs` is a table of version 7. */
const EVALUATIONS = ['attempts', 'evaluation_jobs', 'evaluations'];
/** Bounds the search for readable rows: a table that has lost its root page fails at every row. */
const MAX_FAILURES_PER_TABLE = 5000;
const MAX_ROWID = 2 ** 40;

/** Fills the empty database `db`. Returns the tables that lost rows, or undefined if the file cannot be read at all. */
export async function salvage(db: Database, damaged: string): Promise<string[] | undefined> {
  const { query } = db;
  // This makes SQLite read a file that is shorter than its header says.
  await query('PRAGMA writable_schema = ON');
  const readable = await unlessDamaged(() =>
    query('ATTACH ? AS old', damaged).then(() => listTables(query, 'old')),
  );
  if (!readable?.length) return undefined;
  const [header] = await query<{ user_version: number }>('PRAGMA old.user_version');
  await query('DETACH old');
  await migrate(db, damaged, header?.user_version || undefined);
  await query('ATTACH ? AS old', damaged);

  const tables = await listTables(query);
  const lost: string[] = [];
  for (const table of tables)
    if (readable.includes(table) && !DERIVED.includes(table) && !(await copyTable(query, table)))
      lost.push(table);
  const dropped = [
    ...(lost.some((table) => EVIDENCE.includes(table)) ? ['qualifications'] : []),
    // Work that has lost a job must not resume, or it could spend that job's part of its budget again.
    ...(lost.includes('work_jobs') ? ['work_keys'] : []),
    ...(lost.some((table) => EVALUATIONS.includes(table)) ||
    (lost.includes('work_jobs') && !(await hasEveryEvaluationJob(query)))
      ? EVALUATIONS.filter((table) => tables.includes(table))
      : []),
  ];
  for (const table of dropped) await query(`DELETE FROM main.${table}`);
  await query('DETACH old');
  return [...new Set([...lost, ...dropped])];
}

async function hasEveryEvaluationJob(query: Query): Promise<boolean> {
  const missing = await unlessDamaged(() =>
    query(`SELECT job FROM old.work_jobs NOT INDEXED
           WHERE work IN (SELECT id FROM main.evaluations) AND job NOT IN (SELECT job FROM main.work_jobs)`),
  );
  return missing?.length === 0;
}

/** Returns whether every row was copied. */
async function copyTable(query: Query, table: string): Promise<boolean> {
  const old = new Set((await listColumns(query, table, 'old')).map(({ name }) => name));
  const names = (await listColumns(query, table)).map(({ name }) => name).filter((name) => old.has(name));
  const insert = `INSERT INTO main.${table} (${names.join()}) SELECT ${names.join()} FROM old.${table} NOT INDEXED`;
  const copy = (where = '', ...values: (string | number)[]) =>
    unlessDamaged(() => query(`${insert} ${where}`, ...values));
  if (await copy()) return true;

  if (table === 'events') {
    // This table has no rowid, so it is copied job by job. A job's journal is copied whole or not at all.
    for (const { id } of await query<{ id: string }>('SELECT id FROM main.jobs'))
      await copy('WHERE job = ?', id);
    return false;
  }
  let failures = 0;
  async function copyRange(from: number, to: number): Promise<void> {
    if (failures > MAX_FAILURES_PER_TABLE || (await copy('WHERE rowid BETWEEN ? AND ?', from, to))) return;
    failures++;
    if (from === to) return;
    const middle = Math.floor((from + to) / 2);
    await copyRange(from, middle);
    await copyRange(middle + 1, to);
  }
  await copyRange(0, MAX_ROWID);
  return false;
}

/** Returns undefined if a page is damaged, or a row is malformed or refers to one that was lost. */
const unlessDamaged = <T>(work: () => Promise<T>): Promise<T | undefined> =>
  work().catch((error: unknown) => {
    if (error instanceof DatabaseDamaged) return undefined;
    if (['SQLITE_CONSTRAINT', 'SQLITE_MISMATCH', 'SQLITE_ERROR'].includes(codeOf(error) ?? ''))
      return undefined;
    throw error;
  });
