// File locks. Every process that shares the folder sees them, even from another namespace.
import { spawn } from 'node:child_process';
import { closeSync, constants, fstatSync, openSync, statSync, unlinkSync } from 'node:fs';
import { codeOf } from '../util/errors.ts';

const O_EXLOCK = 0x20;
const { O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_RDWR } = constants;
/** Error codes for a folder that is missing, full or not writable, or on a file system without locks. */
const UNSUPPORTED_CODES = [
  'ENOENT',
  'ENOTDIR',
  'ENAMETOOLONG',
  'ENOSPC',
  'EDQUOT',
  'EROFS',
  'EACCES',
  'EPERM',
  'ENOTSUP',
];

type Refusal = 'taken' | 'unsupported';

/**
 * Creates and locks the file, and returns a function that removes it. If the process dies, the kernel releases the
 * lock.
 */
export async function tryLock(file: string): Promise<(() => void) | Refusal> {
  for (;;) {
    const fd = await openLocked(file);
    if (typeof fd !== 'number') return fd;
    // The last holder may have removed the file since it was opened.
    const isInPlace = () => statSync(file, { throwIfNoEntry: false })?.ino === fstatSync(fd).ino;
    if (!isInPlace()) {
      closeSync(fd);
      continue;
    }
    return () => {
      try {
        if (isInPlace()) unlinkSync(file);
      } catch {
        // A leftover file blocks nobody, since it is no longer locked.
      }
      closeSync(fd);
    };
  }
}

async function openLocked(file: string, access = O_CREAT | O_RDWR): Promise<number | Refusal> {
  if (process.platform === 'win32') return 'unsupported';
  const isMac = process.platform === 'darwin';
  let fd: number | undefined;
  try {
    fd = openSync(file, access | O_NOFOLLOW | (isMac ? O_EXLOCK | O_NONBLOCK : 0), 0o666);
    const refusal = isMac ? undefined : await flock(fd);
    if (!refusal) return fd;
    closeSync(fd);
    return refusal;
  } catch (error) {
    if (fd !== undefined) closeSync(fd);
    else if (codeOf(error) === 'EAGAIN') return 'taken';
    // Another user's file can be locked without write permission, except on NFS.
    if (codeOf(error) === 'EACCES' && access !== O_RDONLY) return openLocked(file, O_RDONLY);
    if (UNSUPPORTED_CODES.includes(codeOf(error) ?? '')) return 'unsupported';
    throw error;
  }
}

/**
 * Node has no flock(2), so this runs flock(1). The lock belongs to the open file, so this process keeps it after that
 * program exits.
 */
function flock(fd: number): Promise<Refusal | undefined> {
  return new Promise((resolve, reject) => {
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` };
    // Detached, so that Ctrl-C does not kill it before it reports its result.
    const child = spawn('flock', ['-n', '3'], {
      env,
      stdio: ['ignore', 'ignore', 'pipe', fd],
      detached: true,
    });
    let printedError = false;
    child.on('error', reject);
    child.stderr?.on('data', () => (printedError = true));
    child.on('close', (code) => resolve(code === 0 ? undefined : printedError ? 'unsupported' : 'taken'));
  });
}
