import { memo } from 'react';
import type { Drawing } from '../../contract/timeline.ts';
import { lab } from '../lab/connection.ts';
import { useLoad } from './load.ts';
import type { Row } from './rows.ts';
import { barTone, requiredOf } from './tones.ts';
import { percent, type View } from './view.ts';
import { barWords, length } from './words.ts';

/** About the part of the view's width, in percent, that a letter takes. */
const LETTER = 0.85;

function draw({ outline, track }: Row, { from, to }: View): Promise<Drawing> {
  const { id: job, startedAt } = outline.job;
  const expected = outline.checks.flatMap((check): [string, 'passed' | 'failed'][] => {
    const outcome = requiredOf(track, check);
    return outcome ? [[check.id, outcome]] : [];
  });
  return lab.drawTrack({ job, track: track.id, from: startedAt + from, to: startedAt + to, expected });
}

/** One row's phases and marks within the view. */
export const Bars = memo(function Bars({ row, view }: { row: Row; view: View }) {
  const { track } = row;
  const { value } = useLoad([view, track.span?.seq], async () => (track.span ? draw(row, view) : undefined));
  const { startedAt } = row.outline.job;
  const place = (time: number) => Math.max(-1, Math.min(101, percent(view, time)));
  const box = (from: number, to: number) => ({
    left: `${place(from)}%`,
    width: `${place(to) - place(from)}%`,
  });

  return (
    <>
      {track.span && <i className="tl-life" style={box(row.from, row.to)} />}
      {value?.bars.map((bar, index) => {
        const [from, to] = [bar.from - startedAt, bar.to === null ? row.to : bar.to - startedAt];
        const words = barWords(bar);
        const room = (place(to) - place(from)) / LETTER - 1;
        const label = [words, ...(bar.what === 'round' ? [`${bar.number}`] : [])].find(
          (each) => each.length <= room,
        );
        return (
          <span
            key={index}
            className={`tl-bar ${barTone(bar, track)}${bar.last === undefined ? '' : ' tl-many'}`}
            style={box(from, to)}
            title={`${words}: ${length(to - from)}${bar.last === undefined ? '' : '. Zoom in to see each'}`}
          >
            {label}
          </span>
        );
      })}
      {value?.marks.map((at) => (
        <i
          key={at}
          className={track.kind === 'copy' ? 'tl-mark tl-amiss' : 'tl-mark'}
          style={{ left: `${place(at - startedAt)}%` }}
          title={track.kind === 'copy' ? 'A check was not as expected' : undefined}
        />
      ))}
    </>
  );
});
