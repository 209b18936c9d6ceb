import { closeSync, constants, openSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../base/errors.ts';
import { sha256 } from '../base/hash.ts';

export type Release = () => void;

const O_EXLOCK = 0x20;
const ABSTRACT_NAME_BYTES = 108;

/**
 * Takes a name that one holder on this machine can have at a time, or answers nothing if it is taken.
 * The kernel holds the lease, so it ends with its process, however that dies.
 */
export async function tryLease(name: string): Promise<Release | undefined> {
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
export async function lease(names: string[], signal: AbortSignal): Promise<Release> {
  for (;;) {
    signal.throwIfAborted();
    for (const name of names) {
      const release = await tryLease(name);
      if (release) return release;
    }
    await sleep(20 + Math.random() * 30);
  }
}

export async function withLease<T>(names: string[], signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const release = await lease(names, signal);
  try {
    return await work();
  } finally {
    release();
  }
}
