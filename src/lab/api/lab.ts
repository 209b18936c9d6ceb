import { markOrphansUncertain, readJobSpend } from '../agents/index.ts';
import {
  explainFullDisk,
  markOrphansInterrupted,
  openStore,
  removeAbandonedDrafts,
  Stopped,
  workspaceDir,
  type Lab,
} from '../core/index.ts';
import { removeLeftovers } from '../engine/index.ts';
import type { StoreWithSpend } from '../proof/index.ts';

export interface OpenLab extends Lab, StoreWithSpend {
  /** Cancels this process's jobs, waits for their clean-up, and closes the store. */
  close(): Promise<void>;
}

/** Opens the workspace, and clears up after processes that died while they used it. */
export async function openLab(workspace = workspaceDir()): Promise<OpenLab> {
  const store = await openStore(workspace);
  try {
    // The steps that free disk space come first, since the later ones write to the database.
    await removeAbandonedDrafts(store);
    await removeLeftovers(store);
    await markOrphansInterrupted(store);
    await markOrphansUncertain(store);
  } catch (error) {
    await store.db.close();
    throw explainFullDisk(error, store.dir);
  }
  const running: Lab['running'] = new Map();
  return {
    ...store,
    running,
    readSpend: (job) => readJobSpend(store, job),
    async close() {
      for (const controller of running.keys()) controller.abort(new Stopped('cancelled'));
      await Promise.allSettled(running.values());
      await store.db.close();
    },
  };
}
