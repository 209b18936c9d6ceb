import type { PlannedCopy } from '../../contract/events.ts';
import type { Observations } from '../../contract/observations.ts';
import { runRounds } from '../checks/rounds.ts';
import { CopyFailure, type Bench } from '../copy/bench.ts';
import { withCopy } from '../copy/copy.ts';
import { runSuites } from '../suite/run.ts';
import type { Tree } from '../tree/tree.ts';

/** One copy to run, as plain data. */
export interface CopySpec extends PlannedCopy {
  tree: Tree;
  checks: { files: Tree; count: number };
  untilFailure?: boolean;
}

/** The one primitive that qualifying, grading and replaying are made of. It observes, and judges nothing. */
export async function runCopy(bench: Bench, spec: CopySpec): Promise<Observations> {
  const { job } = bench;
  const seen: Observations = { rounds: [] };
  job.emit({ type: 'copy_started', copy: spec.id });
  try {
    await withCopy(bench, spec.id, spec.tree, async (copy) => {
      if (spec.suite) seen.suite = await runSuites(copy);
      const { checks, rounds, untilFailure } = spec;
      await runRounds(
        copy,
        { files: checks.files, checks: checks.count, count: rounds, untilFailure },
        seen.rounds,
      );
    });
  } catch (error) {
    if (!(error instanceof CopyFailure) || job.signal.aborted) throw error;
    seen.failure = { code: error.code, message: error.message };
  }
  const observations = await job.store.blobs.put(JSON.stringify(seen));
  job.emit({ type: 'copy_ended', copy: spec.id, status: seen.failure ? 'failed' : 'ran', observations });
  return seen;
}
