import { copyFor, SIDES } from '../../contract/sides.ts';
import type { Outline, Track } from '../../contract/timeline.ts';

/** A track as the timeline lays it out. `from` and `to` count from its own job's start, as all times on screen do. */
export interface TrackRow {
  key: string;
  name: string;
  outline: Outline;
  track: Track;
  /** Under a lane, or under the copy that it is the twin of. */
  nested: boolean;
  from: number;
  to: number;
}

export const isLive = ({ job }: Outline): boolean => job.status === 'running';

function rowOf(outline: Outline, track: Track, name: string, nested: boolean): TrackRow {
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

/** The job's tracks. Below its clean, buggy and fixed copy lies the same of its replay, or of the job that it replays. */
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
      rowOf(outline, track, name, !!lane),
      ...(twin && other ? [rowOf(twin, other, `${outline.twin?.is}: ${other.id}`, true)] : []),
    ];
  });
  const [job] = rows;
  for (const row of rows) if (job && row.outline === outline) job.to = Math.max(job.to, row.to);
  return rows;
}
