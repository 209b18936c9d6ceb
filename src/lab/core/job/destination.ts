// Where a job writes its result. A path is chosen long before it is written, so the job holds a lease on it meanwhile.
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { acrossWorkspaces, tryLease } from '../os/lease.ts';
import { workspaceDir } from '../store/store.ts';
import { writeFolder } from '../tree/folder.ts';
import type { Tree } from '../tree/tree.ts';
import { isFree, outFolder } from '../util/out-folder.ts';
import { claimWork } from './claim.ts';

type Work<T> = (path: string) => Promise<T>;

/** The same for every spelling of a path, whether or not it exists yet. */
async function realPathOf(path: string): Promise<string> {
  const full = resolve(path);
  return existsSync(full) ? realpath(full) : join(await realPathOf(dirname(full)), basename(full));
}

/** Some file systems ignore letter case and Unicode forms. */
const leaseOn = async (path: string) =>
  acrossWorkspaces(workspaceDir(), `writing ${(await realPathOf(path)).normalize().toLowerCase()}`);

/** Runs `work` while no other job writes at `path`, or refuses with `whenBusy`. */
export async function withSoleUse<T>(path: string, whenBusy: string, work: () => Promise<T>): Promise<T> {
  const release = await claimWork(await leaseOn(path), whenBusy);
  return work().finally(release);
}

/** Runs `work` on the first of `nameOf(1)`, `nameOf(2)` and so on that is neither there nor held by another job. */
export async function withFreePath<T>(nameOf: (count: number) => string, work: Work<T>): Promise<T> {
  for (let count = 1; ; count++) {
    const path = resolve(nameOf(count));
    const release = await tryLease(await leaseOn(path));
    try {
      if (release && !existsSync(path)) return await work(path);
    } finally {
      release?.();
    }
  }
}

/** `stem`, `stem-2`, `stem-3`, each with the ending. */
export const numberedNames =
  (stem: string, ending = '') =>
  (count: number): string =>
    `${stem}${count > 1 ? `-${count}` : ''}${ending}`;

export const busyText = (path: string): string =>
  `Another job is about to write ${resolve(path)}. Give another path as --out.`;

/** Runs `work` on the new or empty folder that the user has asked for. */
export const withGivenFolder = <T>(out: string, work: Work<T>): Promise<T> =>
  withSoleUse(out, busyText(out), async () => work(await outFolder(out)));

/** Runs `work` on the folder `out`, or with none on a new one that is named after `stem`. */
export const withOutFolder = <T>(out: string | undefined, stem: string, work: Work<T>): Promise<T> =>
  out === undefined
    ? withFreePath(numberedNames(stem), async (dir) => work(await outFolder(dir)))
    : withGivenFolder(out, work);

/** For a result that is ready: runs `work` on `wanted`, or on a new sibling if that has been taken since. */
export async function withFolderOrSibling<T>(wanted: string, work: Work<T>): Promise<T> {
  const release = await tryLease(await leaseOn(wanted));
  try {
    return await (release && (await isFree(wanted))
      ? work(wanted)
      : withFreePath(numberedNames(wanted), work));
  } finally {
    release?.();
  }
}

/** Writes a folder that this job holds, or a new sibling if someone has put files there since. Answers with which. */
export async function fillFolder(dir: string, files: Tree): Promise<string> {
  const write = (folder: string) => writeFolder(folder, files).then(() => folder);
  return (await isFree(dir)) ? write(dir) : withFreePath(numberedNames(dir), write);
}
