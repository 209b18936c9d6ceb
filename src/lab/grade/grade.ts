import { resolve } from 'node:path';
import type { State } from '../../contract/case.ts';
import type { Grade } from '../../contract/verdict.ts';
import { MachineError } from '../base/errors.ts';
import { keptPace, timed } from '../baseline/kept.ts';
import { openBench, requireBrowser, type Bench, type RunOptions } from '../copy/bench.ts';
import { runJob, Stopped, type Lab } from '../job/job.ts';
import { resultsOf } from '../plan/faults.ts';
import type { CopySpec } from '../plan/run-copy.ts';
import { runPlan } from '../plan/run-plan.ts';
import { detection } from '../qualify/judge.ts';
import { FULL_ROUNDS } from '../qualify/plan.ts';
import { chooseSandbox } from '../sandbox/backends.ts';
import { openExport, type OpenExport } from '../share/open.ts';
import type { Tree } from '../tree/tree.ts';
import { machineFault, outcomeOf, shortfalls, type Reasons } from './judge.ts';
import { readSubmission } from './submission.ts';

/** Grades a fix against an export. It needs nothing from the workspace. */
export async function grade(
  lab: Lab,
  folder: string,
  fix: Buffer | string,
  options: RunOptions & { key?: string } = {},
): Promise<Grade> {
  const opened = await openExport(lab, folder, options.key);
  const submission = await readSubmission(fix, opened.contents.buggy, opened.host);
  const sandbox = chooseSandbox(options.sandbox, opened);

  return runJob(lab, { kind: 'grade', subject: resolve(folder) }, options, async (job) => {
    const gradeOf = (reasons: Reasons): Grade => ({
      ...outcomeOf(reasons),
      reasons,
      ignored: submission.ignored,
      job: job.id,
    });
    if ('reason' in submission) return gradeOf([submission.reason]);
    try {
      const bench = { ...(await openBench(job, opened.host, sandbox)), baseline: opened.contents.baseline };
      requireBrowser(bench, bench.baseline);
      const reasons = await tryFix(bench, opened, submission.tree, options.jobs);
      job.assertUnbroken();
      return gradeOf(reasons);
    } catch (thrown) {
      const error: unknown = job.signal.aborted ? job.signal.reason : thrown;
      if (!(error instanceof Stopped || error instanceof MachineError)) throw error;
      return gradeOf([
        { code: error instanceof Stopped ? error.code : 'machine_fault', message: error.message },
      ]);
    }
  });
}

/**
 * Two controls keep the machine's faults off the fix. Before a fix is resolved, the bug must show here without
 * it; before it is unresolved, clean code must pass here. The clean run also gives the timeouts their scale.
 */
async function tryFix(
  bench: Bench,
  { contents, kase }: OpenExport,
  patched: Tree,
  jobs?: number,
): Promise<Reasons> {
  const { baseline, checks } = contents;
  const copy = (state: State, tree: Tree, rounds: number, suite: boolean): CopySpec => ({
    id: state,
    state,
    tree,
    rounds,
    suite,
    checks: { files: kase.checks, count: checks.length },
    untilFailure: true,
  });

  let pace = await keptPace(bench);
  const cleanRanFirst = !pace;
  async function tryClean(): Promise<Reasons> {
    const clock = timed(bench);
    const ran = await runPlan(clock.bench, [[copy('clean', contents.clean, 1, true)]], { checks, jobs });
    const faults = ran.flatMap((clean) => shortfalls(clean, baseline, checks));
    if (faults.length) return machineFault('The clean code does not pass', faults);
    pace = await clock.keep();
    return [];
  }
  const unfit = cleanRanFirst ? await tryClean() : [];
  if (unfit.length) return unfit;

  const plan = [[copy('patched', patched, FULL_ROUNDS, true), copy('buggy', contents.buggy, 1, false)]];
  const [fix, buggy] = await runPlan({ ...bench, pace }, plan, { checks, jobs });
  if (!fix || !buggy) throw new Error('A copy of the plan is missing.');

  const reasons = shortfalls(fix, baseline, checks);
  if (reasons.length) {
    const broken = cleanRanFirst ? [] : await tryClean();
    return broken.length ? broken : reasons;
  }
  const unseen = checks.filter(
    (check) => check.detects && !resultsOf([buggy], check).some(({ outcome }) => outcome === 'failed'),
  );
  const odd = checks
    .filter((check) => check.detects)
    .flatMap((check) => detection(check, [buggy], [fix], kase));
  return unseen.length || odd.length
    ? machineFault('The bug does not show as declared', buggy.failure ? [buggy.failure] : odd)
    : [];
}
