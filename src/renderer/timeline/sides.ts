import type { Check } from '../../contract/case.ts';
import type { Expected } from '../../contract/matrix/cells.ts';
import { copyFor, SIDES } from '../../contract/sides.ts';
import type { ExchangeText, Outline, CheckRun, Track } from '../../contract/timeline.ts';
import { lab } from '../lab/connection.ts';
import { compareCalls, type ComparedCalls } from './compare.ts';
import { expectedOnTrack, requiredOutcome } from './tones.ts';

/** One column of a check's evidence. */
export interface Side {
  name: string;
  track: Track;
  selected: boolean;
  expected: Expected | undefined;
  run: CheckRun | null;
  calls: ExchangeText[] | null;
  /** The same check on the same state, in the replay or in the job that this one replays. */
  twin?: CheckRun | null;
}

export interface SidesQuery {
  outline: Outline;
  twin: Outline | undefined;
  copy: Track;
  check: string;
  round: number | undefined;
  /** Shows the selected copy beside its twin, in place of the other states. */
  besideTwin: boolean;
}

const isBugFree = ({ planned }: Track) => !!planned && ['clean', 'fixed'].includes(planned.state);

export const twinCopy = ({ planned }: Track, twin: Outline | undefined): Track | undefined =>
  planned && twin && SIDES.some((state) => state === planned.state)
    ? copyFor(twin.tracks, planned.state)
    : undefined;

/** Returns the clean, buggy and fixed copies. The selected copy replaces the one with its state, or else comes last. */
export function copiesBeside({ job, tracks }: Outline, copy: Track): Track[] {
  // In a race, copies of other plans hold other bugs.
  const peers =
    job.kind === 'race' ? tracks.filter(({ planned }) => planned?.plan === copy.planned?.plan) : tracks;
  const copies = SIDES.flatMap((state) =>
    copy.planned?.state === state ? copy : (copyFor(peers, state) ?? []),
  );
  return copies.includes(copy) ? copies : [...copies, copy];
}

export async function loadSides(query: SidesQuery): Promise<{ sides: Side[]; requests: ComparedCalls[] }> {
  const { outline, twin, copy, check, round } = query;
  const planned: Check | undefined = outline.checks.find(({ id }) => id === check);
  const runOn = ({ job }: Outline, track: Track) =>
    lab.readRun({ job: job.id, copy: track.id, check, round, expected: requiredOutcome(track, planned) });
  async function loadSide(owner: Outline, track: Track): Promise<Side> {
    const run = await runOn(owner, track);
    const calls = run && (run.traffic ? await lab.readTraffic(run.traffic) : []);
    return {
      name: track.id,
      track,
      selected: track === copy,
      expected: expectedOnTrack(track, planned),
      run,
      calls,
    };
  }

  const sides = await Promise.all(copiesBeside(outline, copy).map((track) => loadSide(outline, track)));
  const bugFree = sides.filter(({ track }) => isBugFree(track)).map(({ calls }) => calls ?? []);
  const compare = (shown: Side[], against: number[]) => ({
    sides: shown,
    requests: compareCalls(
      shown.map(({ calls }) => calls),
      against,
      bugFree,
    ),
  });

  const [own, other] = [sides.find(({ selected }) => selected), twinCopy(copy, twin)];
  if (query.besideTwin && twin && own && other) {
    const pair = [own, await loadSide(twin, other)];
    if (outline.twin?.is === 'recorded') pair.reverse();
    return compare(
      pair.map((side, index) => ({ ...side, name: `${index ? 'replay' : 'recorded'}: ${side.name}` })),
      [1, 0],
    );
  }

  for (const side of sides) {
    const track = twinCopy(side.track, twin);
    if (twin && track) side.twin = await runOn(twin, track);
  }
  // Bug-free copies are compared with the last other copy (the suspect), and all others with the first bug-free copy.
  const reference = Math.max(
    0,
    sides.findIndex(({ track, run }) => isBugFree(track) && run),
  );
  const last = sides.findLastIndex(({ track, run }) => !isBugFree(track) && run);
  const suspect = last < 0 ? reference : last;
  return compare(
    sides,
    sides.map(({ track }, side) => (isBugFree(track) || side === reference ? suspect : reference)),
  );
}
