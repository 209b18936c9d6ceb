import { useCallback, useEffect, useState } from 'react';
import type { Entry } from '../../contract/events.ts';
import { copyFor } from '../../contract/sides.ts';
import type { Outline } from '../../contract/timeline.ts';
import { lab } from '../lab/connection.ts';
import { useLoad } from './load.ts';
import { isLive, type TrackRow } from './rows.ts';
import { requiredOutcome } from './tones.ts';

/** The one selection: a row and a time. `seq` tells apart steps that ended in the same millisecond. */
export interface Moment {
  row: string;
  time: number;
  seq?: number;
}

/** A moment identified by its event: a check's run, or else the suite's run, or else the row's end. */
export interface MomentTarget {
  row: string;
  check?: string;
  round?: number;
  suite?: boolean;
}

export const momentOf = (row: TrackRow, { at, seq }: Pick<Entry, 'at' | 'seq'>): Moment => ({
  row: row.key,
  time: at - row.outline.job.startedAt,
  seq,
});

async function find(row: TrackRow, { check, round, suite }: MomentTarget): Promise<Moment> {
  const { outline, track } = row;
  const expected = requiredOutcome(
    track,
    outline.checks.find(({ id }) => id === check),
  );
  const run = check && (await lab.readRun({ job: outline.job.id, copy: track.id, check, round, expected }));
  const step = run || (suite && track.suite);
  return step ? momentOf(row, step) : { row: row.key, time: row.to };
}

/**
 * The selection until the user makes one: whatever is running; in a finished job, the winner or a failure, or else a
 * check that shows the bug.
 */
function defaultTarget(outline: Outline, rows: TrackRow[]): MomentTarget {
  const own = rows.filter((row) => row.outline === outline && row.track.kind !== 'job' && row.track.span);
  const lanes = own.filter(({ track }) => track.kind === 'lane');
  const withStatus = (status: string) =>
    (lanes.length ? lanes : own).find(({ track }) => track.status === status);
  const shown = copyFor(outline.tracks, 'patched') ?? copyFor(outline.tracks, 'buggy');
  const first = isLive(outline) ? withStatus('running') : (withStatus('won') ?? withStatus('failed'));
  const row =
    first ?? lanes[0] ?? own.find(({ track }) => track === shown && track.status === 'ran') ?? own[0];
  if (first || !row) return { row: (first ?? rows[0])?.key ?? '' };
  return { row: row.key, check: outline.checks.find(({ detects }) => detects)?.id, suite: true };
}

export function useSelection(outline: Outline, rows: TrackRow[], start: MomentTarget | undefined) {
  const [request, setRequest] = useState<MomentTarget | 'follow' | null>(start ?? 'follow');
  const [moment, setMoment] = useState<Moment>();
  const target = request === 'follow' ? defaultTarget(outline, rows) : request;
  const targetRow = rows.find(({ key }) => key === target?.row);

  const found = useLoad([target, targetRow?.to], async () =>
    target && targetRow ? find(targetRow, target) : undefined,
  );
  useEffect(() => {
    if (found.fresh && found.value) setMoment(found.value);
  }, [found.fresh, found.value]);

  const pick = useCallback((picked: Moment) => {
    setRequest(null);
    setMoment(picked);
  }, []);
  return {
    moment,
    row: target?.row ?? moment?.row,
    following: request === 'follow',
    pick,
    aimAt: setRequest,
  };
}

/** The steps of the selected row around the selected time, and the one that ends next. */
export function useSteps(row: TrackRow | undefined, moment: Moment | undefined) {
  const at = (row?.outline.job.startedAt ?? 0) + (moment?.time ?? 0);
  const [anchor, setAnchor] = useState({ row: row?.key, at });
  const { value, fresh, error } = useLoad(
    [anchor, row?.track.span?.seq],
    async () =>
      row && {
        row,
        ...(await lab.readSteps({ job: row.outline.job.id, track: row.track.id, at: anchor.at })),
      },
  );
  const nearAnEnd =
    fresh &&
    value &&
    ((value.earlier && at <= (value.steps[5]?.at ?? at)) ||
      (value.later && at >= (value.steps.at(-6)?.at ?? at)));
  if (anchor.row !== row?.key || (nearAnEnd && anchor.at !== at)) setAnchor({ row: row?.key, at });

  // Keep showing the old step until the newly selected row's steps have loaded.
  const [shown, setShown] = useState<{ list: NonNullable<typeof value>; step: Entry | undefined }>();
  if (value && value.row.key === row?.key) {
    const { steps } = value;
    const step =
      steps.find(({ seq }) => seq === moment?.seq) ?? steps.find((each) => each.at >= at) ?? steps.at(-1);
    if (shown?.list !== value || shown.step !== step) setShown({ list: value, step });
  }
  return { ...shown, error };
}
