import { InputError } from '../util/errors.ts';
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
  // The ledger. Amounts are whole micro-dollars, and a call outside any lane has the lane ''.
  [
    `CREATE TABLE ledger_entries (
       entry INTEGER PRIMARY KEY, at INTEGER NOT NULL, day TEXT NOT NULL, job TEXT NOT NULL,
       lane TEXT NOT NULL, purpose TEXT NOT NULL, model TEXT NOT NULL,
       reserved INTEGER NOT NULL CHECK (reserved >= 0),
       owner_pid INTEGER NOT NULL, owner_started TEXT NOT NULL) STRICT`,
    'CREATE INDEX ledger_entries_by_job ON ledger_entries (job)',
    `CREATE TABLE ledger_doubts (
       entry INTEGER PRIMARY KEY REFERENCES ledger_entries, at INTEGER NOT NULL, note TEXT NOT NULL) STRICT`,
    `CREATE TABLE ledger_settlements (
       entry INTEGER PRIMARY KEY REFERENCES ledger_entries, at INTEGER NOT NULL,
       micros INTEGER NOT NULL CHECK (micros >= 0), reconciled INTEGER NOT NULL, usage TEXT, note TEXT) STRICT`,
    ...['ledger_entries', 'ledger_doubts', 'ledger_settlements'].flatMap((table) => {
      const refuse = `BEGIN SELECT RAISE(ABORT, 'The ledger is append-only'); END`;
      return [
        `CREATE TRIGGER ${table}_no_update BEFORE UPDATE ON ${table} ${refuse}`,
        `CREATE TRIGGER ${table}_no_delete BEFORE DELETE ON ${table} ${refuse}`,
        // REPLACE deletes a row without firing the trigger above.
        `CREATE TRIGGER ${table}_no_replace BEFORE INSERT ON ${table}
           WHEN EXISTS (SELECT 1 FROM ${table} WHERE entry = NEW.entry) ${refuse}`,
      ];
    }),
    // Triggers derive these two from the three above, so that checking a cap never reads the history.
    'CREATE TABLE ledger_open (entry INTEGER PRIMARY KEY)',
    `CREATE TABLE ledger_totals (
       job TEXT, lane TEXT, model TEXT, day TEXT, calls INTEGER NOT NULL, settled INTEGER NOT NULL,
       reserved INTEGER NOT NULL, overruns INTEGER NOT NULL, PRIMARY KEY (job, lane, model, day)) WITHOUT ROWID`,
    'CREATE INDEX ledger_totals_by_day ON ledger_totals (day)',
    `CREATE TRIGGER ledger_reserved AFTER INSERT ON ledger_entries BEGIN
       INSERT INTO ledger_open VALUES (NEW.entry);
       INSERT INTO ledger_totals VALUES (NEW.job, NEW.lane, NEW.model, NEW.day, 1, 0, NEW.reserved, 0)
         ON CONFLICT DO UPDATE SET calls = calls + 1, reserved = reserved + NEW.reserved;
     END`,
    `CREATE TRIGGER ledger_doubted AFTER INSERT ON ledger_doubts BEGIN
       DELETE FROM ledger_open WHERE entry = NEW.entry;
     END`,
    `CREATE TRIGGER ledger_settled AFTER INSERT ON ledger_settlements BEGIN
       DELETE FROM ledger_open WHERE entry = NEW.entry;
       UPDATE ledger_totals
         SET settled = settled + NEW.micros, reserved = ledger_totals.reserved - e.reserved,
             overruns = overruns + (NEW.micros > e.reserved)
         FROM ledger_entries e
         WHERE e.entry = NEW.entry AND (e.job, e.lane, e.model, e.day) =
           (ledger_totals.job, ledger_totals.lane, ledger_totals.model, ledger_totals.day);
     END`,
  ],
  [
    `CREATE TABLE origins (
       race TEXT PRIMARY KEY REFERENCES jobs, buggy TEXT NOT NULL, case_id TEXT NOT NULL, dir TEXT NOT NULL)`,
    'CREATE INDEX origins_by_bug ON origins (buggy)',
    // A cache of each case.yaml's heading, valid while the file has this stamp. It can be rebuilt from the files.
    `CREATE TABLE case_index (
       dir TEXT PRIMARY KEY, stamp TEXT NOT NULL, title TEXT NOT NULL, host TEXT NOT NULL, kind TEXT)`,
  ],
  // The timeline searches by these columns, and so never reads a whole journal. The job's own events have the track ''.
  [
    `ALTER TABLE events ADD COLUMN type TEXT AS (event ->> 'type')`,
    `ALTER TABLE events ADD COLUMN track TEXT AS (coalesce(event ->> 'copy', event ->> 'lane', ''))`,
    `ALTER TABLE events ADD COLUMN round INTEGER AS (event ->> 'round')`,
    `ALTER TABLE events ADD COLUMN check_id TEXT AS (event ->> 'check')`,
    `ALTER TABLE events ADD COLUMN outcome TEXT AS (event ->> 'outcome')`,
    'CREATE INDEX events_by_track ON events (job, track, at)',
    'CREATE INDEX events_by_type ON events (job, type, track, at)',
    'CREATE INDEX events_by_round ON events (job, track, round, outcome) WHERE round IS NOT NULL',
    'CREATE INDEX events_by_check ON events (job, track, check_id, outcome, at) WHERE check_id IS NOT NULL',
    'CREATE TABLE replays (job TEXT PRIMARY KEY REFERENCES jobs, recorded TEXT NOT NULL REFERENCES jobs)',
    'CREATE INDEX replays_by_recorded ON replays (recorded)',
  ],
  [
    `CREATE TABLE shape_sources (
       shape TEXT NOT NULL, repository TEXT NOT NULL, commit_id TEXT NOT NULL, licence TEXT NOT NULL,
       UNIQUE (shape, repository, commit_id))`,
    `CREATE TABLE contributions (
       subject TEXT NOT NULL, job TEXT NOT NULL REFERENCES jobs, role TEXT NOT NULL, model_id TEXT,
       UNIQUE (subject, job))`,
    'CREATE TABLE wordings (report_hash TEXT PRIMARY KEY, wording TEXT NOT NULL)',
  ],
  [
    // This table was added to migration 3 after some workspaces had already run that.
    `CREATE TABLE IF NOT EXISTS case_index (
       dir TEXT PRIMARY KEY, stamp TEXT NOT NULL, title TEXT NOT NULL, host TEXT NOT NULL, kind TEXT)`,
  ],
  // An evaluation has the id of its first job, and one more job each time that it is resumed or regraded.
  [
    'CREATE TABLE evaluations (id TEXT PRIMARY KEY REFERENCES jobs, key TEXT NOT NULL, plan TEXT NOT NULL)',
    `CREATE TABLE evaluation_jobs (
       job TEXT PRIMARY KEY REFERENCES jobs, evaluation TEXT NOT NULL REFERENCES evaluations)`,
    `CREATE TABLE attempts (
       evaluation TEXT NOT NULL REFERENCES evaluations, id INTEGER NOT NULL, task TEXT NOT NULL,
       attempt TEXT NOT NULL, PRIMARY KEY (evaluation, id))`,
    'CREATE INDEX attempts_by_task ON attempts (task)',
    // The user's own cases, once they hold a probe that a model wrote.
    'CREATE TABLE probed_cases (dir TEXT PRIMARY KEY)',
  ],
  // Work that spans jobs, of any kind. Evaluations and walks move here.
  [
    `CREATE TABLE work_jobs (
       job TEXT PRIMARY KEY REFERENCES jobs, work TEXT NOT NULL REFERENCES jobs, terms TEXT NOT NULL)`,
    'CREATE INDEX work_jobs_by_work ON work_jobs (work)',
    'CREATE TABLE work_keys (work TEXT PRIMARY KEY REFERENCES jobs, key TEXT NOT NULL)',
    'CREATE INDEX work_keys_by_key ON work_keys (key)',
    `INSERT INTO work_jobs SELECT job, evaluation, 'null' FROM evaluation_jobs ORDER BY rowid`,
    // The same command found only the newest evaluation with its key.
    `INSERT INTO work_keys SELECT id, key FROM evaluations
       WHERE rowid IN (SELECT max(rowid) FROM evaluations WHERE key != '' GROUP BY key)`,
    'DROP TABLE evaluation_jobs',
    'ALTER TABLE evaluations DROP COLUMN key',
    `CREATE TEMP TABLE walks AS
       SELECT job, key, first_value(job) OVER (PARTITION BY key ORDER BY position) AS work
       FROM (SELECT job, jobs.rowid AS position, json_array(event ->> 'host', event ->> 'seed', event ->> 'out') AS key
             FROM jobs JOIN events ON job = jobs.id AND type = 'walk_planned' WHERE kind = 'walk')
       ORDER BY position`,
    `INSERT INTO work_jobs SELECT job, work, 'null' FROM walks ORDER BY rowid`,
    'INSERT INTO work_keys SELECT DISTINCT work, key FROM walks',
    'DROP TABLE walks',
  ],
];

/** `upTo` stops at an earlier version, so that a repair can copy the rows of that version in before it goes on. */
export async function migrate(
  database: Database,
  workspace: string,
  upTo = MIGRATIONS.length,
): Promise<void> {
  const versionOf = async (query: Query) =>
    (await query<{ user_version: number }>('PRAGMA user_version'))[0]?.user_version ?? 0;
  const wanted = Math.min(upTo, MIGRATIONS.length);
  if ((await versionOf(database.query)) === wanted) return;

  await database.durableTransaction(async (query) => {
    const version = await versionOf(query);
    if (version > MIGRATIONS.length) {
      throw new InputError(
        `A newer Bugwalk wrote the workspace ${workspace} (version ${version}; this one reads ${MIGRATIONS.length}). ` +
          'Upgrade Bugwalk, or set BUGWALK_HOME to another folder.',
      );
    }
    for (const statement of MIGRATIONS.slice(version, wanted).flat()) await query(statement);
    await query(`PRAGMA user_version = ${wanted}`);
  });
}
