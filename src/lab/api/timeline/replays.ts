// The `replays` table, which ties each replay to the recorded job that it ran again.
import type { Outline } from '../../../contract/timeline.ts';
import type { Store } from '../../core/index.ts';

export async function linkReplay({ db }: Store, replay: string, recorded: string): Promise<void> {
  await db.query('INSERT INTO replays VALUES (?, ?)', replay, recorded);
}

/** The job that this one replays, if it is a replay. */
export const replayedJob = async ({ db }: Store, job: string): Promise<string | undefined> =>
  (await db.query<{ recorded: string }>('SELECT recorded FROM replays WHERE job = ?', job))[0]?.recorded;

/** For a replay, the recorded job. For a recorded job, its newest replay. */
export async function findTwinJob({ db }: Store, id: string): Promise<Outline['twin']> {
  const [row] = await db.query<{ job: string; recorded: string }>(
    'SELECT job, recorded FROM replays WHERE job = ?1 OR recorded = ?1 ORDER BY rowid DESC LIMIT 1',
    id,
  );
  if (!row) return null;
  return row.job === id ? { job: row.recorded, is: 'recorded' } : { job: row.job, is: 'replay' };
}
