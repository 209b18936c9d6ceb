import type { Entry, JobEvent } from '../../../contract/events.ts';
import type { Store } from '../../core/index.ts';

/** Each query names its index: with no statistics, SQLite would at times read the whole job. */
export type Index = 'track' | 'type' | 'round' | 'check';

/** `where` may go on to an order and a limit. */
export async function selectEntries<Found extends Entry = Entry>(
  { db }: Store,
  index: Index,
  where: string,
  ...values: (string | number)[]
): Promise<Found[]> {
  const rows = await db.query<{ seq: number; at: number; event: string }>(
    `SELECT seq, at, event FROM events INDEXED BY events_by_${index} WHERE ${where}`,
    ...values,
  );
  return rows.map(({ seq, at, event }) => ({ ...(JSON.parse(event) as JobEvent), seq, at }) as Found);
}

export const OLDEST_FIRST = 'ORDER BY at, seq';
export const NEWEST_FIRST = 'ORDER BY at DESC, seq DESC';

export const bySeq = (a: Entry, b: Entry): number => a.seq - b.seq;
