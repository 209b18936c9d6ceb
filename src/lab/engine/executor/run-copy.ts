import type { PlannedCopy } from '../../../contract/events.ts';
import type { CheckResult, Observations } from '../../../contract/observations.ts';
import type { RunnerPool } from '../checks/pool.ts';
import { runRound } from '../checks/rounds.ts';
import type { ChecksRunner } from '../checks/runner.ts';
import { CopyFailure, type Bench } from '../copy/bench.ts';
import { withCopy, type Copy } from '../copy/copy.ts';
import type { BuildInput } from '../copy/layers.ts';
import { runSuites } from '../suite/run.ts';

/** One copy to run, as plain data. */
export interface CopySpec extends PlannedCopy, BuildInput {
  /** Stops after the first round in which a check does not pass. Any copy stops after a timeout. */
  untilFailure?: boolean;
  /** Its checks run where none has run before. On two such copies, a check that only counts rounds ends alike. */
  freshRunner?: boolean;
  /** Runs the suite after the rounds, so that the wait before them does not tell a check that there is one. */
  suiteLast?: boolean;
}

/** The one primitive that qualifying, grading and replaying are made of. It observes, and judges nothing. */
export async function runCopy(bench: Bench, spec: CopySpec, runners: RunnerPool): Promise<Observations> {
  const { job } = bench;
  const seen: Observations = { rounds: [] };
  const isLast = ({ outcome }: CheckResult) =>
    outcome === 'timedOut' || (spec.untilFailure && outcome !== 'passed');

  async function observe(copy: Copy, runner: ChecksRunner): Promise<void> {
    if (runner.isWarm) job.emit({ type: 'reused', copy: spec.id, phase: 'runner', from: 'copy before' });
    const suite = async () => void (seen.suite = await copy.withinLimits(() => runSuites(copy)));
    if (spec.suite && !spec.suiteLast) await suite();
    while (seen.rounds.length < spec.rounds && !seen.rounds.at(-1)?.some(isLast)) {
      seen.rounds.push(await copy.withinLimits(() => runRound(copy, runner, seen.rounds.length + 1)));
    }
    if (spec.suite && spec.suiteLast) await suite();
  }

  job.emit({ type: 'copy_started', copy: spec.id });
  try {
    await runners.use(
      (runner) => withCopy(bench, { ...spec, beside: runner.sandbox }, (copy) => observe(copy, runner)),
      { fresh: spec.freshRunner },
    );
  } catch (error) {
    if (!(error instanceof CopyFailure) || job.signal.aborted) throw error;
    seen.failure = { code: error.code, message: error.message };
  }
  const observations = await job.store.blobs.put(JSON.stringify(seen));
  job.emit({ type: 'copy_ended', copy: spec.id, status: seen.failure ? 'failed' : 'ran', observations });
  return seen;
}
