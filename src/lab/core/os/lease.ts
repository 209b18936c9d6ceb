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
 * What one holder can have at a time. A bare name is for what belongs to a network, such as a port: a process in
 * another network namespace does not see it. Whatever is in a folder is named by `inFolder`.
 */
export type Leasable = string | { name: string; file: string };

/** A name that all processes see which share the folder, in whatever container and under whatever path. */
export const inFolder = (folder: string, name: string): Exclude<Leasable, string> => ({
  name: `${name} ${folder}`,
  file: join(folder, `.lease-${sha256(name).slice(0, 32)}`),
});

/** Whether some process holds a lease in the folder, other than by these files. */
export async function isInUse(folder: string, except: string[]): Promise<boolean> {
  for (const name of (await readdir(folder)).filter((each) => each.startsWith('.lease-'))) {
    if (except.includes(join(folder, name))) continue;
    const lock = await tryLock(join(folder, name));
    if (lock === 'taken') return true;
    if (lock !== 'unsupported') lock();
  }
  return false;
}

/** For what workspaces share, such as an engine's image. Within one network namespace it binds them all. */
export const acrossWorkspaces = (workspace: string, name: string): Leasable => ({
  ...inFolder(workspace, name),
  name,
});

/**
 * Takes a lease, or answers nothing if it is taken. The kernel holds it, so it ends with its process, however that
 * dies. The name comes first: it costs less than a file's lock, and serves alone where a folder can hold none.
 */
export async function tryLease(wanted: Leasable): Promise<Release | undefined> {
  if (typeof wanted === 'string') return tryName(wanted);
  const letGo = await tryName(wanted.name);
  if (!letGo) return undefined;
  const lock = await tryLock(wanted.file).catch((error: unknown) => {
    letGo();
    throw error;
  });
  if (lock === 'unsupported') return letGo;
  if (lock === 'taken') return void letGo();
  const held = [lock, letGo];
  return () => held.splice(0).forEach((release) => release());
}

async function tryName(name: string): Promise<Release | undefined> {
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

/** Waits for any one of the names. */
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
