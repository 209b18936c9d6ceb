import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { draftName, isAbandoned, sweepDrafts } from '../util/drafts.ts';
import { listFolder } from '../util/list-folder.ts';
import type { Store } from './store.ts';

type Workspace = Pick<Store, 'dir'>;

/** The workspace's folders in which drafts are made. */
const DRAFT_FOLDERS = [
  '',
  'blobs',
  'exports',
  'keys',
  ...['', 'objects', 'layers', 'builds', 'holds'].map((name) => `cache/${name}`),
];

const notesDir = (home: Workspace) => join(home.dir, 'writing');

/** Notes that `work` makes drafts in or beside a folder of the user's, so that the next start finds them if it dies. */
export async function whileWriting<T>(home: Workspace, folder: string, work: () => Promise<T>): Promise<T> {
  const note = join(notesDir(home), draftName('note'));
  // A full workspace is no reason to refuse to write elsewhere.
  await mkdir(notesDir(home), { recursive: true })
    .then(() => writeFile(note, resolve(folder)))
    .catch(() => undefined);
  return work().finally(() => rm(note, { force: true }));
}

export async function removeAbandonedDrafts(home: Workspace): Promise<void> {
  for (const name of (await listFolder(notesDir(home))).filter(isAbandoned)) {
    const folder = await readFile(join(notesDir(home), name), 'utf8').catch(() => '');
    if (folder) for (const each of [folder, dirname(folder)]) await sweepDrafts(each);
    await rm(join(notesDir(home), name), { force: true });
  }
  for (const folder of [tmpdir(), ...DRAFT_FOLDERS.map((name) => join(home.dir, name))])
    await sweepDrafts(folder);
}
