import { existsSync } from 'node:fs';
import { copyFile, mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { randomId } from '../base/files.ts';
import { keyOf } from '../base/hash.ts';
import { EXPORT_FILES } from '../bundle/format.ts';
import { IMPORTED_HOST, importsDir, rememberCase } from '../case/library.ts';
import type { Store } from '../store/store.ts';
import { writeFolder } from '../tree/folder.ts';
import { treeOf, under } from '../tree/tree.ts';
import { openExport } from './open.ts';

export interface Imported {
  name: string;
  dir: string;
  /** The workspace's copy of the export. */
  export: string;
  title: string;
  host: string;
  signer: string;
}

/** Verifies an export and adds its case to the workspace, with the host that came with it. It runs nothing. */
export async function importExport(store: Store, folder: string, keyFile?: string): Promise<Imported> {
  const { host, kase, signer } = await openExport(store, folder, keyFile);
  const id = keyOf(kase.id, host.id, signer).slice(0, 12);
  const words = kase.file.title.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const name = [...words.slice(0, 5), id.slice(0, 6)].join('-').slice(-80);
  const home = join(importsDir(store), id);

  if (!existsSync(home)) {
    const draft = `${home}.${randomId()}.tmp`;
    const kept = { text: host.text, snapshot: await store.blobs.putTree(host.tree), signer };
    try {
      await writeFolder(
        draft,
        new Map([...under(name, kase.files), ...treeOf({ [IMPORTED_HOST]: JSON.stringify(kept) })]),
      );
      await mkdir(join(draft, 'export'));
      for (const file of EXPORT_FILES) await copyFile(join(folder, file), join(draft, 'export', file));
      await rename(draft, home);
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
  const dir = join(home, name);
  await rememberCase(store, dir);
  return { name, dir, export: join(home, 'export'), title: kase.file.title, host: host.file.name, signer };
}
