import type { Entry } from '../../../contract/events.ts';
import type { Steps, TimelineQuery } from '../../../contract/timeline.ts';
import { readTrackEntries, type Store } from '../../core/index.ts';

/** Events read on each side of the moment. */
const EVENTS_PER_SIDE = 150;

export async function readSteps(
  store: Store,
  { job, track, at }: TimelineQuery<'readSteps'>,
): Promise<Steps> {
  const before = await readTrackEntries(
    store,
    { job, track },
    { before: at, newestFirst: true, limit: EVENTS_PER_SIDE + 1 },
  );
  const after = await readTrackEntries(store, { job, track }, { from: at, limit: EVENTS_PER_SIDE + 1 });
  const entries = [...before.slice(0, EVENTS_PER_SIDE).reverse(), ...after.slice(0, EVENTS_PER_SIDE)];
  const later = after.length > EVENTS_PER_SIDE;
  return {
    steps: entries.filter((entry) => isStep(entry, !later && entry === entries.at(-1))),
    earlier: before.length > EVENTS_PER_SIDE,
    later,
  };
}

/** A phase is listed by its end, or by its start while it lasts. A round or a suite is listed by its results. */
function isStep(entry: Entry, isNewest: boolean): boolean {
  switch (entry.type) {
    case 'phase_started':
      return isNewest && entry.round === undefined;
    case 'phase_ended':
      return !entry.ok || (entry.phase !== 'round' && entry.phase !== 'suite');
    case 'copy_ended':
      return entry.status !== 'ran';
    case 'lane_started':
      return !!entry.title;
    case 'candidates':
    case 'checkpoint':
    case 'time_used':
    case 'result_written':
    case 'copy_started':
    case 'plan':
    case 'race_planned':
      return false;
    default:
      return true;
  }
}
