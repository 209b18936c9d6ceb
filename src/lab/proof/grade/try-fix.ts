// An exported task's verifier runs this too, so nothing that it imports may need a native package or an engine.
import { changedPaths, isLostFromWithin, MachineError, MachineFailure, type Tree } from '../../core/index.ts';
import {
  keptTimings,
  runPlan,
  timed,
  unnamedTests,
  type Bench,
  type CopySpec,
  type PlanOptions,
} from '../../engine/index.ts';
import { withTests, type Host } from '../../source/index.ts';
import type { OpenExport } from '../bundle/index.ts';
import { FULL_ROUNDS } from '../qualify/index.ts';
import { machineFault, shortfalls, unproved, type Reasons } from './judge.ts';

/** What a fix is graded against. */
export type GradingTask = Pick<OpenExport, 'host' | 'kase' | 'contents'>;

/** Whatever its name, a file of the suite's is a test, unless an older export has its bug there. */
export function guardingSuite({ host, contents: { baseline, clean, buggy } }: GradingTask): Host {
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

/**
 * Two controls keep the machine's faults off the fix. Before a fix is resolved, the bug must show here without
 * it; before it is unresolved, clean code must pass here. The clean run also gives the timeouts their scale.
 */
export async function tryFix(
  bench: Bench,
  { contents, kase }: GradingTask,
  tree: Tree,
  options: PlanOptions,
): Promise<Reasons> {
  const { baseline, checks } = contents;
  const clean: CopySpec = {
    id: 'clean',
    state: 'clean',
    tree: contents.clean,
    saveCacheAs: 'clean',
    rounds: 1,
    suite: true,
  };
  const buggy: CopySpec = {
    id: 'buggy',
    state: 'buggy',
    tree: contents.buggy,
    saveCacheAs: 'buggy',
    rounds: 1,
    suite: false,
    freshRunner: true,
  };
  // It is built from no cache: one that kept some stale code could hide the harmful half of a fix.
  const patched: CopySpec = {
    id: 'patched',
    state: 'patched',
    tree,
    rounds: FULL_ROUNDS,
    suite: true,
    untilFailure: true,
    freshRunner: true,
  };

  let pace = await keptTimings(bench);
  const cleanRanFirst = !pace;
  async function tryClean(): Promise<Reasons> {
    const clock = timed(bench);
    const faults = (await runPlan(clock.bench, [[clean]], options)).flatMap((copy) =>
      shortfalls(copy, baseline, checks),
    );
    if (faults.length) return machineFault('The clean code does not pass', faults);
    pace = await clock.keep();
    return [];
  }
  const unfit = cleanRanFirst ? await tryClean() : [];
  if (unfit.length) return unfit;

  /** Answers with the fault, if it is one that a copy's own code can cause. */
  const attempt = (copies: CopySpec[]) =>
    runPlan({ ...bench, timings: pace }, [copies], options).catch(async (error: unknown) => {
      if (
        error instanceof MachineError &&
        (!(error instanceof MachineFailure) || (await isLostFromWithin(error)))
      )
        return error;
      throw error;
    });
  let ran = await attempt([patched, buggy]);
  if (ran instanceof Error) {
    // It is the fix's doing if it happens again with the fix alone, on a machine where the other copies run.
    const broken = await tryClean();
    if (broken.length) return broken;
    const controls = await runPlan({ ...bench, timings: pace }, [[buggy]], options);
    const alone = await attempt([patched]);
    if (alone instanceof Error)
      return [
        {
          code: 'over_limit',
          message: `With this fix the app wrecked its own sandbox, twice. ${alone.message}`,
        },
      ];
    ran = [...controls, ...alone];
  }
  const [control, fix] = ran;
  if (fix?.spec !== patched || control?.spec !== buggy) throw new Error('A copy of the plan is missing.');

  const reasons = shortfalls(fix, baseline, checks);
  if (reasons.length) {
    const broken = cleanRanFirst ? [] : await tryClean();
    return broken.length ? broken : reasons;
  }
  return unproved(fix, control, contents, kase);
}
