// What a lane did in the earlier jobs of a race that is being resumed.
import { Try, type Ending } from '../../../contract/race.ts';
import { LaneEnded, msUsedBefore, stepsUsedBefore } from '../../agents/index.ts';
import { readResumedEntries, type RunningJob } from '../../core/index.ts';

/** A lane that ended in one of these ways stays ended. After any other ending it goes on. */
const FINAL_ENDINGS: Ending[] = [
  'out_of_tries',
  'gave_up',
  'step_cap',
  'time_cap',
  'no_probes',
  'unconfirmed',
];

export interface LaneHistory {
  /** Only refused tries. An admitted try that was never delivered is run again, so its evidence is new. */
  tries: Try[];
  end?: LaneEnded;
  steps: number;
  ms: number;
}

export async function readLaneHistory(job: RunningJob, lane: string): Promise<LaneHistory> {
  const entries = (await readResumedEntries(job, 'try_ended', 'lane_ended')).filter(
    (entry) => entry.lane === lane,
  );
  // Each job journals the tries of the jobs before it again.
  const tries = new Map<number, Try>();
  let end: LaneEnded | undefined;
  for (const entry of entries) {
    if (entry.type === 'try_ended') {
      if (!entry.accepted) tries.set(entry.number, Try.parse(entry));
    } else {
      const ending = FINAL_ENDINGS.find((each) => each === entry.ending);
      if (ending) end = new LaneEnded(ending, entry.message);
    }
  }
  return {
    tries: [...tries.values()],
    end,
    steps: await stepsUsedBefore(job, lane),
    ms: await msUsedBefore(job, lane),
  };
}
