import { realpath } from 'node:fs/promises';
import { MachineFailure, workspaceDir } from '../../core/index.ts';
import { evict, findEngine, type Evicted } from '../../engine/index.ts';
import { openLab } from '../lab.ts';

/** Removes what dead processes left, and all of the cache that no live job uses. It touches nothing else. */
export async function cleanWorkspace(dryRun = false, workspace = workspaceDir()): Promise<Evicted> {
  // Opening the lab ends any app that a dead lab left running. If a full disk prevents that, still evict the cache.
  if (!dryRun) {
    await openLab(workspace).then(
      (lab) => lab.close(),
      (error: unknown) => {
        if (!(error instanceof MachineFailure)) throw error;
      },
    );
  }
  const dir = await realpath(workspace).catch(() => workspace);
  return evict({ dir }, 0, { signal: new AbortController().signal, dryRun, engine: await findEngine() });
}
