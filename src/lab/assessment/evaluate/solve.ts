// One solver's work on one case, from an empty container to a patch.
import type { Attempt, AttemptLimits } from '../../../contract/evaluation.ts';
import { toMicros } from '../../../contract/money.ts';
import {
  benchWithAgent,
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

/** `isOutOfMoney` means that this solver can pay for no further attempt in the whole evaluation. */
export type Solved = Pick<Attempt, 'ending' | 'message' | 'isSolved' | 'patch' | 'ms'> & {
  isOutOfMoney?: boolean;
};

export const OUT_OF_MONEY = 'The budget has no room for another call. Raise it to go on.';

const CAP_MESSAGES: CapMessages = {
  job: () => OUT_OF_MONEY,
  lane: ({ shortfall }) => `The attempt's budget ${shortfall}`,
};

/** The session's bench has only the buggy tree, as the agent bundle does. */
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
    bench: solver.commandLineAgent ? await benchWithAgent(bench, sandbox, solver.commandLineAgent) : bench,
    caps: { jobCap, laneCap: attemptBudgetUsd === undefined ? undefined : toMicros(attemptBudgetUsd) },
  });
}

/** Runs one attempt. Its ending is returned, and never thrown. */
export async function solve(
  context: SolveContext,
  task: OpenExport,
  solver: Solver,
  lane: string,
): Promise<Solved> {
  const { job } = context;
  let session: SolverSession | undefined;
  let ms: number | null = null;
  try {
    session = await createSolverSession(context, task, solver, lane);
    await session.open();
    const solving = solver.start(session);
    const startedAt = performance.now();
    let end: Omit<Solved, 'patch' | 'ms'>;
    try {
      end = { ending: 'submitted', message: await solving.run(), isSolved: true };
    } catch (error) {
      end = await describeStop(session, session.causeOf(error));
    }
    ms = Math.round(performance.now() - startedAt);
    // A sleep or a full disk may be what ended the attempt.
    job.assertUnbroken();
    if (!end.isSolved) return { ...end, patch: null, ms };

    const { note = '', outside = [] } = solving.submittedApp
      ? {}
      : await readSolverFiles(session, job.signal);
    const app = solving.submittedApp?.() ?? session.container.app;
    await session.journalEdit(app);
    const diff = await makePatch(task.contents.buggy, app);
    const patch = await job.store.blobs.put(diff.length ? withLeftOut(diff, outside) : diff);
    return { ...end, message: `${end.message} ${note}`.trim(), patch, ms };
  } catch (error) {
    const { ending, message } = nameEnding(failureCause(job, error));
    return { ending, message, isSolved: false, patch: null, ms };
  } finally {
    await session?.close();
  }
}

/**
 * A solver that breaks its own container is still graded. As an error, the attempt would not count in its rate, and
 * it would get another.
 */
const isBrokenBySolver = async (error: unknown): Promise<boolean> =>
  error instanceof ContainerBroken || error instanceof WorkUnreadable || (await isLostFromWithin(error));

async function describeStop(
  { hasAnswer }: SolverSession,
  error: unknown,
): Promise<Omit<Solved, 'patch' | 'ms'>> {
  if (hasAnswer && (await isBrokenBySolver(error)))
    return { ending: 'wrecked', message: `It wrecked its container. ${messageOf(error)}`, isSolved: true };
  const { ending, message } = nameEnding(error, CAP_MESSAGES);
  const { cap, code } = describeCallFailure(error) ?? {};
  const isSelfInflicted =
    SELF_INFLICTED_ENDINGS.includes(ending) || (ending === 'spend_cap' && cap === 'lane');
  if (!isSelfInflicted)
    return {
      ending,
      message,
      isSolved: false,
      isOutOfMoney: (!!cap && cap !== 'lane') || code === 'overrun',
    };
  // If a limit came before any answer, such as a first call that costs too much, the solver was not measured.
  return {
    ending,
    message: hasAnswer ? message : `${message} Its model had not answered yet.`,
    isSolved: hasAnswer,
  };
}

/** Reads the solver's files, and says what was left out. */
async function readSolverFiles(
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
    if (!(await isBrokenBySolver(error))) throw error;
    const what =
      error instanceof WorkTooLarge ? 'added more than a patch may hold' : 'left its files unreadable';
    return { note: `It ${what}, so its files count as they were before that.` };
  }
}
