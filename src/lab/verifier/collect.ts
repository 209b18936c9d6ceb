import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { MachineError } from '../base/errors.ts';
import { writeAtomic } from '../base/files.ts';
import { readAttemptIn } from '../grade/submission.ts';
import type { Host } from '../host/host.ts';
import { tooManyBytes } from '../patch/apply.ts';
import { makePatch } from '../patch/make.ts';
import { refusedPatch, withLeftOut } from '../patch/notes.ts';
import { LIMITS } from '../tree/limits.ts';
import { AGENT_USER, COLLECTED_PATCH, WORK } from './places.ts';
import { buggyHost } from './task.ts';
import { sweep } from './users.ts';

/**
 * Writes the agent's changes inside `source` as a patch. It reads the folder as `bugwalk grade` does, so the
 * agent's repository, with its hooks and settings, has no say. If it fails there is no patch, and so no reward.
 */
export async function collect(): Promise<void> {
  await sweep(AGENT_USER.uid);
  await mkdir(dirname(COLLECTED_PATCH), { recursive: true });
  await rm(COLLECTED_PATCH, { recursive: true, force: true });
  const host = await buggyHost();
  await writeAtomic(COLLECTED_PATCH, await patchOf(WORK.harbor, host));
}

/** What the agent has made unfit for grading becomes a patch that every grader refuses, for the same reason. */
export async function patchOf(folder: string, host: Host): Promise<Buffer> {
  const fix = await readAttemptIn(folder, host.tree, host);
  if ('tree' in fix) {
    const patch = await makePatch(host.tree, fix.tree);
    return patch.length > LIMITS.patchBytes
      ? refusedPatch(tooManyBytes(patch.length, LIMITS.patchBytes).message)
      : withLeftOut(patch, fix.ignored);
  }
  const { code, message } = fix.reason;
  if (code === 'capture_failed') throw new MachineError(message);
  return code === 'empty_patch' ? Buffer.alloc(0) : refusedPatch(message);
}
