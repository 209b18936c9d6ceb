// Reads of a part of one job's journal, which stay quick however long the journal is. A track is the events of one
// copy or lane. Each query names its index: with no statistics, SQLite would at times read the whole job.
import type { Entry, JobEvent, Outcome } from '../../../contract/events.ts';
import type { EntryOf } from '../../../contract/timeline.ts';
import type { Store } from './store.ts';

type EventIndex = 'track' | 'type' | 'round' | 'check';

interface TrackId {
  job: string;
  track: string;
}

/** `where` may end with an order and a limit. */
async function selectEntries<Found extends Entry = Entry>(
  { db }: Store,
  index: EventIndex,
  where: string,
  ...values: (string | number)[]
): Promise<Found[]> {
  const rows = await db.query<{ seq: number; at: number; event: string }>(
    `SELECT seq, at, event FROM events INDEXED BY events_by_${index} WHERE ${where}`,
    ...values,
  );
  return rows.map(({ seq, at, event }) => ({ ...(JSON.parse(event) as JobEvent), seq, at }) as Found);
}

const OLDEST_FIRST = 'ORDER BY at, seq';
const NEWEST_FIRST = 'ORDER BY at DESC, seq DESC';

export const bySeq = (a: Entry, b: Entry): number => a.seq - b.seq;

/** A job's events of these types, in the journal's order: those of one track, or of all. */
export async function readEntriesOfTypes(
  store: Store,
  job: string,
  types: Entry['type'][],
  track?: string,
): Promise<Entry[]> {
  const tracks = track === undefined ? [] : [track];
  const where = `job = ? AND type IN (${types.map(() => '?').join()})${tracks.length ? ' AND track = ?' : ''}`;
  return (await selectEntries(store, 'type', where, job, ...types, ...tracks)).sort(bySeq);
}

/** The folders of the cases that a walk made, in the order in which it made them. */
export async function caseFoldersOfWalk(store: Store, job: string): Promise<string[]> {
  const where = `job = ? AND type = 'candidates' AND instr(event, '"dir":')`;
  const entries = (await selectEntries<EntryOf<'candidates'>>(store, 'type', where, job)).sort(bySeq);
  return [...new Set(entries.flatMap(({ candidates }) => candidates.flatMap(({ dir }) => dir ?? [])))];
}

interface TrackRange<Type> {
  type?: Type;
  /** Times. `from` and `through` are inclusive, and `before` is not. */
  from?: number;
  through?: number;
  before?: number;
  afterSeq?: number;
  /** Reads from the range's end backwards. */
  newestFirst?: boolean;
  limit: number;
}

/** A range of one track's events, by time. */
export function readTrackEntries<Type extends Entry['type'] = Entry['type']>(
  store: Store,
  { job, track }: TrackId,
  { type, from, through, before, afterSeq, newestFirst, limit }: TrackRange<Type>,
): Promise<EntryOf<Type>[]> {
  const conditions = Object.entries({
    'job = ?': job,
    'track = ?': track,
    'type = ?': type,
    'at >= ?': from,
    'at <= ?': through,
    'at < ?': before,
    'seq > ?': afterSeq,
  }).flatMap(([sql, value]) => (value === undefined ? [] : [{ sql, value }]));
  const where = conditions.map(({ sql }) => sql).join(' AND ');
  return selectEntries<EntryOf<Type>>(
    store,
    type ? 'type' : 'track',
    `${where} ${newestFirst ? NEWEST_FIRST : OLDEST_FIRST} LIMIT ?`,
    ...conditions.map(({ value }) => value),
    limit,
  );
}

export const readRoundEntries = (store: Store, { job, track }: TrackId, round: number): Promise<Entry[]> =>
  selectEntries(store, 'round', 'job = ? AND track = ? AND round = ?', job, track, round);

/** The first run of a check on a track that had this outcome. */
export async function firstCheckRun(
  store: Store,
  { job, track }: TrackId,
  check: string,
  outcome: Outcome,
): Promise<EntryOf<'check_ran'> | undefined> {
  const where = `job = ? AND track = ? AND check_id = ? AND outcome = ? ${OLDEST_FIRST} LIMIT 1`;
  return (await selectEntries<EntryOf<'check_ran'>>(store, 'check', where, job, track, check, outcome))[0];
}

/** Those of `rounds` in which a check failed or timed out. */
export async function roundsWithFailures(
  { db }: Store,
  { job, track }: TrackId,
  rounds: number[],
): Promise<number[]> {
  const rows = await db.query<{ value: number }>(
    `SELECT value FROM json_each(?) WHERE EXISTS (
       SELECT 1 FROM events INDEXED BY events_by_round
       WHERE job = ? AND track = ? AND round = value AND outcome IN ('failed', 'timedOut'))`,
    ...[JSON.stringify(rounds), job, track],
  );
  return rows.map(({ value }) => value);
}

/**
 * The times of a track's matching events, thinned to one in each `gapMs`. For each type, or each pair of a check and
 * an outcome, the query skips from one match to the first that comes at least `gapMs` later.
 */
export async function sampleEventTimes(
  { db }: Store,
  { job, track, from, to, gapMs }: TrackId & { from: number; to: number; gapMs: number },
  match: { types: Entry['type'][] } | { checkOutcomes: [check: string, outcome: Outcome][] },
): Promise<number[]> {
  const [index, condition, kinds] =
    'types' in match
      ? ['type', 'type = kind', match.types]
      : ['check', 'check_id = kind ->> 0 AND outcome = kind ->> 1', match.checkOutcomes];
  const rows = await db.query<{ time: number }>(
    `WITH RECURSIVE hops (kind, time) AS (
       SELECT value, ?3 - ?5 FROM json_each(?6)
       UNION ALL SELECT kind, (
         SELECT min(at) FROM events INDEXED BY events_by_${index}
         WHERE job = ?1 AND track = ?2 AND ${condition} AND at >= time + ?5 AND at <= ?4)
       FROM hops WHERE time IS NOT NULL)
     SELECT min(time) AS time FROM hops WHERE time >= ?3 GROUP BY CAST(time / ?5 AS INTEGER)`,
    ...[job, track, Math.floor(from), to, gapMs, JSON.stringify(kinds)],
  );
  return rows.map(({ time }) => time);
}

const OF_TRACK = 'FROM events INDEXED BY events_by_track WHERE job = ?1 AND track';

/** Each track's first and last time, and its last `seq`. The query skips from name to name, and reads only the ends. */
export const readTrackSpans = (
  { db }: Store,
  job: string,
): Promise<{ id: string; from: number; to: number; seq: number }[]> =>
  db.query(
    `WITH RECURSIVE tracks (id) AS (
       SELECT min(track) ${OF_TRACK} >= ''
       UNION ALL SELECT (SELECT min(track) ${OF_TRACK} > id) FROM tracks WHERE id IS NOT NULL)
     SELECT id, (SELECT min(at) ${OF_TRACK} = id) AS "from", (SELECT max(at) ${OF_TRACK} = id) AS "to",
       (SELECT seq ${OF_TRACK} = id ${NEWEST_FIRST} LIMIT 1) AS seq
     FROM tracks WHERE id IS NOT NULL ORDER BY 2`,
    job,
  );
