import { type KeyboardEvent, useCallback, useEffect, useMemo } from 'react';
import type { Outline } from '../../contract/timeline.ts';
import { runAction, showToast } from '../shell/toasts.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Chart } from './Chart.tsx';
import { nextUnexpected } from './drawing.ts';
import { useOutline } from './outline.ts';
import { usePlayback } from './playback.ts';
import { ReplayButton, ReplayStatus } from './Replay.tsx';
import { isLive, type TrackRow, rowsOf } from './rows.ts';
import { Ruler } from './Ruler.tsx';
import { type MomentTarget, momentOf, useSelection, useSteps } from './selection.ts';
import { StepDetail } from './StepDetail.tsx';
import { StepList } from './StepList.tsx';
import { Toolbar } from './Toolbar.tsx';
import { Tracks } from './Tracks.tsx';
import { useView } from './view.ts';
import './timeline.css';

/** The timeline of any job, running or finished. `start` is the initial selection. */
export function Timeline({ job, start }: { job: string; start?: { copy: string; check?: string } }) {
  const { outline, error } = useOutline(job);
  if (!outline) return error && <Notice tone="bad">{error}</Notice>;
  const target = start && { row: `${job} ${start.copy}`, check: start.check, suite: true };
  const known = outline.tracks.some(({ id }) => id === start?.copy);
  return <Viewer key={JSON.stringify([job, start])} outline={outline} start={known ? target : undefined} />;
}

function Viewer({ outline, start }: { outline: Outline; start: MomentTarget | undefined }) {
  const twin = useOutline(outline.twin?.job).outline;
  const rows = useMemo(() => rowsOf(outline, twin), [outline, twin]);
  const end = useMemo(() => rows.reduce((latest, { to }) => Math.max(latest, to), 1), [rows]);
  const { view, isZoomed, moves } = useView(end, isLive(outline));
  const { moment, row, following, pick, aimAt } = useSelection(outline, rows, start);
  const current = rows.find(({ key }) => key === moment?.row);
  const { list, step, error } = useSteps(current, moment);
  const playback = usePlayback(rows, end, moment, pick);
  const time = moment?.time ?? 0;
  const replay = outline.twin?.is === 'recorded' ? outline : twin;

  useEffect(() => {
    if (time < view.from || time > view.to) moves.reveal(time);
  }, [time]);

  const seek = useCallback(
    (to: number, { key }: Pick<TrackRow, 'key'> = { key: row ?? '' }) =>
      pick({ row: key, time: Math.max(0, Math.min(end, to)) }),
    [pick, row, end],
  );
  // Moving to another copy keeps the selected check, so that one check can be followed down the list.
  const choose = useCallback(
    ({ key }: TrackRow) =>
      aimAt(
        step?.type === 'check_ran'
          ? { row: key, check: step.check, round: step.round, suite: true }
          : { row: key, suite: true },
      ),
    [aimAt, step],
  );
  function stepBy(by: number) {
    playback.pause();
    const next = step && list?.steps[list.steps.indexOf(step) + by];
    if (next) pick(momentOf(list.row, next));
  }
  const toUnexpected = () =>
    runAction(async () => {
      playback.pause();
      const next = await nextUnexpected(rows, time);
      if (next) pick(next);
      else showToast('plain', 'No check went against what is expected of it.');
    });
  const zoom = (factor: number) => moves.zoom(factor, time);

  function onKeyDown(event: KeyboardEvent) {
    const target = event.target as Element;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.closest('dialog, select, [role="tab"]') || (event.key === ' ' && target.closest('button')))
      return;
    const actions: Record<string, () => void> = {
      ' ': playback.toggle,
      ArrowLeft: () => stepBy(-1),
      ArrowRight: () => stepBy(1),
      n: toUnexpected,
      '+': () => zoom(2),
      '=': () => zoom(2),
      '-': () => zoom(1 / 2),
      '0': moves.fit,
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <section className="tl" aria-label="Timeline" onKeyDown={onKeyDown}>
      <Toolbar {...{ time, end, playback, isZoomed, toUnexpected, zoom }} step={stepBy} fit={moves.fit}>
        {replay && <ReplayStatus replay={replay} />}
        {isLive(outline) && (
          <button className="small" aria-disabled={following} onClick={() => aimAt('follow')}>
            {following ? 'Following' : 'Follow'}
          </button>
        )}
        <ReplayButton outline={outline} twin={twin} label="Replay" />
      </Toolbar>
      {error && <Notice tone="bad">{error}</Notice>}
      <Chart view={view} moves={moves} time={moment?.time}>
        <Ruler view={view} time={time} end={end} seek={seek} />
        <Tracks rows={rows} view={view} selected={row} choose={choose} seek={seek} />
      </Chart>
      {list && (
        <div className="tl-panes">
          <StepList list={list} step={step} pick={pick} />
          <StepDetail row={list.row} step={step} />
        </div>
      )}
    </section>
  );
}
