// Where a job writes its result. A path is chosen long before it is written, so the job holds a lease on it meanwhile.
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../util/errors.ts';
import { acrossWorkspaces, lease, tryLease } from '../os/lease.ts';
import { workspaceDir } from '../store/store.ts';
import { writeFolder } from '../tree/folder.ts';
import type { Tree } from '../tree/tree.ts';
import { isFree, outFolder } from '../util/out-folder.ts';

type Work<T> = (path: string) => Promise<T>;

/** Returns the same path for every spelling of it, whether or not it exists yet. */
async function canonicalPath(path: string): Promise<string> {
  const full = resolve(path);
  return existsSync(full) ? realpath(full) : join(await canonicalPath(dirname(full)), basename(full));
}

/** A job's result becomes visible a moment before its lease ends, so a job that follows it waits this long. */
const GRACE_MS = 3000;

/** Names a path's lease. Letter case and Unicode form are dropped, because some file systems ignore them. */
const leaseOn = async (path: string) =>
  acrossWorkspaces(workspaceDir(), `writing ${(await canonicalPath(path)).normalize().toLowerCase()}`);

/** Runs `work` while no other job writes at `path`. If one does, throws an `InputError` with `whenBusy`. */
export async function withSoleUse<T>(path: string, whenBusy: string, work: () => Promise<T>): Promise<T> {
  const timeout = AbortSignal.timeout(GRACE_MS);
  const release = await lease([await leaseOn(path)], timeout).catch((error: unknown) => {
    throw error === timeout.reason ? new InputError(whenBusy) : error;
  });
  return work().finally(release);
}

/** Runs `work` on the first of `nameFor(1)`, `nameFor(2)` and so on that neither exists nor is held by another job. */
export async function withFreePath<T>(nameFor: (count: number) => string, work: Work<T>): Promise<T> {
  for (let count = 1; ; count++) {
    const path = resolve(nameFor(count));
    const release = await tryLease(await leaseOn(path));
    try {
      if (release && !existsSync(path)) return await work(path);
    } finally {
      release?.();
    }
  }
}

/** Returns a function that gives `stem`, `stem-2`, `stem-3` and so on, each with the extension. */
export const numberedNames =
  (stem: string, extension = '') =>
  (count: number): string =>
    `${stem}${count > 1 ? `-${count}` : ''}${extension}`;

export const busyText = (path: string): string =>
  `Another job is about to write ${resolve(path)}. Give another path as --out.`;

/** Runs `work` on the new or empty folder that the user has asked for. */
export const withGivenFolder = <T>(out: string, work: Work<T>): Promise<T> =>
  withSoleUse(out, busyText(out), async () => work(await outFolder(out)));

/** Runs `work` on the folder `out`. Without `out`, it uses a new folder that is named after `stem`. */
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

/**
 * Fills a folder that this job holds, or a new sibling if someone has put files there since. Returns the folder
 * used.
 */
export async function fillFolder(dir: string, files: Tree): Promise<string> {
  const write = (folder: string) => writeFolder(folder, files).then(() => folder);
  return (await isFree(dir)) ? write(dir) : withFreePath(numberedNames(dir), write);
}
