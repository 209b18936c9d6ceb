import type { Check } from '../../../contract/case.ts';
import type { Baseline } from '../../../contract/host.ts';
import type { Profile, Qualification, Reason } from '../../../contract/verdict.ts';
import { readJob, stopOrFailure, treeId, type MachineFailure, type RunningJob } from '../../core/index.ts';
import {
  CopyFailure,
  keptBaseline,
  keptTimings,
  NoTestsRan,
  openBench,
  runPlan,
  specFiles,
  takeBaseline,
  withRunners,
  type Bench,
  type ObservedCopy,
  type RunnerPool,
  type SandboxChoice,
} from '../../engine/index.ts';
import type { Case, Host } from '../../source/index.ts';
import { controlReasons, declares, editedTests, missingChecks, treesOf, type Trees } from './files.ts';
import { faultsSoFar, judgeCase, verdictOf } from './judge.ts';
import { isFinal, planCopies, secretOrder } from './plan.ts';

export interface ProveOptions {
  profile: Profile;
  sandbox: SandboxChoice;
  cold?: boolean;
  /** Builds the case's own trees anew, as a benchmark must. */
  rebuild?: boolean;
  jobs?: number;
  /** An export's baseline, in place of this workspace's. */
  baseline?: Baseline;
  /** Sees the trees once the files stage has passed, before any copy runs. */
  onTrees?: (trees: Trees, bench: Bench) => void | Promise<void>;
}

/** What a qualified verdict is bound to, besides the case and the host. */
export interface Proof {
  buggy: string;
  checks: Check[];
  baseline: Baseline;
}

export interface Proved {
  result: Qualification;
  /** There once they have loaded. */
  checks?: Check[];
  /** Both are there once copies have run. */
  proof?: Proof;
  ran?: ObservedCopy[];
}

/** The verdict of a job that the machine failed. For `runJudgingJob`. */
export const verdictForMachineFailure =
  (profile: Profile) =>
  ({ code, message }: MachineFailure, job: RunningJob): Qualification => ({
    ...verdictOf([{ code, message }]),
    profile,
    copies: [],
    warnings: [...job.warnings],
    job: job.id,
  });

/** Takes a case through the stages of qualification. */
export async function prove(job: RunningJob, host: Host, kase: Case, options: ProveOptions): Promise<Proved> {
  const { profile, cold, jobs } = options;
  const resultOf = (reasons: Reason[], ran: ObservedCopy[] = []): Qualification => ({
    ...verdictOf(reasons),
    profile,
    copies: ran.map(({ spec, rounds }) => ({ id: spec.id, state: spec.state, rounds: rounds.length })),
    warnings: [...job.warnings],
    job: job.id,
  });

  const { trees, reasons } = await treesOf(host, kase, profile);

  async function runStages(bench: Bench, runners: RunnerPool): Promise<Proved> {
    const listed = await runners.use((runner) => runner.list(job.signal));
    const checks = listed.map((check) => ({
      ...check,
      detects: kase.file.detects.some((entry) => declares(entry, check)),
    }));
    reasons.push(...controlReasons(checks));
    if (!reasons.length) reasons.push(...missingChecks(kase.file.detects, checks));
    if (reasons.length) return { result: resultOf(reasons), checks };
    await options.onTrees?.(trees, bench);

    const baseline =
      options.baseline ??
      (await keptBaseline(bench)) ??
      (await takeBaseline({ ...bench, cold: false }, jobs));
    reasons.push(...editedTests(host, kase, trees, baseline));
    if (reasons.length) return { result: resultOf(reasons), checks };

    const claims = { file: kase.file, checks, baseline };
    const decided = (soFar: ObservedCopy[]) => isFinal(faultsSoFar(soFar, claims), soFar, baseline, profile);
    const ran = await runPlan({ ...bench, baseline, timings: await keptTimings(bench) }, stages, {
      checks,
      runners,
      jobs,
      decided,
      order: secretOrder(stages.flat()),
    });
    job.assertUnbroken();
    return {
      result: resultOf(judgeCase(ran, claims, stages.flat()), ran),
      checks,
      proof: { buggy: treeId(trees.buggy), checks, baseline },
      ran,
    };
  }

  const stages = planCopies(trees, profile, cold);
  try {
    if (!specFiles(kase.checks).length)
      throw new CopyFailure('test_not_run', 'The case has no checks. Write them in checks/*.spec.ts.');
    const bench = {
      ...(await openBench(job, host, options.sandbox)),
      cold,
      buildCacheSalt: options.rebuild ? job.id : undefined,
      // A trace slows each action of a check, so no run that admits or refuses a case records one.
      trace: (await readJob(job.store, job.id)).kind === 'replay',
    };
    const rounds = stages.flat().reduce((sum, copy) => sum + copy.rounds, 0);
    return await withRunners(bench, kase.checks, rounds, (runners) => runStages(bench, runners));
  } catch (thrown) {
    const error = stopOrFailure(job, thrown, CopyFailure, NoTestsRan);
    return { result: resultOf(reasons.length ? reasons : [{ code: error.code, message: error.message }]) };
  }
}
