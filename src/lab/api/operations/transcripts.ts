import { readTranscript, type Trajectory } from '../../agents/index.ts';
import { jobOfLane } from '../../assessment/index.ts';
import { saveFile, type Store } from '../../core/index.ts';

/** A lane's messages and tool calls as ATIF. `job` may be an evaluation's id. With `out`, also writes that file. */
export async function exportTranscript(
  store: Store,
  job: string,
  { lane, out, replace }: { lane?: string; out?: string; replace?: boolean },
): Promise<Trajectory> {
  const trajectory = await readTranscript(store, await jobOfLane(store, job, lane), lane);
  if (out) await saveFile(out, `${JSON.stringify(trajectory, null, 2)}\n`, replace);
  return trajectory;
}
