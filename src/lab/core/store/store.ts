import { statSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { diskFull, isFull } from '../os/failure.ts';
import { InputError, MachineError, messageOf } from '../util/errors.ts';
import { expandHome } from '../util/home.ts';
import { Blobs } from './blobs.ts';
import { Database, DatabaseDamaged } from './database.ts';
import { hadDatabase } from './marker.ts';
import { migrate } from './migrations.ts';
import { followMove } from './moved.ts';
import { listTables } from './tables.ts';

/** The workspace: its folder, its database and its blobs. */
export interface Store {
  dir: string;
  db: Database;
  blobs: Blobs;
}

export const workspaceDir = (): string =>
  resolve(expandHome(process.env.BUGWALK_HOME || envPaths('bugwalk', { suffix: '' }).data));

export const databaseFile = (dir: string): string => join(dir, 'bugwalk.db');

export async function openStore(workspace: string): Promise<Store> {
  let db: Database | undefined;
  try {
    await mkdir(workspace, { recursive: true });
    const dir = await realpath(workspace);
    const [file, isUsed] = [databaseFile(dir), await hadDatabase(dir)];
    // Never replace a lost database silently: that would reset the ledger, and so every cap. Opening an empty
    // file would also discard its write-ahead log.
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    const emptied = () =>
      new DatabaseDamaged(file, `is ${size === undefined ? 'missing' : 'empty'}, and this workspace had one`);
    if (isUsed && !size) throw emptied();
    db = await Database.open(file);
    if (isUsed && !(await listTables(db.query)).length) throw emptied();
    await migrate(db, dir);
    await followMove(db, dir);
    return { dir, db, blobs: new Blobs(join(dir, 'blobs')) };
  } catch (error) {
    await db?.close();
    if (error instanceof InputError || error instanceof DatabaseDamaged) throw error;
    if (isFull(workspace)) throw diskFull(workspace);
    throw new MachineError(
      `The workspace ${workspace} does not open (${messageOf(error)}). Set BUGWALK_HOME to a folder that you can write to.`,
    );
  }
}
