import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, memo, useEffect, useId, useRef } from 'react';
import { Bars } from './Bars.tsx';
import type { TrackRow } from './rows.ts';
import { scrubbing } from './Ruler.tsx';
import type { TimeWindow } from './view.ts';
import { durationText, spaced } from './words.ts';

const ROW_PX = 18;

interface Props {
  rows: TrackRow[];
  view: TimeWindow;
  selected: string | undefined;
  choose: (row: TrackRow) => void;
  seek: (time: number, row: TrackRow) => void;
}

/** Handles Up, Down, Home and End in a list that keeps the focus on itself. */
export const listKeys =
  (at: number, count: number, go: (index: number) => void) => (event: KeyboardEvent) => {
    const moves: Record<string, number> = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: count - 1 };
    const next = moves[event.key];
    if (next === undefined) return;
    event.preventDefault();
    go(next);
  };

export const Tracks = memo(function Tracks({ rows, view, selected, choose, seek }: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => list.current,
    estimateSize: () => ROW_PX,
    overscan: 4,
  });
  const at = rows.findIndex(({ key }) => key === selected);
  useEffect(() => void (at >= 0 && virtual.scrollToIndex(at)), [at, virtual]);
  const items = virtual.getVirtualItems();

  return (
    <div
      ref={list}
      className="tl-tracks"
      role="listbox"
      tabIndex={0}
      aria-label="Tracks"
      aria-activedescendant={items.some(({ index }) => index === at) ? `${id}${at}` : undefined}
      onKeyDown={listKeys(at, rows.length, (index) => rows[index] && choose(rows[index]))}
    >
      <div style={{ height: virtual.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const row = rows[index];
          if (!row) return null;
          const { status, kind } = row.track;
          return (
            <div
              key={row.key}
              id={`${id}${index}`}
              className={`tl-row tl-${kind}`}
              role="option"
              aria-selected={index === at}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              style={{ top: start, height: ROW_PX }}
            >
              <div className={row.nested ? 'tl-label tl-nested' : 'tl-label'} onClick={() => choose(row)}>
                <span title={row.name}>{row.name}</span>{' '}
                <small data-status={status}>
                  {status === 'ran' ? durationText(row.to - row.from) : spaced(status)}
                </small>
              </div>
              <div className="tl-bars" aria-hidden="true" {...scrubbing(view, (time) => seek(time, row))}>
                <Bars row={row} view={view} />
              </div>
            </div>
          );
        })}
      </div>
    </div>
  );
});
