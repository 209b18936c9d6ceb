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

const notesDir = (workspace: Workspace) => join(workspace.dir, 'writing');

/** Records that `work` makes drafts in or beside a user's folder, so that the next start can remove them if this process dies. */
export async function whileWriting<T>(
  workspace: Workspace,
  folder: string,
  work: () => Promise<T>,
): Promise<T> {
  const note = join(notesDir(workspace), draftName('note'));
  // A full workspace is no reason to refuse to write elsewhere.
  await mkdir(notesDir(workspace), { recursive: true })
    .then(() => writeFile(note, resolve(folder)))
    .catch(() => undefined);
  return work().finally(() => rm(note, { force: true }));
}

export async function removeAbandonedDrafts(workspace: Workspace): Promise<void> {
  for (const name of (await listFolder(notesDir(workspace))).filter(isAbandoned)) {
    const folder = await readFile(join(notesDir(workspace), name), 'utf8').catch(() => '');
    if (folder) for (const each of [folder, dirname(folder)]) await sweepDrafts(each);
    await rm(join(notesDir(workspace), name), { force: true });
  }
  for (const folder of [tmpdir(), ...DRAFT_FOLDERS.map((name) => join(workspace.dir, name))])
    await sweepDrafts(folder);
}
