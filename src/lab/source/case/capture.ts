import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ProbeKind } from '../../../contract/case.ts';
import {
  applyPatch,
  InputError,
  isFolder,
  LIMITS,
  makePatch,
  readLimited,
  someOf,
  writeAtomic,
  type Store,
  type Tree,
} from '../../core/index.ts';
import type { Host } from '../host/host.ts';
import type { TreeEdit } from './edit.ts';
import { plantIn, readPlant } from './planted.ts';
import { SCRATCH, updateScratch, writeChanges, writeScratch } from './scratch.ts';

export interface Captured extends Pick<TreeEdit, 'changed' | 'ignored'> {
  file: string;
  /** Where the patch that this one replaced is kept. */
  backup: string | null;
  /** The files of the scratch tree into which changes of the host were merged. */
  updated: string[];
}

/**
 * Writes the scratch tree's edit as one of the case's patches. A fix or a probe starts from the buggy
 * tree, and the scratch tree returns to that afterwards, ready for the next.
 */
export async function captureEdit(
  store: Store,
  dir: string,
  host: Host,
  as: 'bug' | 'fix' | ProbeKind,
): Promise<Captured> {
  const scratch = join(dir, SCRATCH);
  if (as === 'bug' && (await readPlant(dir)))
    throw new InputError(
      '`plant` in case.yaml gives this case its bug. Remove it to capture another, or capture a probe with --as.',
    );
  if (as !== 'bug' && !(await hasBug(dir)))
    throw new InputError('The case has no bug.patch yet. Capture the bug first.');
  if (!(await isFolder(scratch))) {
    await makeScratchTree(store, dir, host);
    throw new InputError(
      `There was no scratch tree, so here is one: ${scratch}. Edit it, then capture again.`,
    );
  }

  const base = as === 'bug' ? host.tree : await plantedTree(store, dir, host);
  const { tree, changed, ignored, refused, updated } = await updateScratch(store, dir, host, base);
  if (refused.length) throw new InputError(`In ${scratch}, ${refused[0]}. Remove it, then capture again.`);
  if (!changed.length) {
    const elsewhere = ignored.length ? ` Only ${someOf(ignored, 20)} changed, where no patch may land.` : '';
    throw new InputError(
      `Nothing in the source has changed. Edit ${host.file.source.join(', ')} in ${scratch}.${elsewhere}`,
    );
  }

  const file =
    as === 'bug' || as === 'fix' ? join(dir, `${as}.patch`) : freePath(join(dir, 'probes', as), '.patch');
  const backup = await replaceWithBackup(file, await makePatch(base, tree));
  if (as !== 'bug') await writeChanges(scratch, base, changed);
  return { file, changed, ignored, backup, updated };
}

/** Replaces a file and returns the path of its backup. The earlier file may be the only record of someone's work. */
export async function replaceWithBackup(file: string, bytes: Buffer): Promise<string | null> {
  const earlier = existsSync(file) ? await readFile(file) : bytes;
  const backup = earlier.equals(bytes) || !earlier.length ? null : freePath(file, '.bak');
  if (backup) await writeAtomic(backup, earlier);
  await writeAtomic(file, bytes);
  return backup;
}

/** Creates the case's scratch tree, unless it exists. */
export async function makeScratchTree(store: Store, dir: string, host: Host): Promise<void> {
  if (!existsSync(join(dir, SCRATCH)))
    await writeScratch(store, dir, host, await plantedTree(store, dir, host));
}

export const hasBug = async (dir: string): Promise<boolean> =>
  existsSync(join(dir, 'bug.patch')) || !!(await readPlant(dir));

/** The host's tree with the case's bug, once it has one. */
export async function plantedTree(store: Store, dir: string, host: Host): Promise<Tree> {
  const wanted = await readPlant(dir);
  if (wanted) return (await plantIn(store, host, wanted, dir)).buggy;
  const path = join(dir, 'bug.patch');
  if (!existsSync(path)) return host.tree;
  const applied = await applyPatch(host.tree, await readLimited(path, LIMITS.patchBytes), (file) =>
    host.scope.isSource(file),
  );
  if (applied.ok) return applied.tree;
  throw new InputError(`${path}: ${applied.message}`);
}

function freePath(stem: string, ending: string): string {
  for (let count = 1; ; count++) {
    const file = `${stem}${count === 1 ? '' : `-${count}`}${ending}`;
    if (!existsSync(file)) return file;
  }
}
