import { Outcome } from '../../../contract/events.ts';
import type { CheckRun, TimelineQuery } from '../../../contract/timeline.ts';
import { bySeq, firstCheckRun, readRoundEntries, readTrackEntries, type Store } from '../../core/index.ts';

type RunQuery = TimelineQuery<'readRun'>;

/** A copy's suites run before its rounds, so only this many of its first phases are searched for them. */
const MAX_SET_UP_PHASES = 40;

export async function readRun(store: Store, query: RunQuery): Promise<CheckRun | null> {
  const asked = query.round === undefined ? null : await readRunInRound(store, query, query.round);
  if (asked) return asked;
  const round = await roundToShow(store, query);
  return round === undefined ? null : readRunInRound(store, query, round);
}

async function readRunInRound(
  store: Store,
  { job, copy, check }: RunQuery,
  round: number,
): Promise<CheckRun | null> {
  const entries = await readRoundEntries(store, { job, track: copy }, round);
  const run = entries.filter((entry) => entry.type === 'check_ran').find((entry) => entry.check === check);
  const end = entries.filter((entry) => entry.type === 'phase_ended').find(({ phase }) => phase === 'round');
  return run ? { ...run, log: end?.log } : null;
}

/** The first round in which the check did not end as expected, or else its first round. */
async function roundToShow(
  store: Store,
  { job, copy, check, expected }: RunQuery,
): Promise<number | undefined> {
  const firsts = await Promise.all(
    Outcome.options.map((outcome) => firstCheckRun(store, { job, track: copy }, check, outcome)),
  );
  const runs = firsts.filter((run) => !!run).sort(bySeq);
  return (runs.find(({ outcome }) => outcome !== expected) ?? runs[0])?.round;
}

export async function readSuiteLogs(store: Store, job: string, copy: string): Promise<string[]> {
  const ended = await readTrackEntries(
    store,
    { job, track: copy },
    { type: 'phase_ended', limit: MAX_SET_UP_PHASES },
  );
  return ended.flatMap(({ phase, log }) => (phase === 'suite' && log) || []);
}
