import type { Outline } from '../../../contract/timeline.ts';
import { readStoredSnapshot, type Store, type StoredSnapshot, type Tree } from '../../core/index.ts';
import { findCase, holdsModelsCode } from '../../source/index.ts';
import { replayedJob } from './replays.ts';

/** A qualification, and the blobs that it was bound to. */
export interface Snapshot extends StoredSnapshot {
  trusted: boolean;
  raced: boolean;
}

/** The job's own snapshot, or that of the job which it replays. */
export async function readSnapshot(store: Store, job: string): Promise<Snapshot | undefined> {
  const row = await readStoredSnapshot(store, (await replayedJob(store, job)) ?? job);
  if (!row) return undefined;
  // If the case's folder is gone, nothing shows that the case was the user's own, so it is not trusted.
  const place = await findCase(store, row.dir).catch(() => undefined);
  const trusted = !!place && place.origin !== 'imported';
  const { blobs } = row;
  const files = await store.blobs.getTree(blobs.case).catch((): Tree => new Map());
  return {
    ...row,
    trusted,
    raced: await holdsModelsCode(store, row.dir, { id: blobs.case, files }),
  };
}

export async function replayTrust(store: Store, job: string): Promise<Outline['replayable']> {
  const snapshot = await readSnapshot(store, job);
  return snapshot ? (snapshot.trusted && !snapshot.raced ? 'own' : 'foreign') : null;
}
