import { existsSync } from 'node:fs';
import type { Entry } from '../../../contract/events.ts';
import { testId } from '../../../contract/host.ts';
import { SuiteRun } from '../../../contract/observations.ts';
import type { Grade } from '../../../contract/verdict.ts';
import { messageOf, type Tree } from '../../core/index.ts';
import { requireBrowser, withRunners } from '../../engine/index.ts';
import {
  gradeOutcome,
  guardingSuite,
  namingLeftOut,
  readAttemptIn,
  readSubmission,
  tryFix,
  type GradingTask,
  type Reasons,
} from '../grade/index.ts';
import { FULL_ROUNDS } from '../qualify/index.ts';
import { onBench } from './bench.ts';
import { endLeftovers } from './leftovers.ts';
import { AGENT_USER, WORK } from './places.ts';
import { clear } from './user-sandbox.ts';
import { clearUser, endServers, restrictToRoot, ROLES } from './users.ts';

export interface Verified {
  grade: Omit<Grade, 'job'>;
  /** The ids of the checks and the suite's tests that ran on the fix and never did otherwise than pass. */
  passed: Set<string>;
}

/**
 * Grades a patch file or a folder as `bugwalk grade` does. While the app runs, it is shut out of `hidden`.
 * When this answers, no process of the app's or the agent's is left to change what the caller then writes.
 */
export async function gradeInContainer(
  task: GradingTask,
  fix: { patch: string } | { folder: string },
  hidden: string[],
): Promise<Verified> {
  await clearUser(AGENT_USER.uid);
  for (const work of Object.values(WORK).filter(existsSync)) await endLeftovers(work);
  if (task.host.file.services) await endServers();
  const unseal = await restrictToRoot(hidden);
  let ignored: string[] = [];
  let tried: Tried;
  try {
    const [{ buggy }, host] = [task.contents, guardingSuite(task)];
    const submission =
      'folder' in fix
        ? await readAttemptIn(fix.folder, buggy, host)
        : await readSubmission(fix.patch, buggy, host, { isAttempt: true });
    ({ ignored } = submission);
    if ('reason' in submission) tried = untried(submission.reason);
    else {
      tried = await tryTree(task, submission.tree);
      tried.reasons = namingLeftOut(tried.reasons, submission, buggy, host);
    }
  } catch (error) {
    tried = untried({ code: 'machine_fault', message: messageOf(error) });
  }
  for (const role of ROLES) await clear(role);
  await unseal();
  return { grade: { ...gradeOutcome(tried.reasons), reasons: tried.reasons, ignored }, passed: tried.passed };
}

type Tried = Pick<Verified, 'passed'> & { reasons: Reasons };

const untried = (reason: Reasons[number]): Tried => ({ reasons: [reason], passed: new Set() });

function tryTree(task: GradingTask, tree: Tree): Promise<Tried> {
  const { baseline, checks } = task.contents;
  const ofFix: Entry[] = [];
  const onEntry = (entry: Entry) => void ('copy' in entry && entry.copy === 'patched' && ofFix.push(entry));

  return onBench(task.host, { onEntry }, async (opened) => {
    const bench = { ...opened, baseline };
    requireBrowser(bench, baseline);
    const reasons = await withRunners(bench, task.kase.checks, FULL_ROUNDS + 2, (runners) =>
      tryFix(bench, task, tree, { checks, runners }),
    );
    bench.job.assertUnbroken();

    const ran = ofFix.filter((entry) => entry.type === 'check_ran');
    const passed = new Set(ran.map(({ check }) => check));
    for (const { check, outcome } of ran) if (outcome !== 'passed') passed.delete(check);
    for (const { tests } of ofFix.filter((entry) => entry.type === 'suite_ran')) {
      const run = SuiteRun.parse(JSON.parse((await bench.job.store.blobs.get(tests)).toString()));
      for (const test of run.tests) if (test.outcome === 'passed') passed.add(testId(test));
      for (const id of run.gone ?? []) passed.add(id);
    }
    return { reasons, passed };
  });
}
