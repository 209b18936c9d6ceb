import type { CheckResult } from '../../../contract/observations.ts';
import { differsSteadily, type CaseRecord } from '../../../contract/record.ts';
import type { RunnerPool } from '../checks/pool.ts';
import { runRound } from '../checks/rounds.ts';
import type { ChecksRunner } from '../checks/runner.ts';
import { CopyFailure, type CopyBench } from '../copy/bench.ts';
import { withCopy, type Copy, type CopyOptions } from '../copy/copy.ts';
import { replayRecord } from '../record/replay.ts';
import { runLint } from '../suite/lint.ts';
import { runSuites } from '../suite/run.ts';
import type { CopyObservations, CopySteps } from './protocol.ts';

/** The one primitive that qualifying, grading and replaying are made of. It observes, and judges nothing. */
export async function runCopy(
  bench: CopyBench,
  options: CopyOptions,
  steps: CopySteps,
  runners: RunnerPool,
  record?: CaseRecord,
): Promise<CopyObservations> {
  const { job, backend } = bench;
  const seen: CopyObservations = {
    rounds: [],
    recordings: [],
    timings: { start: 0, suite: 0 },
    environment: backend.environment,
  };
  const endsRounds = ({ outcome }: CheckResult) =>
    outcome === 'timedOut' || (steps.untilFailure && outcome !== 'passed');

  async function runSteps(copy: Copy, runner?: ChecksRunner): Promise<void> {
    seen.timings = copy.timings;
    if (runner?.isWarm) job.emit({ type: 'reused', copy: copy.id, phase: 'runner', from: 'copy before' });
    const suite = async () =>
      void (seen.suite = await copy.withinLimits(() => runSuites(copy, steps.selection)));
    async function replay(): Promise<void> {
      if (record && !seen.record && seen.rounds.flat().every(({ outcome }) => outcome === 'passed'))
        seen.record = await copy.withinLimits(() => replayRecord(copy, record));
    }
    if (steps.recordFirst) await replay();
    if (differsSteadily(seen.record)) return;
    if (steps.lint) seen.lint = await runLint(copy);
    if (steps.suite && !steps.suiteLast) await suite();
    while (runner && seen.rounds.length < steps.rounds && !seen.rounds.at(-1)?.some(endsRounds)) {
      const round = seen.rounds.length + 1;
      const { results, recording } = await copy.withinLimits(() => runRound(copy, runner, round));
      seen.rounds.push(results);
      seen.recordings.push(recording);
      // A fix that passes one round is far likelier to differ from the record than to fail a later round.
      if (steps.untilFailure) await replay();
      if (differsSteadily(seen.record)) break;
    }
    if (steps.suite && steps.suiteLast) await suite();
    await replay();
  }
  const runBeside = (runner?: ChecksRunner) =>
    withCopy(bench, { ...options, beside: runner?.sandbox }, (copy) => runSteps(copy, runner));

  try {
    await (steps.rounds ? runners.use(runBeside, { fresh: steps.freshRunner }) : runBeside());
  } catch (error) {
    if (!(error instanceof CopyFailure) || job.signal.aborted) throw error;
    seen.failure = { code: error.code, message: error.message };
  }
  return seen;
}
