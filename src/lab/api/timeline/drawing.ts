import { Outcome } from '../../../contract/events.ts';
import type { Drawing, TimelineBar, TimelineQuery } from '../../../contract/timeline.ts';
import {
  readEntriesOfTypes,
  readTrackEntries,
  roundsWithFailures,
  sampleEventTimes,
  type Store,
} from '../../core/index.ts';

type Window = TimelineQuery<'drawTrack'>;

/** More phases than this are too thin to tell apart, so their rounds are drawn as one bar. */
const MAX_BARS = 120;
/** Marks that lie closer than this fraction of the window are drawn as one. */
const MARK_GAP = 1 / 250;

export async function drawTrack(store: Store, window: Window): Promise<Drawing> {
  const unexpected = window.expected.flatMap(([check, expected]) =>
    Outcome.options
      .filter((outcome) => outcome !== expected)
      .map((outcome): [string, Outcome] => [check, outcome]),
  );
  const gapMs = Math.max(1, Math.floor((window.to - window.from) * MARK_GAP));
  return {
    bars: [...(await stageBars(store, window)), ...(await phaseBars(store, window))],
    marks: await sampleEventTimes(
      store,
      { ...window, gapMs },
      unexpected.length ? { checkOutcomes: unexpected } : { types: ['message', 'note'] },
    ),
  };
}

async function stageBars(store: Store, { job, track }: Window): Promise<TimelineBar[]> {
  const entries = await readEntriesOfTypes(store, job, ['lane_stage', 'try_ended', 'lane_ended'], track);
  return entries.flatMap((entry, index) => {
    if (entry.type !== 'lane_stage') return [];
    const next = entries[index + 1];
    const ok = next?.type !== 'try_ended' || next.accepted;
    return { from: entry.at, to: next?.at ?? null, what: entry.stage, number: entry.try, ok };
  });
}

async function phaseBars(store: Store, window: Window): Promise<TimelineBar[]> {
  const { from, to } = window;
  const ended = await readTrackEntries(store, window, { type: 'phase_ended', from, limit: MAX_BARS + 1 });
  const bars = ended
    .map(({ at, ms, phase, round, ok }): TimelineBar => ({
      from: at - ms,
      to: at,
      what: phase,
      number: round,
      ok,
    }))
    .filter((bar) => bar.from <= to);
  const [last] = await readTrackEntries(store, window, {
    type: 'phase_started',
    through: to,
    newestFirst: true,
    limit: 1,
  });
  if (!last) return bars;
  const [end] = await readTrackEntries(store, window, {
    type: 'phase_ended',
    from: last.at,
    afterSeq: last.seq,
    limit: 1,
  });

  const first = bars.find(({ number }) => number !== undefined);
  if (first && bars.length > MAX_BARS) {
    const rounds: TimelineBar = { ...first, what: 'round', to: end?.at ?? null, last: last.round, ok: true };
    return [...bars.filter(({ number }) => number === undefined), rounds];
  }
  const rounds = bars.filter(({ what }) => what === 'round');
  const failing = await roundsWithFailures(
    store,
    window,
    rounds.flatMap(({ number }) => number ?? []),
  );
  for (const bar of rounds) bar.failed = failing.some((round) => round === bar.number);
  return end ? bars : [...bars, { from: last.at, to: null, what: last.phase, number: last.round, ok: true }];
}
