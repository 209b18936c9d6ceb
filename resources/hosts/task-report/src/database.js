import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import initSqlJs from 'sql.js';

const SCHEMA = `
  CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    archived INTEGER NOT NULL
  );
  CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL,
    title TEXT NOT NULL,
    notes TEXT NOT NULL,
    search_text TEXT NOT NULL,
    status TEXT NOT NULL,
    priority TEXT NOT NULL,
    assignee TEXT,
    due_date TEXT,
    tags TEXT NOT NULL,
    estimate_minutes INTEGER,
    spent_minutes INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    completed_at TEXT,
    version INTEGER NOT NULL DEFAULT 1
  );
  CREATE INDEX tasks_by_project ON tasks (project_id);
`;

/** Opens the database in `directory`. A new one gets the schema and is handed to `populate`. */
export async function openDatabase(directory, populate) {
  const file = join(directory, 'tasks.sqlite');
  const [SQL, saved] = await Promise.all([initSqlJs(), readIfPresent(file)]);
  const sqlite = new SQL.Database(saved);
  let lastSave = Promise.resolve();

  function all(sql, values = []) {
    const statement = sqlite.prepare(sql);
    try {
      statement.bind(values);
      const rows = [];
      while (statement.step()) rows.push(statement.getAsObject());
      return rows;
    } finally {
      statement.free();
    }
  }

  // Saves queue up, and each replaces the file in one step, so a crash never leaves half a database.
  function save() {
    const saving = lastSave.then(async () => {
      await writeFile(`${file}.tmp`, sqlite.export());
      await rename(`${file}.tmp`, file);
    });
    lastSave = saving.catch(() => {});
    return saving;
  }

  /** Runs the synchronous `work` at once, all or nothing, and resolves when the file holds its changes. */
  async function transaction(work) {
    let result;
    sqlite.run('BEGIN');
    try {
      result = work();
      sqlite.run('COMMIT');
    } catch (error) {
      sqlite.run('ROLLBACK');
      throw error;
    }
    await save();
    return result;
  }

  const db = {
    all,
    get: (sql, values) => all(sql, values)[0],
    run: (sql, values) => void sqlite.run(sql, values),
    transaction,
    idle: () => lastSave,
  };

  if (!saved) {
    await mkdir(directory, { recursive: true });
    await transaction(() => {
      sqlite.run(SCHEMA);
      populate(db);
    });
  }
  return db;
}

async function readIfPresent(file) {
  try {
    return await readFile(file);
  } catch (error) {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  }
}
