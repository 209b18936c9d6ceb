import { closeSync, constants, openSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../util/errors.ts';
import { sha256 } from '../util/hash.ts';
import { tryLock } from './file-lock.ts';

export type Release = () => void;

const O_EXLOCK = 0x20;
const ABSTRACT_NAME_BYTES = 108;

/**
 * A resource that only one holder can have at a time. Use a bare name for a network resource such as a port, because
 * processes in other network namespaces do not see that lease. Use `inFolder` for anything stored in a folder.
 */
export type Leasable = string | { name: string; file: string };

/** A lease that every process sharing the folder sees, even from another container or under another path. */
export const inFolder = (folder: string, name: string): Exclude<Leasable, string> => ({
  name: `${name} ${folder}`,
  file: join(folder, `.lease-${sha256(name).slice(0, 32)}`),
});

/** Whether any process holds a lease in the folder, not counting the lease files in `except`. */
export async function isInUse(folder: string, except: string[]): Promise<boolean> {
  for (const name of (await readdir(folder)).filter((each) => each.startsWith('.lease-'))) {
    if (except.includes(join(folder, name))) continue;
    const lock = await tryLock(join(folder, name));
    if (lock === 'taken') return true;
    if (lock !== 'unsupported') lock();
  }
  return false;
}

/**
 * A lease on something that workspaces share, such as an engine's image. It covers all workspaces in one network
 * namespace.
 */
export const acrossWorkspaces = (workspace: string, name: string): Leasable => ({
  ...inFolder(workspace, name),
  name,
});

/**
 * Takes a lease, or returns undefined if it is already held. The kernel holds the lease, so it ends with the process
 * however that dies. The name is leased before the file, because that is cheaper, and is the only protection if the
 * folder does not support locks.
 */
export async function tryLease(wanted: Leasable): Promise<Release | undefined> {
  if (typeof wanted === 'string') return tryLeaseName(wanted);
  const releaseName = await tryLeaseName(wanted.name);
  if (!releaseName) return undefined;
  const lock = await tryLock(wanted.file).catch((error: unknown) => {
    releaseName();
    throw error;
  });
  if (lock === 'unsupported') return releaseName;
  if (lock === 'taken') return void releaseName();
  const held = [lock, releaseName];
  return () => held.splice(0).forEach((release) => release());
}

async function tryLeaseName(name: string): Promise<Release | undefined> {
  const id = `bugwalk-${sha256(name).slice(0, 32)}`;
  try {
    if (process.platform === 'darwin') {
      const flags = constants.O_CREAT | constants.O_RDONLY | constants.O_NONBLOCK | O_EXLOCK;
      const fd = openSync(`/tmp/${id}.lease`, flags, 0o666);
      return () => closeSync(fd);
    }
    // Node versions differ on padding an abstract socket's name, so the name fills the whole address.
    const address =
      process.platform === 'win32' ? `\\\\.\\pipe\\${id}` : `\0${id}`.padEnd(ABSTRACT_NAME_BYTES, '.');
    const server = createServer((socket) => socket.destroy()).unref();
    await new Promise<void>((resolve, reject) => server.on('error', reject).listen(address, resolve));
    return () => void server.close();
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE' || codeOf(error) === 'EAGAIN') return undefined;
    throw error;
  }
}

/** Waits until any one of the leases is free, and takes it. */
export async function lease(names: Leasable[], signal: AbortSignal): Promise<Release> {
  for (;;) {
    signal.throwIfAborted();
    for (const name of names) {
      const release = await tryLease(name);
      if (release) return release;
    }
    await sleep(20 + Math.random() * 30);
  }
}

export async function withLease<T>(
  names: Leasable[],
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const release = await lease(names, signal);
  try {
    return await work();
  } finally {
    release();
  }
}
