import * as fs from 'node:fs';
import { codeOf, MachineError } from '../util/errors.ts';

/** The machine failed under a job: a disk filled, or the engine or a container was lost. Nothing that ran counts. */
export class MachineFailure extends MachineError {
  readonly code = 'machine_fault';
}

/** A container's agent is gone. */
export class ContainerLost extends MachineFailure {
  constructor(
    message: string,
    /** Whether what ran in it did that, and not the engine or someone outside. */
    readonly isFromWithin: () => Promise<boolean>,
  ) {
    super(message);
  }
}

export const isLostFromWithin = async (error: unknown): Promise<boolean> =>
  error instanceof ContainerLost && (await error.isFromWithin());

/** With less than this, an app's writes may be failing already, and its tests with them. */
const LEAST_BYTES = 16 * 2 ** 20;

/** No, where the file system or an old Node in a container cannot tell. */
export function isFull(folder: string): boolean {
  try {
    const { blocks, bavail, bsize, files, ffree } = fs.statfsSync(folder);
    return (blocks > 0 && bavail * bsize < LEAST_BYTES) || (files > 0 && ffree === 0);
  } catch {
    return false;
  }
}

/** `whose` follows "The disk of". */
export const diskFull = (whose: string): MachineFailure =>
  new MachineFailure(`The disk of ${whose} is full. Make room, as \`bugwalk clean\` does, and start again.`);

/** A write that failed for want of room as a `Breakdown`, and any other error as it is. */
export function namingFullDisk(error: unknown, workspace: string): unknown {
  const code = codeOf(error) ?? '';
  // SQLite has no special code for a log or an index that cannot grow.
  if (code === 'SQLITE_FULL' || (code.startsWith('SQLITE_') && isFull(workspace))) return diskFull(workspace);
  if (code !== 'ENOSPC' && code !== 'EDQUOT') return error;
  return diskFull((error as NodeJS.ErrnoException).path ?? workspace);
}
