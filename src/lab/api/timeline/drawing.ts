import { Outcome } from '../../../contract/events.ts';
import type { Drawing, EntryOf, TimelineBar, TimelineQuery } from '../../../contract/timeline.ts';
import type { Store } from '../../core/index.ts';
import { bySeq, NEWEST_FIRST, OLDEST_FIRST, selectEntries, type Index } from './entries.ts';

type Window = TimelineQuery<'drawTrack'>;

/** More phases than this are too thin to tell apart, so their rounds are drawn as one bar. */
const MOST_BARS = 120;
/** Marks that lie closer than this part of the window are drawn as one. */
const MARK_GAP = 1 / 250;

const OF_TYPE = 'job = ? AND track = ? AND type = ?';

export async function drawTrack(store: Store, window: Window): Promise<Drawing> {
  const unexpected = window.expected.flatMap(([check, expected]) =>
    Outcome.options.filter((outcome) => outcome !== expected).map((outcome) => [check, outcome]),
  );
  return {
    bars: [...(await stages(store, window)), ...(await phases(store, window))],
    marks: unexpected.length
      ? await marks(store, window, 'check', 'check_id = kind ->> 0 AND outcome = kind ->> 1', unexpected)
      : await marks(store, window, 'type', 'type = kind', ['message', 'note']),
  };
}

async function stages(store: Store, { job, track }: Window): Promise<TimelineBar[]> {
  const where = `job = ? AND track = ? AND type IN ('lane_stage', 'try_ended', 'lane_ended')`;
  const entries = (await selectEntries(store, 'type', where, job, track)).sort(bySeq);
  return entries.flatMap((entry, index) => {
    if (entry.type !== 'lane_stage') return [];
    const next = entries[index + 1];
    const ok = next?.type !== 'try_ended' || next.accepted;
    return { from: entry.at, to: next?.at ?? null, what: entry.stage, number: entry.try, ok };
  });
}

async function phases(store: Store, { job, track, from, to }: Window): Promise<TimelineBar[]> {
  const find = <Type extends 'phase_started' | 'phase_ended'>(
    type: Type,
    rest: string,
    ...values: number[]
  ) => selectEntries<EntryOf<Type>>(store, 'type', `${OF_TYPE} ${rest}`, job, track, type, ...values);
  const ended = await find('phase_ended', `AND at >= ? ${OLDEST_FIRST} LIMIT ${MOST_BARS + 1}`, from);
  const bars = ended
    .map(({ at, ms, phase, round, ok }): TimelineBar => ({
      from: at - ms,
      to: at,
      what: phase,
      number: round,
      ok,
    }))
    .filter((bar) => bar.from <= to);
  const [last] = await find('phase_started', `AND at <= ? ${NEWEST_FIRST} LIMIT 1`, to);
  if (!last) return bars;
  const [end] = await find(
    'phase_ended',
    `AND at >= ? AND seq > ? ${OLDEST_FIRST} LIMIT 1`,
    last.at,
    last.seq,
  );

  const first = bars.find(({ number }) => number !== undefined);
  if (first && bars.length > MOST_BARS) {
    const rounds: TimelineBar = { ...first, what: 'round', to: end?.at ?? null, last: last.round, ok: true };
    return [...bars.filter(({ number }) => number === undefined), rounds];
  }
  const rounds = bars.filter(({ what }) => what === 'round');
  const failing = await failingRounds(store, job, track, rounds);
  for (const bar of rounds) bar.failed = failing.includes(bar.number);
  return end ? bars : [...bars, { from: last.at, to: null, what: last.phase, number: last.round, ok: true }];
}

async function failingRounds(
  { db }: Store,
  job: string,
  track: string,
  rounds: TimelineBar[],
): Promise<unknown[]> {
  const rows = await db.query<{ value: number }>(
    `SELECT value FROM json_each(?) WHERE EXISTS (
       SELECT 1 FROM events INDEXED BY events_by_round
       WHERE job = ? AND track = ? AND round = value AND outcome IN ('failed', 'timedOut'))`,
    ...[JSON.stringify(rounds.map(({ number }) => number)), job, track],
  );
  return rows.map(({ value }) => value);
}

/** For each of `kinds`, hops from one matching event to the first that lies a visible gap after it. */
async function marks(
  { db }: Store,
  { job, track, from, to }: Window,
  index: Index,
  match: string,
  kinds: unknown[],
): Promise<number[]> {
  const rows = await db.query<{ time: number }>(
    `WITH RECURSIVE hops (kind, time) AS (
       SELECT value, ?3 - ?5 FROM json_each(?6)
       UNION ALL SELECT kind, (
         SELECT min(at) FROM events INDEXED BY events_by_${index}
         WHERE job = ?1 AND track = ?2 AND ${match} AND at >= time + ?5 AND at <= ?4)
       FROM hops WHERE time IS NOT NULL)
     SELECT min(time) AS time FROM hops WHERE time >= ?3 GROUP BY CAST(time / ?5 AS INTEGER)`,
    ...[
      job,
      track,
      Math.floor(from),
      to,
      Math.max(1, Math.floor((to - from) * MARK_GAP)),
      JSON.stringify(kinds),
    ],
  );
  return rows.map(({ time }) => time);
}
