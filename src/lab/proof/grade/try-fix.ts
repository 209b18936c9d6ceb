// An exported task's verifier runs this too, so nothing that it imports may need a native package or an engine.
import type { HostTimings } from '../../../contract/host.ts';
import { scenarioCount } from '../../../contract/record.ts';
import { changedPaths, type Tree } from '../../core/index.ts';
import {
  canAppCause,
  faultFromError,
  requireBrowser,
  runPlan,
  totalRounds,
  unnamedTests,
  withExecutor,
  type Claims,
  type CopyBench,
  type CopySpec,
  type ExecutorFault,
  type ExecutorSession,
} from '../../engine/index.ts';
import { recordIn, withTests, type Host } from '../../source/index.ts';
import type { OpenExport } from '../bundle/index.ts';
import { bugControlFaults, GRADE_PLAN, shortfalls, type GradeObservations } from './judge.ts';
import { hasOnlyWrongAnswers, type ExportControls } from './shared-controls.ts';

/** What a fix is graded against. */
export type GradingTask = Pick<OpenExport, 'host' | 'kase' | 'contents'>;

/** Returns the host with every file of the suite's counted as a test, whatever its name, unless an older export has its bug there. */
export function hostWithSuiteAsTests({ host, contents: { baseline, clean, buggy } }: GradingTask): Host {
  const files = unnamedTests(host, clean, baseline);
  const ofBug = changedPaths(clean, buggy);
  return {
    ...host,
    scope: withTests(
      host.scope,
      files.filter((path) => buggy.has(path) && !ofBug.includes(path)),
    ),
  };
}

export const gradingClaims = ({ kase, contents: { checks, baseline } }: GradingTask): Claims => ({
  file: kase.file,
  checks,
  baseline,
  scenarios: scenarioCount(recordIn(kase.checks)),
});

export interface TryFixOptions {
  jobs?: number;
  /** A fix that the record refuses then runs neither the suite nor the checks. The outcome is the same. */
  recordFirst?: boolean;
  /** Called with the clean code's timings whenever it has passed. */
  onTimings?: (timings: HostTimings) => Promise<void>;
  /** The controls of other grades of the same export. This grade's are added. */
  controls?: ExportControls;
}

/**
 * Runs the copies that `judgeFix` needs, and gives no verdict. Clean code runs first if the bench has no timings to
 * scale the time limits from, and before the fix is blamed for something that a busy machine can cause.
 */
export function tryFix(
  bench: CopyBench,
  task: GradingTask,
  tree: Tree,
  { jobs, recordFirst, onTimings, controls }: TryFixOptions = {},
): Promise<GradeObservations> {
  const claims = gradingClaims(task);
  const { baseline, checks } = claims;
  requireBrowser(bench, baseline);
  const clean: CopySpec = {
    ...GRADE_PLAN.clean,
    tree: task.contents.clean,
    record: true,
    saveCacheAs: 'clean',
  };
  const buggy: CopySpec = {
    ...GRADE_PLAN.buggy,
    tree: task.contents.buggy,
    saveCacheAs: 'buggy',
    freshRunner: true,
  };
  // It is built from no cache: one that kept some stale code could hide the harmful half of a fix.
  const patched: CopySpec = {
    ...GRADE_PLAN.patched,
    tree,
    record: true,
    recordFirst,
    untilFailure: true,
    freshRunner: true,
  };

  async function gather(session: ExecutorSession): Promise<GradeObservations> {
    const seen: GradeObservations = {};
    let { timings } = bench;

    async function run(copies: CopySpec[], scaledFrom: HostTimings | undefined): Promise<void> {
      const observed = await runPlan({ ...bench, baseline, timings: scaledFrom }, [copies], {
        session,
        checks,
      });
      for (const name of ['clean', 'buggy', 'patched'] as const)
        seen[name] = observed.find(({ spec }) => spec.id === GRADE_PLAN[name].id) ?? seen[name];
    }

    async function doesCleanPass(): Promise<boolean> {
      await run([clean], undefined);
      if (!seen.clean || shortfalls(seen.clean, claims).length) {
        controls?.forget();
        return false;
      }
      controls?.keep('clean', seen.clean);
      ({ timings } = seen.clean);
      await onTimings?.(timings);
      return true;
    }

    /** Returns the fault that ended the copies, if their own code can have caused it. Any other is thrown. */
    const runForFault = (copies: CopySpec[]): Promise<ExecutorFault | undefined> =>
      run(copies, timings).then(
        () => undefined,
        async (error: unknown) => {
          const fault = await faultFromError(error);
          if (fault && canAppCause(fault)) return fault;
          throw error;
        },
      );

    if (!timings && !(await doesCleanPass())) return seen;
    seen.buggy = controls?.take('buggy');
    const sharesBuggy = !!seen.buggy;
    if (await runForFault(sharesBuggy ? [patched] : [patched, buggy])) {
      // The fix caused the fault if it happens again with the fix alone, on a machine where the other copies run.
      if (!(await doesCleanPass())) return seen;
      await run([buggy], timings);
      seen.repeatedFault = await runForFault([patched]);
    }
    if (seen.patched && shortfalls(seen.patched, claims).length) {
      const canShare = !seen.repeatedFault && hasOnlyWrongAnswers(seen.patched, claims);
      seen.clean = canShare ? (seen.clean ?? controls?.take('clean')) : undefined;
      if (!seen.clean) await doesCleanPass();
    }
    const sound = seen.clean ?? seen.patched;
    if (!sharesBuggy && seen.buggy && sound && !bugControlFaults(seen.buggy, sound, claims).length)
      controls?.keep('buggy', seen.buggy);
    return seen;
  }

  const rounds = totalRounds([clean, buggy, patched]);
  return withExecutor(bench, { checkFiles: task.kase.checks, rounds, jobs }, gather);
}
