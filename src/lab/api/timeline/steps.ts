import type { Entry } from '../../../contract/events.ts';
import type { Steps, TimelineQuery } from '../../../contract/timeline.ts';
import type { Store } from '../../core/index.ts';
import { NEWEST_FIRST, OLDEST_FIRST, selectEntries } from './entries.ts';

/** Events read on each side of the moment. */
const REACH = 150;

export async function readSteps(
  store: Store,
  { job, track, at }: TimelineQuery<'readSteps'>,
): Promise<Steps> {
  const side = (where: string) =>
    selectEntries(store, 'track', `job = ? AND track = ? AND ${where} LIMIT ${REACH + 1}`, job, track, at);
  const before = await side(`at < ? ${NEWEST_FIRST}`);
  const after = await side(`at >= ? ${OLDEST_FIRST}`);
  const entries = [...before.slice(0, REACH).reverse(), ...after.slice(0, REACH)];
  const later = after.length > REACH;
  return {
    steps: entries.filter((entry) => isStep(entry, !later && entry === entries.at(-1))),
    earlier: before.length > REACH,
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
    case 'copy_started':
    case 'plan':
    case 'race_planned':
      return false;
    default:
      return true;
  }
}
