import { readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, keyOf, randomId, writeAtomic, writeFolder, type Store } from '../../core/index.ts';
import { IMPORTED_HOST, importedExport, importsDir, rememberCase } from '../../source/index.ts';
import { EXPORT_FILES, openExport } from '../bundle/index.ts';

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
  const name = [...words.slice(0, 5).map((word) => word.slice(0, 20)), id.slice(0, 6)].join('-');
  const importDir = join(importsDir(store), id);
  const dir = join(importDir, name);

  // Importing again restores what is missing, and leaves a case that is there as its user has edited it.
  const importedHost = { text: host.text, snapshot: await store.blobs.putTree(host.tree), signer };
  await writeAtomic(join(importDir, IMPORTED_HOST), JSON.stringify(importedHost));
  for (const file of EXPORT_FILES) {
    await writeAtomic(join(importedExport(dir), file), await readFile(join(folder, file)));
  }
  const draft = `${dir}.${randomId()}.tmp`;
  try {
    await writeFolder(draft, kase.files);
    await rename(draft, dir);
  } catch (error) {
    if (!['ENOTEMPTY', 'EEXIST'].includes(codeOf(error) ?? '')) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  await rememberCase(store, dir);
  return { name, dir, export: importedExport(dir), title: kase.file.title, host: host.file.name, signer };
}
