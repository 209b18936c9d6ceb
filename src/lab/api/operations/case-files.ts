import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ProbeKind } from '../../../contract/case.ts';
import { InputError, isFolder, readFolder, unsafePath, type Store } from '../../core/index.ts';
import {
  captureEdit,
  CASE_FILE,
  copyOfCatalogCase,
  findCase,
  hostOfCase,
  isCaseFilePath,
  makeScratchTree,
  plantedTree,
  readPlant,
  SCRATCH,
  scratchEdit,
  type Captured,
  type CasePlace,
} from '../../source/index.ts';

export const CATALOG_IS_READ_ONLY = 'A case of the catalog cannot be edited. Make a copy of it.';

/** The full path of a part of a case, or of a file in its scratch tree. */
export function caseFilePath({ dir }: CasePlace, path: string): string {
  if (!unsafePath(path) && (isCaseFilePath(path) || path.startsWith(`${SCRATCH}/`))) return join(dir, path);
  throw new InputError(`${path} is no part of a case. Begin the path with checks/, probes/ or ${SCRATCH}/.`);
}

async function findEditableCase(store: Store, reference: string): Promise<CasePlace> {
  const place = await findCase(store, reference);
  if (place.origin === 'catalog') throw new InputError(CATALOG_IS_READ_ONLY);
  return place;
}

/** Copies a case of the catalog into the workspace, where it can be edited. Returns the copy's folder. */
export async function copyCaseForEditing(store: Store, reference: string): Promise<string> {
  const place = await findCase(store, reference);
  // Any other case may name its host by a relative path, or be someone else's code.
  if (place.origin !== 'catalog')
    throw new InputError('Only a case of the catalog needs a copy. Edit this one.');
  return copyOfCatalogCase(store, place);
}

/** A case's own files and its scratch tree's source. `uncaptured` is the edited paths, or null with no scratch tree. */
export async function listCaseFiles(
  store: Store,
  reference: string,
): Promise<{ paths: string[]; uncaptured: string[] | null; planted?: boolean }> {
  const place = await findCase(store, reference);
  const { tree } = await readFolder(place.dir, { skip: (path) => !isCaseFilePath(path) });
  const paths = [...new Set([CASE_FILE, 'report.md', ...[...tree.keys()].sort()])];
  const scratch = join(place.dir, SCRATCH);
  if (!(await isFolder(scratch))) return { paths, uncaptured: null };
  try {
    const host = await hostOfCase(store, place);
    const base = await plantedTree(store, place.dir, host).catch(() => host.tree);
    const edit = await scratchEdit(store, place.dir, host, base);
    const source = [...edit.tree.keys()]
      .filter((path) => host.scope.isSource(path) && existsSync(join(scratch, path)))
      .sort();
    return {
      paths: [...paths, ...source.map((path) => `${SCRATCH}/${path}`)],
      uncaptured: edit.changed,
      planted: !!(await readPlant(place.dir)),
    };
  } catch (error) {
    // The case's own files are still listed, so that the faulty one can be opened and mended.
    if (error instanceof InputError) return { paths, uncaptured: [] };
    throw error;
  }
}

/** Moves a file to the case's `removed/` folder, and returns its new path. */
export async function removeCaseFile(store: Store, reference: string, path: string): Promise<string> {
  const place = await findEditableCase(store, reference);
  if (path === CASE_FILE) throw new InputError(`A case needs its ${CASE_FILE}.`);
  const backup = join(place.dir, 'removed', `${path}.${Date.now()}`);
  const file = caseFilePath(place, path);
  await mkdir(dirname(backup), { recursive: true });
  await rename(file, backup);
  return backup;
}

export async function createCaseScratch(store: Store, reference: string): Promise<void> {
  const place = await findEditableCase(store, reference);
  await makeScratchTree(store, place.dir, await hostOfCase(store, place));
}

/** Writes the edit in a case's scratch tree as its bug, its fix or a probe. */
export async function captureCaseEdit(
  store: Store,
  reference: string,
  as: 'bug' | 'fix' | ProbeKind,
): Promise<Captured> {
  const place = await findCase(store, reference);
  // A shipped case has no scratch tree. One that has was started with `bugwalk new` in a checkout's cases/ folder.
  if (place.origin === 'catalog' && !(await isFolder(join(place.dir, SCRATCH))))
    throw new InputError(CATALOG_IS_READ_ONLY);
  return captureEdit(store, place.dir, await hostOfCase(store, place), as);
}
