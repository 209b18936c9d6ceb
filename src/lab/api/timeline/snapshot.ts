import type { Outline } from '../../../contract/timeline.ts';
import type { Store, Tree } from '../../core/index.ts';
import { findCase, holdsModelsCode } from '../../source/index.ts';

/** A qualification, and the blobs that it was bound to. */
export interface Snapshot {
  job: string;
  dir: string;
  blobs: { case: string; tree: string; hostFile: string };
  proof: string | null;
  trusted: boolean;
  raced: boolean;
}

/** The job's own snapshot, or that of the job which it replays. */
export async function snapshotOf(store: Store, job: string): Promise<Snapshot | undefined> {
  const [row] = await store.db.query<Pick<Snapshot, 'job' | 'dir' | 'proof'> & { snapshot: string }>(
    `SELECT job, subject AS dir, snapshot, proof FROM qualifications JOIN jobs ON jobs.id = job
     WHERE job = coalesce((SELECT recorded FROM replays WHERE job = ?1), ?1)`,
    job,
  );
  if (!row) return undefined;
  // With its folder gone, nothing shows that a case was the user's own.
  const place = await findCase(store, row.dir).catch(() => undefined);
  const trusted = !!place && place.origin !== 'imported';
  const blobs = JSON.parse(row.snapshot) as Snapshot['blobs'];
  const files = await store.blobs.getTree(blobs.case).catch((): Tree => new Map());
  return {
    ...row,
    blobs,
    trusted,
    raced: await holdsModelsCode(store, row.dir, { id: blobs.case, files }),
  };
}

export async function replayableOf(store: Store, job: string): Promise<Outline['replayable']> {
  const snapshot = await snapshotOf(store, job);
  return snapshot ? (snapshot.trusted && !snapshot.raced ? 'own' : 'foreign') : null;
}

export async function twinOf({ db }: Store, id: string): Promise<Outline['twin']> {
  const [row] = await db.query<{ job: string; recorded: string }>(
    'SELECT job, recorded FROM replays WHERE job = ?1 OR recorded = ?1 ORDER BY rowid DESC LIMIT 1',
    id,
  );
  if (!row) return null;
  return row.job === id ? { job: row.recorded, is: 'recorded' } : { job: row.job, is: 'replay' };
}
