// Reads back the observations that `runPlan` stored.
import type { CheckResult, Observations } from '../../../contract/observations.ts';
import { readEntriesOfType, type Store } from '../../core/index.ts';

/** Returns the checks' results from the latest run of this copy in the job, or none if it stored no observations. */
export async function readStoredCheckResults(
  store: Store,
  job: string,
  copy: string,
): Promise<CheckResult[]> {
  const endings = await readEntriesOfType(store, [job], 'copy_ended');
  const hash = endings.findLast((ending) => ending.copy === copy && ending.observations)?.observations;
  if (!hash) return [];
  const { rounds } = JSON.parse(String(await store.blobs.get(hash))) as Observations;
  return rounds.flat();
}
