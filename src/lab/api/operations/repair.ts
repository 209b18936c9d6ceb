import { existsSync } from 'node:fs';
import { copyFile, mkdir, realpath, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import {
  Database,
  DatabaseDamaged,
  databaseFile,
  draftName,
  inFolder,
  listFolder,
  migrate,
  openStore,
  salvage,
  withLease,
  workspaceDir,
} from '../../core/index.ts';
import { CASE_FILE, rememberCase } from '../../source/index.ts';

export interface WorkspaceRepair {
  outcome: 'sound' | 'repaired';
  /** Where the damaged file is kept, if there was one. */
  kept: string | null;
  /** The tables that lost rows, or `all`. */
  lost: string[];
  /** How many cases were found in the workspace's own folders. */
  cases: number;
}

/** Puts a new database in place of a damaged or emptied one, with all that can still be read. */
export async function repairWorkspace(workspace = workspaceDir()): Promise<WorkspaceRepair> {
  if (await isIntact(workspace)) return { outcome: 'sound', kept: null, lost: [], cases: 0 };
  const dir = await realpath(workspace);
  const rebuilt = await withLease([inFolder(dir, 'repair')], new AbortController().signal, () =>
    rebuild(dir),
  );
  const store = await openStore(dir);
  try {
    const cases = await findCaseFolders(dir);
    for (const each of cases) await rememberCase(store, each);
    return { outcome: 'repaired', ...rebuilt, cases: cases.length };
  } finally {
    await store.db.close();
  }
}

async function isIntact(workspace: string): Promise<boolean> {
  try {
    const { db } = await openStore(workspace);
    const [first] = await db
      .query<{ integrity_check: string }>('PRAGMA integrity_check(1)')
      .finally(() => db.close());
    return first?.integrity_check === 'ok';
  } catch (error) {
    if (error instanceof DatabaseDamaged) return false;
    throw error;
  }
}

/** The damaged file stays in place until the new one is whole, so a repair that is cut short can be run again. */
async function rebuild(dir: string): Promise<Pick<WorkspaceRepair, 'kept' | 'lost'>> {
  const file = databaseFile(dir);
  const kept = `${file}.damaged-${new Date().toISOString().replace(/\D/g, '')}`;
  for (const part of ['', '-wal']) if (existsSync(file + part)) await copyFile(file + part, kept + part);
  const draft = join(dir, draftName('repair'));
  await mkdir(draft);
  try {
    const db = await Database.open(databaseFile(draft));
    const fill = async () => {
      const lost = existsSync(file) ? await salvage(db, file) : undefined;
      await migrate(db, dir);
      return lost;
    };
    const lost = await fill().finally(() => db.close());
    for (const part of ['-wal', '-shm']) await rm(file + part, { force: true });
    await rename(databaseFile(draft), file);
    return { kept: existsSync(kept) ? kept : null, lost: lost ?? ['all'] };
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function findCaseFolders(dir: string): Promise<string[]> {
  const inside = async (folders: string[]) =>
    (
      await Promise.all(
        folders.map(async (folder) => (await listFolder(folder)).map((name) => join(folder, name))),
      )
    ).flat();
  const parents = [join(dir, 'cases'), ...(await inside([join(dir, 'imports'), join(dir, 'walked')]))];
  return (await inside(parents)).filter((folder) => existsSync(join(folder, CASE_FILE)));
}
