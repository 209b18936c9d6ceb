// The only file that imports the driver, which its maintainers have deprecated.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type sqlite3 from 'sqlite3';
import { codeOf, MachineError } from '../util/errors.ts';

type Value = string | number | null;
export type Query = <Row = never>(sql: string, ...values: Value[]) => Promise<Row[]>;

const BUSY_TIMEOUT_MS = 60_000;

/** The workspace's database is missing, empty or corrupt. */
export class DatabaseDamaged extends MachineError {
  /** `how` completes a sentence that starts with the file's name. */
  constructor(file: string, how: string) {
    super(
      `${file} ${how}. Quit any other Bugwalk, then put back a backup of that file, or run \`bugwalk repair\`, which saves what can still be read.`,
    );
  }
}

/** One connection with one queue, so that no statement lands inside another caller's transaction. */
export class Database {
  private readonly queue = pLimit(1);

  private constructor(
    private readonly connection: sqlite3.Database,
    private readonly file: string,
  ) {}

  static async open(file: string): Promise<Database> {
    // Loaded on first use, so that `--help` and `doctor` work even if the native driver does not load.
    const { default: driver } = await import('sqlite3');
    const connection = await new Promise<sqlite3.Database>((resolve, reject) => {
      const opened: sqlite3.Database = new driver.Database(file, (error) =>
        error ? reject(error) : resolve(opened),
      );
    });
    connection.configure('busyTimeout', BUSY_TIMEOUT_MS);
    const database = new Database(connection, file);
    try {
      await database.useWal();
      await database.query('PRAGMA synchronous = NORMAL');
      await database.query('PRAGMA foreign_keys = ON');
    } catch (error) {
      await database.close();
      throw error;
    }
    return database;
  }

  readonly query: Query = (sql, ...values) => this.queue(() => this.queryUnqueued(sql, ...values));

  /** `work` must do nothing but query: other processes wait for the write lock meanwhile. */
  transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.queue(() => this.atomically(work));
  }

  /** A transaction that is synced to disk before it returns, and so survives a power cut. */
  durableTransaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.queue(async () => {
      await this.queryUnqueued('PRAGMA synchronous = FULL');
      // On macOS a plain fsync leaves the bytes in the drive's cache.
      await this.queryUnqueued('PRAGMA fullfsync = ON');
      try {
        return await this.atomically(work);
      } finally {
        await this.queryUnqueued('PRAGMA synchronous = NORMAL');
        await this.queryUnqueued('PRAGMA fullfsync = OFF');
      }
    });
  }

  close(): Promise<void> {
    return this.queue(
      () =>
        new Promise((resolve, reject) =>
          this.connection.close((error) => (error ? reject(error) : resolve())),
        ),
    );
  }

  private readonly queryUnqueued: Query = <Row>(sql: string, ...values: Value[]) =>
    new Promise<Row[]>((resolve, reject) => {
      this.connection.all<Row>(sql, values, (error, rows) => {
        if (!error) return resolve(rows);
        const isDamage = ['SQLITE_CORRUPT', 'SQLITE_NOTADB'].includes(codeOf(error) ?? '');
        reject(isDamage ? new DatabaseDamaged(this.file, `is damaged (${error.message})`) : error);
      });
    });

  private async atomically<T>(work: (query: Query) => Promise<T>): Promise<T> {
    await this.queryUnqueued('BEGIN IMMEDIATE');
    try {
      const result = await work(this.queryUnqueued);
      await this.queryUnqueued('COMMIT');
      return result;
    } catch (error) {
      // SQLite has rolled back by itself after some errors.
      await this.queryUnqueued('ROLLBACK').catch(() => undefined);
      throw error;
    }
  }

  /** The busy timeout does not cover two processes that turn a new file to WAL at once. */
  private async useWal(): Promise<void> {
    for (let attempt = 0; ; attempt++) {
      try {
        return void (await this.query('PRAGMA journal_mode = WAL'));
      } catch (error) {
        if (codeOf(error) !== 'SQLITE_BUSY' || attempt === 100) throw error;
        await sleep(50);
      }
    }
  }
}
