// One solver's work on one case, from an empty container to a patch.
import type { Attempt, AttemptLimits } from '../../../contract/evaluation.ts';
import { toMicros } from '../../../contract/money.ts';
import {
  benchWith,
  ContainerBroken,
  describeCallFailure,
  nameEnding,
  SELF_INFLICTED_ENDINGS,
  SolverSession,
  WorkTooLarge,
  WorkUnreadable,
  type CapMessages,
} from '../../agents/index.ts';
import {
  failureCause,
  isLostFromWithin,
  makePatch,
  messageOf,
  someOf,
  withLeftOut,
  type RunningJob,
} from '../../core/index.ts';
import { prepareBench, type DockerEngine } from '../../engine/index.ts';
import { reportOf, runningGuide, type OpenExport } from '../../proof/index.ts';
import { HOST_FILE, hostOf } from '../../source/index.ts';
import type { Solver } from './solvers.ts';

export interface SolveContext {
  job: RunningJob;
  engine: DockerEngine;
  limits: AttemptLimits;
  /** In micro-dollars. */
  jobCap: number;
}

/** `isDry` says that the money for this solver has run out, in the whole evaluation. */
export type Solved = Pick<Attempt, 'ending' | 'message' | 'isSolved' | 'patch' | 'ms'> & { isDry?: boolean };

export const OUT_OF_MONEY = 'The budget has no room for another call. Raise it to go on.';

const CAP_MESSAGES: CapMessages = {
  job: () => OUT_OF_MONEY,
  lane: ({ shortfall }) => `The attempt's budget ${shortfall}`,
};

/** The bench has the buggy tree alone: what the agent bundle holds. */
async function createSolverSession(
  { job, engine, limits, jobCap }: SolveContext,
  task: OpenExport,
  solver: Solver,
  name: string,
) {
  const { contents, host, trusted } = task;
  const sandbox = { engine, trusted };
  const prepared = await prepareBench(job, host, sandbox, { baseline: contents.baseline });
  const buggy = hostOf(contents.buggy, Buffer.from(contents.hostText), HOST_FILE);
  const bench = { ...prepared, host: buggy };
  const { steps, minutes, attemptBudgetUsd } = limits;
  return new SolverSession({
    ...{ name, steps, minutes, report: reportOf(contents) },
    runningGuide: runningGuide(buggy.file, { isCollected: true }),
    bench: solver.outside ? await benchWith(bench, sandbox, solver.outside) : bench,
    caps: { jobCap, laneCap: attemptBudgetUsd === undefined ? undefined : toMicros(attemptBudgetUsd) },
  });
}

/** Every ending has a name, and none is thrown. */
export async function solve(
  conditions: SolveContext,
  task: OpenExport,
  solver: Solver,
  lane: string,
): Promise<Solved> {
  const { job } = conditions;
  let session: SolverSession | undefined;
  let ms: number | null = null;
  try {
    session = await createSolverSession(conditions, task, solver, lane);
    await session.open();
    const solving = solver.start(session);
    const began = performance.now();
    let end: Omit<Solved, 'patch' | 'ms'>;
    try {
      end = { ending: 'submitted', message: await solving.run(), isSolved: true };
    } catch (error) {
      end = await stopOf(session, session.causeOf(error));
    }
    ms = Math.round(performance.now() - began);
    // A sleep or a full disk may be what ended it.
    job.assertUnbroken();
    if (!end.isSolved) return { ...end, patch: null, ms };

    const { note = '', outside = [] } = solving.handedIn ? {} : await takeFiles(session, job.signal);
    const app = solving.handedIn?.() ?? session.container.app;
    await session.journalEdit(app);
    const made = await makePatch(task.contents.buggy, app);
    const patch = await job.store.blobs.put(made.length ? withLeftOut(made, outside) : made);
    return { ...end, message: `${end.message} ${note}`.trim(), patch, ms };
  } catch (error) {
    const { ending, message } = nameEnding(failureCause(job, error));
    return { ending, message, isSolved: false, patch: null, ms };
  } finally {
    await session?.close();
  }
}

/** Were a solver's own wreckage an error, it would leave the rate and earn another attempt. */
const isWreck = async (error: unknown): Promise<boolean> =>
  error instanceof ContainerBroken || error instanceof WorkUnreadable || (await isLostFromWithin(error));

async function stopOf({ hasAnswer }: SolverSession, error: unknown): Promise<Omit<Solved, 'patch' | 'ms'>> {
  if (hasAnswer && (await isWreck(error)))
    return { ending: 'wrecked', message: `It wrecked its container. ${messageOf(error)}`, isSolved: true };
  const { ending, message } = nameEnding(error, CAP_MESSAGES);
  const { cap, code } = describeCallFailure(error) ?? {};
  const isOwn = SELF_INFLICTED_ENDINGS.includes(ending) || (ending === 'spend_cap' && cap === 'lane');
  if (!isOwn)
    return { ending, message, isSolved: false, isDry: (!!cap && cap !== 'lane') || code === 'overrun' };
  // A first call that costs too much says nothing about the solver.
  return {
    ending,
    message: hasAnswer ? message : `${message} Its model had not answered yet.`,
    isSolved: hasAnswer,
  };
}

/** Reads the solver's files, and says what was left out. */
async function takeFiles(
  { container, bench }: SolverSession,
  signal: AbortSignal,
): Promise<{ note?: string; outside?: string[] }> {
  const { scope } = bench.host;
  try {
    const { edit } = await container.read(signal).catch((error: unknown) => {
      if (!(error instanceof WorkTooLarge)) throw error;
      return container.read(signal, (path) => scope.isSource(path) || scope.isTest(path));
    });
    const outside = edit.ignored.filter((path) => !scope.isTest(path));
    const leftOut = [...outside, ...edit.refused];
    return leftOut.length ? { outside, note: `Left out, as no part of the source: ${someOf(leftOut)}.` } : {};
  } catch (error) {
    if (!(await isWreck(error))) throw error;
    const what =
      error instanceof WorkTooLarge ? 'added more than a patch may hold' : 'left its files unreadable';
    return { note: `It ${what}, so its files count as they were before that.` };
  }
}
