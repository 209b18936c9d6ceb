// A lock on a file, which every process that shares the folder sees, whatever its namespaces.
import { spawn } from 'node:child_process';
import { closeSync, constants, fstatSync, openSync, statSync, unlinkSync } from 'node:fs';
import { codeOf } from '../util/errors.ts';

const O_EXLOCK = 0x20;
const { O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_RDWR } = constants;
/** The folder is missing, full or not ours to write in, or its file system has no locks. */
const NO_LOCKS = [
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

/** Makes the file and locks it. The answer removes it again, and the kernel unlocks it if the process dies. */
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
        // A file that stays holds nobody up.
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
    // Another user's file can be locked without the right to write it, except on NFS.
    if (codeOf(error) === 'EACCES' && access !== O_RDONLY) return openLocked(file, O_RDONLY);
    if (NO_LOCKS.includes(codeOf(error) ?? '')) return 'unsupported';
    throw error;
  }
}

/** Node has no flock(2). The lock belongs to the open file, so it stays ours when the program that took it ends. */
function flock(fd: number): Promise<Refusal | undefined> {
  return new Promise((resolve, reject) => {
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` };
    // Detached, so that Ctrl-C leaves it to answer.
    const child = spawn('flock', ['-n', '3'], {
      env,
      stdio: ['ignore', 'ignore', 'pipe', fd],
      detached: true,
    });
    let hasComplained = false;
    child.on('error', reject);
    child.stderr?.on('data', () => (hasComplained = true));
    child.on('close', (code) => resolve(code === 0 ? undefined : hasComplained ? 'unsupported' : 'taken'));
  });
}
