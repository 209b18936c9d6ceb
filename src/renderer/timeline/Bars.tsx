import { memo } from 'react';
import { draw } from './drawing.ts';
import { useLoad } from './load.ts';
import type { TrackRow } from './rows.ts';
import { barTone } from './tones.ts';
import { percentAlong, type TimeWindow } from './view.ts';
import { barWords, durationText } from './words.ts';

/** The approximate width of a letter, as a percentage of the view's width. */
const LETTER_WIDTH_PERCENT = 0.85;

/** One row's phases and marks within the view. */
export const Bars = memo(function Bars({ row, view }: { row: TrackRow; view: TimeWindow }) {
  const { track } = row;
  const { value } = useLoad([view, track.span?.seq], async () => (track.span ? draw(row, view) : undefined));
  const { startedAt } = row.outline.job;
  const place = (time: number) => Math.max(0, Math.min(100, percentAlong(view, time)));
  const box = (from: number, to: number) => ({
    left: `${place(from)}%`,
    width: `${place(to) - place(from)}%`,
  });

  return (
    <>
      {track.span && <i className="tl-life" style={box(row.from, row.to)} />}
      {value?.bars.map((bar, index) => {
        const [from, to] = [bar.from - startedAt, bar.to === null ? row.to : bar.to - startedAt];
        if (to < view.from || from > view.to) return null;
        const words = barWords(bar);
        const maxLetters = (place(to) - place(from)) / LETTER_WIDTH_PERCENT - 1;
        const label = [words, ...(bar.what === 'round' ? [`${bar.number}`] : [])].find(
          (each) => each.length <= maxLetters,
        );
        return (
          <span
            key={index}
            className={`tl-bar ${barTone(bar, track)}`}
            style={box(from, to)}
            title={`${words}: ${durationText(to - from)}${bar.last === undefined ? '' : '. Zoom in to see each'}`}
          >
            {label}
          </span>
        );
      })}
      {value?.marks.map((at) => (
        <i
          key={at}
          data-time={at - startedAt}
          className={track.kind === 'copy' ? 'tl-mark tl-amiss' : 'tl-mark'}
          style={{ left: `${percentAlong(view, at - startedAt)}%` }}
          title={track.kind === 'copy' ? 'A check was not as expected' : undefined}
        />
      ))}
    </>
  );
});
