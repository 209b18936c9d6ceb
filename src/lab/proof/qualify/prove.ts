import type { Check } from '../../../contract/case.ts';
import type { Baseline } from '../../../contract/host.ts';
import { scenarioCount } from '../../../contract/record.ts';
import type { Profile, Qualification, Reason } from '../../../contract/verdict.ts';
import { stopOrFailure, treeId, type RunningJob } from '../../core/index.ts';
import {
  CopyFailure,
  declares,
  openBench,
  RunFailure,
  runPlan,
  specFiles,
  totalRounds,
  withBaseline,
  withExecutor,
  type Bench,
  type ExecutorSession,
  type ObservedCopy,
  type SandboxChoice,
} from '../../engine/index.ts';
import { recordIn, type Case, type Host } from '../../source/index.ts';
import { applyCasePatches, controlReasons, editedTests, missingChecks, type Trees } from './files.ts';
import { faultsSoFar, judgeCase, verdictFromReasons } from './judge.ts';
import { isFinal, planCopies, secretOrder } from './plan.ts';
import { cleanSuiteCopy, withFewerSuiteRuns } from './suite-runs.ts';

export interface ProveOptions extends Pick<Bench, 'cold' | 'openExecutor'> {
  profile: Profile;
  sandbox: SandboxChoice;
  /** Runs the whole suite on every copy, as `cold` does too. */
  fullSuite?: boolean;
  /** Rebuilds the case's own trees, as a benchmark must. */
  rebuild?: boolean;
  /** For replays alone. A trace slows each action of a check, so no run that admits or refuses a case records one. */
  trace?: boolean;
  jobs?: number;
  /** An export's baseline, in place of this workspace's. */
  baseline?: Baseline;
  /** Called with the trees once the files stage has passed, before any copy runs. */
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
  /** Undefined if the check files did not load. */
  checks?: Check[];
  /** This and `ran` are undefined if the verdict came before any copy ran. */
  proof?: Proof;
  ran?: ObservedCopy[];
}

export const qualificationFor = (
  job: RunningJob,
  profile: Profile,
  reasons: Reason[],
  observed: ObservedCopy[] = [],
): Qualification => ({
  ...verdictFromReasons(reasons),
  profile,
  copies: observed.map(({ spec, rounds }) => ({ id: spec.id, state: spec.state, rounds: rounds.length })),
  warnings: [...job.warnings],
  job: job.id,
});

/** Takes a case through the stages of qualification. It gathers observations, and `judgeCase` gives the verdict. */
export async function prove(job: RunningJob, host: Host, kase: Case, options: ProveOptions): Promise<Proved> {
  const { profile, cold, trace, jobs, openExecutor } = options;
  const { trees, reasons } = await applyCasePatches(host, kase, profile);
  const scenarios = scenarioCount(recordIn(kase.checks));
  const fullSuite = cold || options.fullSuite;
  const planned = planCopies(trees, profile, fullSuite);

  async function runStages(opened: Bench, session: ExecutorSession): Promise<Proved> {
    const checks = (await session.listChecks()).map((check) => ({
      ...check,
      detects: kase.file.detects.some((entry) => declares(entry, check)),
    }));
    reasons.push(...controlReasons(checks));
    if (!reasons.length) reasons.push(...missingChecks(kase.file.detects, checks));
    if (reasons.length) return { result: qualificationFor(job, profile, reasons), checks };
    await options.onTrees?.(trees, opened);

    const bench = await withBaseline(opened, options);
    const { baseline } = bench;
    reasons.push(...editedTests(host, kase, trees, baseline));
    if (reasons.length) return { result: qualificationFor(job, profile, reasons), checks };

    const claims = { file: kase.file, checks, baseline, scenarios };
    const stages =
      fullSuite || profile === 'quick' ? planned : await withFewerSuiteRuns(bench, planned, jobs);
    const plan = stages.flat();
    const ran = await runPlan(bench, stages, {
      session,
      checks,
      order: secretOrder(plan),
      isDecided: (soFar) => isFinal(faultsSoFar(soFar, claims), soFar, baseline, profile),
    });
    const cleanAgain = cleanSuiteCopy(plan, faultsSoFar(ran, claims));
    if (cleanAgain) ran.splice(1, 0, ...(await runPlan(bench, [[cleanAgain]], { session, checks })));
    job.assertUnbroken();
    return {
      result: qualificationFor(job, profile, judgeCase(ran, claims, plan), ran),
      checks,
      proof: { buggy: treeId(trees.buggy), checks, baseline },
      ran,
    };
  }

  try {
    if (!specFiles(kase.checks).length)
      throw new CopyFailure('test_not_run', 'The case has no checks. Write them in checks/*.spec.ts.');
    const buildCacheSalt = options.rebuild ? job.id : undefined;
    const bench = {
      ...(await openBench(job, host, options.sandbox)),
      cold,
      trace,
      buildCacheSalt,
      openExecutor,
    };
    const sessionOptions = { checkFiles: kase.checks, rounds: totalRounds(planned.flat()), jobs };
    return await withExecutor(bench, sessionOptions, (session) => runStages(bench, session));
  } catch (thrown) {
    const error = stopOrFailure(job, thrown, RunFailure);
    const found = reasons.length ? reasons : [{ code: error.code, message: error.message }];
    return { result: qualificationFor(job, profile, found) };
  }
}
