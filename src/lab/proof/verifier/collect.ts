import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import {
  LIMITS,
  MachineError,
  makePatch,
  refusedPatch,
  tooManyBytes,
  withLeftOut,
  writeAtomic,
} from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import { readAttemptIn } from '../grade/index.ts';
import { AGENT_USER, COLLECTED_PATCH, WORK } from './places.ts';
import { buggyHost } from './task.ts';
import { clearUser } from './users.ts';

/**
 * Writes the agent's changes inside `source` as a patch. It reads the folder as `bugwalk grade` does, so the
 * agent's repository, with its hooks and settings, has no say. If it fails there is no patch, and so no reward.
 */
export async function collect(): Promise<void> {
  await clearUser(AGENT_USER.uid);
  await mkdir(dirname(COLLECTED_PATCH), { recursive: true });
  await rm(COLLECTED_PATCH, { recursive: true, force: true });
  const host = await buggyHost();
  await writeAtomic(COLLECTED_PATCH, await collectPatch(WORK.harbor, host));
}

/** Returns the folder's changes as a patch. A folder that grading would refuse gives a patch that is refused for the same reason. */
export async function collectPatch(folder: string, host: Host): Promise<Buffer> {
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
