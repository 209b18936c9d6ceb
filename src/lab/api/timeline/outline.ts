import type { Check } from '../../../contract/case.ts';
import type { Entry } from '../../../contract/events.ts';
import { JOB_TRACK, type Outline, type Track } from '../../../contract/timeline.ts';
import { readEntriesOfTypes, readJob, readTrackSpans, type Store } from '../../core/index.ts';
import { findTwinJob } from './replays.ts';
import { replayTrust } from './snapshot.ts';

const MILESTONES: Entry['type'][] = [
  'plan',
  'race_planned',
  'copy_started',
  'copy_ended',
  'suite_ran',
  'lane_started',
  'lane_ended',
];

export async function readOutline(store: Store, id: string): Promise<Outline> {
  // Read the job before its events: if it has ended by then, none of them can be missed.
  const job = await readJob(store, id);
  const tracks = new Map<string, Track>();
  const checks = new Map<string, Check>();
  function track(name: string, kind: Track['kind'] = 'copy'): Track {
    const found = tracks.get(name) ?? { id: name, kind, status: 'waiting', span: null };
    tracks.set(name, found);
    return found;
  }

  const isOver = job.status !== 'running';
  track(JOB_TRACK, 'job').status = !isOver ? 'running' : job.status === 'finished' ? 'ran' : 'failed';
  for (const entry of await readEntriesOfTypes(store, id, MILESTONES)) {
    switch (entry.type) {
      case 'plan':
        for (const check of entry.checks) checks.set(check.id, check);
        for (const { id: name, ...planned } of entry.copies)
          track(name).planned = { ...planned, plan: entry.seq };
        break;
      case 'race_planned':
        for (const { name } of entry.lanes) track(name, 'lane');
        break;
      case 'copy_started':
        track(entry.copy).status = 'running';
        break;
      case 'copy_ended':
        Object.assign(track(entry.copy), { status: entry.status, observations: entry.observations });
        break;
      case 'suite_ran':
        track(entry.copy).suite = entry;
        break;
      case 'lane_started':
      case 'lane_ended':
        track(entry.lane, 'lane').status = entry.type === 'lane_ended' ? entry.ending : 'running';
        break;
      default:
    }
  }
  for (const { id: name, ...span } of await readTrackSpans(store, id)) {
    // A helper copy, such as the one that finds the app's port, has phases but no start or end event.
    if (!tracks.has(name)) track(name).status = 'ran';
    track(name).span = span;
  }
  // A job whose process died leaves tracks that never ended.
  for (const each of tracks.values())
    if (isOver && (each.status === 'waiting' || each.status === 'running')) each.status = 'dropped';

  return {
    job,
    tracks: sortUnderLanes([...tracks.values()]),
    checks: [...checks.values()],
    replayable: await replayTrust(store, id),
    twin: await findTwinJob(store, id),
  };
}

/** Puts each copy that a lane ran below that lane, and copies in the order in which they were planned or run. */
function sortUnderLanes(tracks: Track[]): Track[] {
  const lanes = tracks.filter(({ kind }) => kind === 'lane');
  const laneIndex = ({ id }: Track) =>
    lanes.findIndex((lane) => id === lane.id || id.startsWith(`${lane.id}: `));
  const order = ({ kind, planned, span }: Track) => (kind === 'copy' ? (planned?.plan ?? span?.seq ?? 0) : 0);
  return tracks.toSorted((a, b) => laneIndex(a) - laneIndex(b) || order(a) - order(b));
}
