import { type ReactNode, useEffect, useRef } from 'react';
import { ticksOf } from './Ruler.tsx';
import { type Moves, percentAlong, timeAt, type TimeWindow } from './view.ts';

interface Props {
  view: TimeWindow;
  moves: Moves;
  time: number | undefined;
  children: ReactNode;
}

/** The ruler and the tracks, with the grid and the playhead across them. A pinch zooms, and a sideways scroll pans. */
export function Chart({ view, moves, time, children }: Props) {
  const chart = useRef<HTMLDivElement>(null);
  const overlay = useRef<HTMLDivElement>(null);

  // React's wheel listeners are passive, so they could not stop the whole page from zooming.
  useEffect(() => {
    const [outer, inner] = [chart.current, overlay.current];
    if (!outer || !inner) return;
    const onWheel = (event: WheelEvent) => {
      const { deltaX, deltaY, clientX } = event;
      if (event.ctrlKey || event.metaKey) moves.zoom(Math.exp(-deltaY / 200), timeAt(view, inner, clientX));
      else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
        moves.pan((deltaX || deltaY) / inner.clientWidth);
      else return;
      event.preventDefault();
    };
    outer.addEventListener('wheel', onWheel, { passive: false });
    return () => outer.removeEventListener('wheel', onWheel);
  }, [view, moves]);

  return (
    <div ref={chart} className="tl-chart">
      {children}
      <div ref={overlay} className="tl-overlay">
        {ticksOf(view).times.map((each) => (
          <i key={each} style={{ left: `${percentAlong(view, each)}%` }} />
        ))}
        {time !== undefined && time >= view.from && time <= view.to && (
          <b style={{ left: `${percentAlong(view, time)}%` }} />
        )}
      </div>
    </div>
  );
}
