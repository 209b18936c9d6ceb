import { existsSync } from 'node:fs';
import { testId } from '../../../contract/host.ts';
import type { Grade } from '../../../contract/verdict.ts';
import { messageOf, type Tree } from '../../core/index.ts';
import type { ObservedCopy } from '../../engine/index.ts';
import {
  gradeOutcome,
  gradingClaims,
  hostWithSuiteAsTests,
  judgeFix,
  namingLeftOut,
  readAttemptIn,
  readSubmission,
  tryFix,
  type GradingTask,
  type Reasons,
} from '../grade/index.ts';
import { withVerifierBench } from './bench.ts';
import { endLeftovers } from './leftovers.ts';
import { AGENT_USER, WORK } from './places.ts';
import { clearRole } from './user-sandbox.ts';
import { clearUser, endServers, restrictToRoot, ROLES } from './users.ts';

export interface Verified {
  grade: Omit<Grade, 'job'>;
  /** The ids of the checks and the suite's tests that passed on the fix each time they ran. */
  passed: Set<string>;
}

/**
 * Grades a patch file or a folder as `bugwalk grade` does. While the app runs, it is shut out of `hidden`.
 * When this returns, no process of the app's or the agent's is left to change what the caller then writes.
 */
export async function gradeInContainer(
  task: GradingTask,
  fix: { patch: string } | { folder: string },
  hidden: string[],
): Promise<Verified> {
  await clearUser(AGENT_USER.uid);
  for (const work of Object.values(WORK).filter(existsSync)) await endLeftovers(work);
  if (task.host.file.services) await endServers();
  const restoreAccess = await restrictToRoot(hidden);
  let ignored: string[] = [];
  let result: FixResult;
  try {
    const [{ buggy }, host] = [task.contents, hostWithSuiteAsTests(task)];
    const submission =
      'folder' in fix
        ? await readAttemptIn(fix.folder, buggy, host)
        : await readSubmission(fix.patch, buggy, host, { isAttempt: true });
    ({ ignored } = submission);
    if ('reason' in submission) result = notRun(submission.reason);
    else {
      result = await gradeTree(task, submission.tree);
      result.reasons = namingLeftOut(result.reasons, submission, buggy, host);
    }
  } catch (error) {
    result = notRun({ code: 'machine_fault', message: messageOf(error) });
  }
  for (const role of ROLES) await clearRole(role);
  await restoreAccess();
  return {
    grade: { ...gradeOutcome(result.reasons), reasons: result.reasons, ignored },
    passed: result.passed,
  };
}

type FixResult = Pick<Verified, 'passed'> & { reasons: Reasons };

const notRun = (reason: Reasons[number]): FixResult => ({ reasons: [reason], passed: new Set() });

async function gradeTree(task: GradingTask, tree: Tree): Promise<FixResult> {
  const observations = await withVerifierBench(task.host, async (bench, assertUnbroken) => {
    const seen = await tryFix(bench, task, tree);
    assertUnbroken();
    return seen;
  });
  const { patched } = observations;
  return {
    reasons: judgeFix(observations, gradingClaims(task)),
    passed: new Set(patched && passedIds(patched)),
  };
}

function passedIds({ rounds, suite }: ObservedCopy): string[] {
  const results = rounds.flat();
  const notPassed = new Set(results.filter(({ outcome }) => outcome !== 'passed').map(({ id }) => id));
  return [
    ...results.map(({ id }) => id).filter((id) => !notPassed.has(id)),
    ...(suite?.tests ?? []).filter(({ outcome }) => outcome === 'passed').map(testId),
    ...(suite?.gone ?? []),
  ];
}
