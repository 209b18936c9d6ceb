import { resolve } from 'node:path';
import type { Grade } from '../../../contract/verdict.ts';
import {
  keyOf,
  MachineError,
  runJudgingJob,
  stopOrFailure,
  Stopped,
  type Lab,
  type MachineFailure,
  type RunningJob,
} from '../../core/index.ts';
import { chooseSandbox, keepTimings, prepareBench, type RunOptions } from '../../engine/index.ts';
import { openExport, type OpenExport } from '../bundle/index.ts';
import { gradeOutcome, judgeFix, type Reasons } from './judge.ts';
import { namingLeftOut } from './left-out.ts';
import type { SharedControls } from './shared-controls.ts';
import { readSubmission } from './submission.ts';
import { gradingClaims, hostWithSuiteAsTests, tryFix, type TryFixOptions } from './try-fix.ts';

export interface GradeOptions extends RunOptions, Pick<TryFixOptions, 'recordFirst'> {
  key?: string;
  isAttempt?: boolean;
}

/** The export that a fix is graded against, and the controls of earlier grades. */
interface GradingSetUp {
  folder: string;
  opened: OpenExport;
  controls?: SharedControls;
}

/** Grades a fix against an export. It needs nothing from the workspace. */
export async function grade(
  lab: Lab,
  folder: string,
  fix: Buffer | string,
  options: GradeOptions = {},
): Promise<Grade> {
  return gradeOpened(lab, { folder, opened: await openExport(lab, folder, options.key) }, fix, options);
}

export async function gradeOpened(
  lab: Lab,
  { folder, opened, controls }: GradingSetUp,
  fix: Buffer | string,
  options: GradeOptions,
): Promise<Grade> {
  const { buggy } = opened.contents;
  const guarded = hostWithSuiteAsTests(opened);
  const submission = await readSubmission(fix, buggy, guarded, options);

  const gradeIn = (job: RunningJob, reasons: Reasons): Grade => ({
    ...gradeOutcome(reasons),
    reasons,
    ignored: submission.ignored,
    job: job.id,
  });
  const gradeForMachineFailure = ({ code, message }: MachineFailure, job: RunningJob) =>
    gradeIn(job, [{ code, message }]);

  return runJudgingJob(
    lab,
    { kind: 'grade', subject: resolve(folder) },
    options,
    gradeForMachineFailure,
    async (job) => {
      const gradeWith = (reasons: Reasons) => gradeIn(job, reasons);
      if ('reason' in submission) return gradeWith([submission.reason]);
      try {
        const sandbox = await chooseSandbox(options.sandbox, { trusted: opened.trusted, isFix: true });
        const bench = await prepareBench(job, opened.host, sandbox, { baseline: opened.contents.baseline });
        const observations = await tryFix(bench, opened, submission.tree, {
          jobs: options.jobs,
          recordFirst: options.recordFirst,
          onTimings: (timings) => keepTimings(bench, timings),
          controls: controls?.of(
            keyOf(opened.kase.id, opened.host.id, opened.contents.baseline, bench.backend.fingerprint),
            job,
          ),
        });
        const reasons = judgeFix(observations, gradingClaims(opened));
        job.assertUnbroken();
        return gradeWith(namingLeftOut(reasons, submission, buggy, guarded));
      } catch (thrown) {
        const error = stopOrFailure(job, thrown, MachineError);
        return gradeWith([
          { code: error instanceof Stopped ? error.code : 'machine_fault', message: error.message },
        ]);
      }
    },
  );
}
