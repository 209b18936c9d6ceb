import { InputError } from '../base/errors.ts';
import type { Database, Query } from './database.ts';

/** A workspace's version is the number of these that it has run. Add to the end; never edit a released one. */
const MIGRATIONS: string[][] = [
  [
    `CREATE TABLE jobs (
       id TEXT PRIMARY KEY, kind TEXT NOT NULL, subject TEXT NOT NULL, status TEXT NOT NULL,
       owner_pid INTEGER NOT NULL, owner_started TEXT NOT NULL, cancel_requested INTEGER NOT NULL DEFAULT 0,
       started_at INTEGER NOT NULL, ended_at INTEGER, result TEXT)`,
    'CREATE INDEX jobs_by_subject ON jobs (subject)',
    `CREATE INDEX running_jobs ON jobs (status) WHERE status = 'running'`,
    `CREATE TABLE events (
       job TEXT NOT NULL REFERENCES jobs, seq INTEGER NOT NULL, at INTEGER NOT NULL,
       version INTEGER NOT NULL, event TEXT NOT NULL, PRIMARY KEY (job, seq)) WITHOUT ROWID`,
    `CREATE TABLE qualifications (
       job TEXT PRIMARY KEY REFERENCES jobs, case_id TEXT NOT NULL, host_id TEXT NOT NULL,
       profile TEXT NOT NULL, snapshot TEXT NOT NULL, proof TEXT)`,
    'CREATE INDEX qualifications_by_content ON qualifications (case_id, host_id)',
    `CREATE TABLE hosts (
       name TEXT PRIMARY KEY, dir TEXT NOT NULL, file TEXT, snapshot TEXT NOT NULL)`,
    'CREATE TABLE baselines (key TEXT PRIMARY KEY, baseline TEXT NOT NULL)',
    'CREATE TABLE paces (key TEXT PRIMARY KEY, pace TEXT NOT NULL)',
    'CREATE TABLE cases (dir TEXT PRIMARY KEY)',
    'CREATE TABLE approvals (report_hash TEXT PRIMARY KEY, approved_at INTEGER NOT NULL)',
    `CREATE TABLE leftovers (
       id TEXT PRIMARY KEY, sandbox TEXT NOT NULL, place TEXT NOT NULL,
       owner_pid INTEGER NOT NULL, owner_started TEXT NOT NULL)`,
  ],
];

export async function migrate(database: Database, workspace: string): Promise<void> {
  const versionOf = async (query: Query) =>
    (await query<{ user_version: number }>('PRAGMA user_version'))[0]?.user_version ?? 0;
  if ((await versionOf(database.query)) === MIGRATIONS.length) return;

  await database.transaction(async (query) => {
    const version = await versionOf(query);
    if (version > MIGRATIONS.length) {
      throw new InputError(
        `A newer Bugwalk wrote the workspace ${workspace} (version ${version}; this one reads ${MIGRATIONS.length}). ` +
          'Upgrade Bugwalk, or set BUGWALK_HOME to another folder.',
      );
    }
    for (const statement of MIGRATIONS.slice(version).flat()) await query(statement);
    await query(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}
