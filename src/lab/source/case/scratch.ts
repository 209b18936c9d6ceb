// The scratch tree is the copy of the app that a case's author edits. It records the host's tree from which it began,
// so that a later change of the host is merged in, and is not mistaken for the author undoing that change.
import { chmod, readFile, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import {
  changedPaths,
  filterTree,
  hostTreesUsedBy,
  InputError,
  makePatch,
  someOf,
  sortedFiles,
  writeAtomic,
  writeFolder,
  type Store,
  type Tree,
  type TreeFile,
} from '../../core/index.ts';
import type { Host } from '../host/host.ts';
import { compareWithBase, readEdited, SCRATCH_BASE, type TreeEdit } from './edit.ts';
import { hasConflictMarks, mergeTrees } from './merge.ts';

/** The folder of a case in which its author edits the app. */
export const SCRATCH = 'scratch';

/**
 * The base's files by path, mode and hash. Their bytes are in the workspace's blobs, but the hashes stay valid if the
 * case moves.
 */
const Base = z.array(z.tuple([z.string(), z.boolean(), z.string()]));

/** How many of the trees that a case has run on are compared with a scratch tree that has no record. */
const MAX_EARLIER_TREES = 5;

/** `tree` is the host's, with the case's bug if it has one. */
export async function writeScratch(store: Store, dir: string, host: Host, tree: Tree): Promise<void> {
  await writeFolder(join(dir, SCRATCH), tree);
  await recordBase(store, dir, host.tree);
}

/**
 * The author's edit of `base`, as it would be with the host's changes merged in. None of the author's files is changed.
 */
export async function scratchEdit(store: Store, dir: string, host: Host, base: Tree): Promise<TreeEdit> {
  const { folder, merged } = await mergeHost(store, dir, host, base);
  return compareWithBase({ ...folder, tree: merged.tree }, base, host);
}

/** Merges the host's changes into the scratch tree, and returns the author's edit of `base`. */
export async function updateScratch(
  store: Store,
  dir: string,
  host: Host,
  base: Tree,
): Promise<TreeEdit & { updated: string[] }> {
  const scratch = join(dir, SCRATCH);
  const { folder, merged, isBehind } = await mergeHost(store, dir, host, base);
  const updated = changedPaths(folder.tree, merged.tree);
  await writeChanges(scratch, merged.tree, updated);
  if (isBehind) await recordBase(store, dir, host.tree);

  const edit = compareWithBase({ ...folder, tree: merged.tree }, base, host);
  const marked = filterTree(edit.tree, (path) => edit.changed.includes(path));
  const conflicting = new Set([
    ...merged.conflicts.filter((path) => host.scope.isSource(path)),
    ...[...marked].flatMap(([path, file]) => (hasConflictMarks(file) ? path : [])),
  ]);
  if (conflicting.size)
    throw new InputError(
      `The app has changed where you have edited ${someOf([...conflicting], 20)} in ${scratch}. ` +
        'Settle the lines between <<<<<<< and >>>>>>>, then capture again. ' +
        'A binary or deleted file is now as the app has it, and yours is beside it as .orig.',
    );
  return { ...edit, updated };
}

async function mergeHost(store: Store, dir: string, host: Host, base: Tree) {
  const recorded = await readBase(store, dir, host.tree);
  const known = new Map([...(recorded ?? []), ...base]);
  const folder = await readEdited(join(dir, SCRATCH), known);
  const before = recorded ?? (await closestTree(store, dir, host, folder.tree));
  if (!recorded) await recordBase(store, dir, before);
  const merged = await mergeTrees(before, folder.tree, host.tree);
  return { folder, merged, isBehind: changedPaths(before, host.tree).length > 0 };
}

async function recordBase({ blobs }: Store, dir: string, tree: Tree): Promise<void> {
  await blobs.putTree(tree);
  const base = sortedFiles(tree).map(([path, { executable, hash }]) => [path, executable, hash]);
  await writeAtomic(join(dir, SCRATCH, SCRATCH_BASE), `${JSON.stringify(base)}\n`);
}

/**
 * Reads the recorded base. A file whose bytes this workspace lacks is empty but keeps its hash, so it conflicts if both
 * sides changed it.
 */
async function readBase({ blobs }: Store, dir: string, now: Tree): Promise<Tree | undefined> {
  const base = await readFile(join(dir, SCRATCH, SCRATCH_BASE), 'utf8')
    .then((text) => Base.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (!base) return undefined;
  const tree = new Map<string, TreeFile>();
  for (const [path, executable, hash] of base) {
    const present = now.get(path);
    const bytes = present?.hash === hash ? present.bytes : await blobs.get(hash).catch(() => Buffer.alloc(0));
    tree.set(path, { bytes, executable, hash });
  }
  return tree;
}

/**
 * For a scratch tree with no recorded base: the most similar of the host's current tree and the trees that the case has
 * run on.
 */
async function closestTree(store: Store, dir: string, host: Host, scratch: Tree): Promise<Tree> {
  const earlier = await hostTreesUsedBy(store, dir, MAX_EARLIER_TREES);
  let closest = { tree: host.tree, distance: (await makePatch(host.tree, scratch)).length };
  for (const id of earlier) {
    const tree = await store.blobs.getTree(id).catch(() => host.tree);
    const distance = (await makePatch(tree, scratch)).length;
    if (distance < closest.distance) closest = { tree, distance };
  }
  return closest.tree;
}

/**
 * Writes or removes these paths in the folder to match the tree. Removals come first, because a file may replace a
 * folder.
 */
export async function writeChanges(folder: string, tree: Tree, paths: string[]): Promise<void> {
  for (const path of paths.filter((each) => !tree.has(each))) {
    await rm(join(folder, path), { force: true });
    for (let parent = dirname(path); parent !== '.'; parent = dirname(parent))
      await rmdir(join(folder, parent)).catch(() => undefined);
  }
  for (const [path, { bytes, executable }] of filterTree(tree, (each) => paths.includes(each))) {
    await writeAtomic(join(folder, path), bytes);
    if (executable) await chmod(join(folder, path), 0o755);
  }
}
