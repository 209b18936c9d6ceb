import { useEffect, useEffectEvent, useState } from 'react';
import type { TrackRow } from './rows.ts';
import type { Moment } from './selection.ts';

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 16, 64];

/** Advances the selection through time. At the end of its row, it moves to a row that is still running. */
export function usePlayback(
  rows: TrackRow[],
  end: number,
  moment: Moment | undefined,
  pick: (moment: Moment) => void,
) {
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);

  const advance = useEffectEvent((ms: number) => {
    if (!moment) return;
    const time = Math.min(end, moment.time + ms * speed);
    const runs = ({ track, from, to }: TrackRow) => track.kind !== 'job' && from <= time && time <= to;
    const row = rows.find((each) => each.key === moment.row && runs(each)) ?? rows.find(runs);
    pick({ row: row?.key ?? moment.row, time });
    if (time === end) setPlaying(false);
  });
  useEffect(() => {
    if (!playing) return;
    let last = performance.now();
    let frame = requestAnimationFrame(function tick() {
      const now = performance.now();
      advance(now - last);
      last = now;
      frame = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(frame);
  }, [playing]);

  function toggle() {
    if (!playing && moment && moment.time >= end) pick({ row: moment.row, time: 0 });
    setPlaying(!playing);
  }
  return { playing, toggle, pause: () => setPlaying(false), speed, setSpeed };
}
export type Playback = ReturnType<typeof usePlayback>;
