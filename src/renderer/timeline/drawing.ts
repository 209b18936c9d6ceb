import type { Drawing } from '../../contract/timeline.ts';
import { lab } from '../lab/connection.ts';
import type { TrackRow } from './rows.ts';
import type { Moment } from './selection.ts';
import { requiredOutcome } from './tones.ts';
import type { TimeWindow } from './view.ts';

export function draw({ outline, track }: TrackRow, { from, to }: TimeWindow): Promise<Drawing> {
  const { id: job, startedAt } = outline.job;
  const expected = outline.checks.flatMap((check): [string, 'passed' | 'failed'][] => {
    const outcome = requiredOutcome(track, check);
    return outcome ? [[check.id, outcome]] : [];
  });
  return lab.drawTrack({ job, track: track.id, from: startedAt + from, to: startedAt + to, expected });
}

/** Returns the first unexpected result after this time, wrapping around to the start. */
export async function nextUnexpected(rows: TrackRow[], after: number): Promise<Moment | undefined> {
  const copies = rows.filter(({ track, to }) => track.planned?.rounds && to > after);
  const found = await Promise.all(
    copies.map(async (row) => {
      const { marks } = await draw(row, { from: Math.floor(after) + 1, to: row.to });
      return { row: row.key, time: Math.min(...marks) - row.outline.job.startedAt };
    }),
  );
  const [next] = found.filter(({ time }) => time < Infinity).sort((a, b) => a.time - b.time);
  return next ?? (after > 0 ? nextUnexpected(rows, 0) : undefined);
}
