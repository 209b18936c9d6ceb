import { copyFor, SIDES } from '../../contract/sides.ts';
import type { Outline, Track } from '../../contract/timeline.ts';

/** A track as the timeline lays it out. `from` and `to` count from its own job's start, as all times on screen do. */
export interface TrackRow {
  key: string;
  name: string;
  outline: Outline;
  track: Track;
  /** Whether it is indented under a lane, or under its twin copy. */
  nested: boolean;
  from: number;
  to: number;
}

export const isLive = ({ job }: Outline): boolean => job.status === 'running';

function toRow(outline: Outline, track: Track, name: string, nested: boolean): TrackRow {
  const { id, startedAt } = outline.job;
  const to = track.status === 'running' ? Date.now() : (track.span?.to ?? startedAt);
  const from = track.kind === 'job' ? startedAt : (track.span?.from ?? startedAt);
  return {
    key: `${id} ${track.id}`,
    name,
    outline,
    track,
    nested,
    from: from - startedAt,
    to: to - startedAt,
  };
}

/**
 * Returns the job's rows. Under each of its clean, buggy and fixed copies comes that copy's twin, from the job's replay
 * or from the job that it replays.
 */
export function rowsOf(outline: Outline, twin: Outline | undefined): TrackRow[] {
  const lanes = outline.tracks.filter(({ kind }) => kind === 'lane');
  const twins = new Map(
    SIDES.map((state) => [copyFor(outline.tracks, state), twin && copyFor(twin.tracks, state)]),
  );
  const rows = outline.tracks.flatMap((track) => {
    const lane = lanes.find(({ id }) => track.id.startsWith(`${id}: `));
    const name = track.kind === 'job' ? 'job' : track.id.slice(lane ? lane.id.length + 2 : 0);
    const other = twins.get(track);
    return [
      toRow(outline, track, name, !!lane),
      ...(twin && other ? [toRow(twin, other, `${outline.twin?.is}: ${other.id}`, true)] : []),
    ];
  });
  const [job] = rows;
  for (const row of rows) if (job && row.outline === outline) job.to = Math.max(job.to, row.to);
  return rows;
}
