// Cases that live in the workspace.
import { join } from 'node:path';
import { numberedNames, withFreePath, writeFolder, type Store } from '../../core/index.ts';
import { readCase } from './case.ts';
import { rememberCase, type CasePlace } from './library.ts';

/** The workspace folder for a case with this title, before a number is added to make the name unique. */
export function stemFor({ dir }: Store, title: string): string {
  const stem = (title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['case'])
    .slice(0, 6)
    .join('-')
    .slice(0, 60);
  return join(dir, 'cases', stem);
}

export async function copyOfCatalogCase(store: Store, { dir, name }: CasePlace): Promise<string> {
  const { files } = await readCase(dir);
  return withFreePath(numberedNames(stemFor(store, name)), async (copy) => {
    await writeFolder(copy, files);
    await rememberCase(store, copy);
    return copy;
  });
}
