import type { KeyboardEvent, PointerEvent } from 'react';
import { percentAlong, timeAt, type TimeWindow } from './view.ts';
import { clock } from './words.ts';

const TICK_GAPS_SECONDS = [
  0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600,
];
const MAX_TICKS = 10;

export function ticksOf({ from, to }: TimeWindow): { times: number[]; decimals: number } {
  const minGap = (to - from) / MAX_TICKS / 1000;
  const gap =
    1000 * (TICK_GAPS_SECONDS.find((seconds) => seconds >= minGap) ?? Math.ceil(minGap / 3600) * 3600);
  const times: number[] = [];
  for (let time = Math.ceil(from / gap) * gap; time < to; time += gap) times.push(time);
  return { times, decimals: gap < 100 ? 2 : gap < 1000 ? 1 : 0 };
}

/** Pointer handlers for seeking. A press seeks to that time, or to a mark's exact time, and dragging keeps seeking. */
export function scrubbing(view: TimeWindow, seek: (time: number) => void) {
  const follow = ({ currentTarget, clientX }: PointerEvent) => seek(timeAt(view, currentTarget, clientX));
  return {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      const { time } = (event.target as HTMLElement).dataset;
      if (time) seek(Number(time));
      else follow(event);
    },
    onPointerMove(event: PointerEvent) {
      if (event.movementX && event.currentTarget.hasPointerCapture(event.pointerId)) follow(event);
    },
  };
}

interface Props {
  view: TimeWindow;
  time: number;
  end: number;
  seek: (time: number) => void;
}

export function Ruler({ view, time, end, seek }: Props) {
  const { times, decimals } = ticksOf(view);

  function onKeyDown(event: KeyboardEvent) {
    const nudge = (view.to - view.from) / 100;
    const moves: Record<string, number> = {
      ArrowLeft: time - nudge,
      ArrowDown: time - nudge,
      ArrowRight: time + nudge,
      ArrowUp: time + nudge,
      PageDown: time - 10 * nudge,
      PageUp: time + 10 * nudge,
      Home: 0,
      End: end,
    };
    const next = moves[event.key];
    if (next === undefined) return;
    event.preventDefault();
    seek(next);
  }

  return (
    <div
      className="tl-ruler"
      role="slider"
      tabIndex={0}
      aria-label="Time"
      aria-valuemin={0}
      aria-valuemax={Math.round(end)}
      aria-valuenow={Math.round(time)}
      aria-valuetext={clock(time)}
      onKeyDown={onKeyDown}
      {...scrubbing(view, seek)}
    >
      {times
        .filter((each) => percentAlong(view, each) < 95)
        .map((each) => (
          <span key={each} style={{ left: `${percentAlong(view, each)}%` }}>
            {clock(each, decimals)}
          </span>
        ))}
    </div>
  );
}
