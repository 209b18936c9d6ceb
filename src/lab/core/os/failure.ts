import * as fs from 'node:fs';
import { codeOf, MachineError } from '../util/errors.ts';

/**
 * The machine failed during a job: a disk filled up, or the engine or a container was lost. No result of the job
 * counts.
 */
export class MachineFailure extends MachineError {
  readonly code = 'machine_fault';
}

/** The connection to a container's agent has ended. */
export class ContainerLost extends MachineFailure {
  constructor(
    message: string,
    /** Whether code inside the container caused the loss, as opposed to the engine or something outside. */
    readonly isFromWithin: () => Promise<boolean>,
  ) {
    super(message);
  }
}

export const isLostFromWithin = async (error: unknown): Promise<boolean> =>
  error instanceof ContainerLost && (await error.isFromWithin());

/** With less free space, an app's writes may already be failing, and so may its tests. */
const MIN_FREE_BYTES = 16 * 2 ** 20;

/** Whether the folder's disk is full. Returns false if the file system, or an old Node in a container, cannot tell. */
export function isFull(folder: string): boolean {
  try {
    const { blocks, bavail, bsize, files, ffree } = fs.statfsSync(folder);
    return (blocks > 0 && bavail * bsize < MIN_FREE_BYTES) || (files > 0 && ffree === 0);
  } catch {
    return false;
  }
}

/** `owner` completes the phrase "The disk of". */
export const diskFull = (owner: string): MachineFailure =>
  new MachineFailure(`The disk of ${owner} is full. Make room, as \`bugwalk clean\` does, and start again.`);

/** Converts an out-of-space error to a `MachineFailure` that names the disk. Returns any other error unchanged. */
export function explainFullDisk(error: unknown, workspace: string): unknown {
  const code = codeOf(error) ?? '';
  // SQLite has no special code for a log or an index that cannot grow.
  if (code === 'SQLITE_FULL' || (code.startsWith('SQLITE_') && isFull(workspace))) return diskFull(workspace);
  if (code !== 'ENOSPC' && code !== 'EDQUOT') return error;
  return diskFull((error as NodeJS.ErrnoException).path ?? workspace);
}
