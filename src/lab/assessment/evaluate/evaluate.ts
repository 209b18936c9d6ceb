// Starts, resumes or regrades an evaluation.
import type {
  Attempt,
  Evaluation,
  EvaluationPlan,
  EvaluationSettings,
} from '../../../contract/evaluation.ts';
import { toMicros, usdText } from '../../../contract/money.ts';
import { engineForAgents, readSpendByJob } from '../../agents/index.ts';
import {
  forgetWorkKey,
  InputError,
  MachineError,
  plural,
  resumingNote,
  claimWork,
  claimWorkById,
  type ClaimedWork,
  type Lab,
  type RunningJob,
  type Work,
} from '../../core/index.ts';
import { findEngine, HOW_TO_GET_AN_ENGINE } from '../../engine/index.ts';
import { withEditedCases } from './edited-cases.ts';
import { importAttempt } from './imported-attempts.ts';
import { planEvaluation, type PlannedEvaluation } from './plan.ts';
import {
  evaluationIds,
  findEvaluation,
  isUnfinished,
  newAttempt,
  readStoredEvaluation,
  saveEvaluation,
  type EvaluationJobResult,
  type StoredEvaluation,
} from './records.ts';
import { readEvaluation } from './results.ts';
import { EvaluationRun, sandboxFor, type EvaluateOptions, type SolverResources } from './run.ts';
import { findSolver, isAsPlanned } from './solvers.ts';
import { sum } from './statistics.ts';

const EVALUATION = {
  kind: 'evaluate',
  whenRunning: (id: string) => `The evaluation ${id} is running. Wait for it, or start another with --fresh.`,
} as const;

/** If the same evaluation is unfinished, this resumes it, so that nothing is paid for twice. */
export async function evaluate(
  lab: Lab,
  settings: EvaluationSettings,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const planned = await planEvaluation(lab, settings);
  const { plan, key, warnings } = planned;
  async function choose([newest]: Work[]): Promise<Work | undefined> {
    // A job that was killed as it began has saved no evaluation.
    if (!newest || !(await evaluationIds(lab)).includes(newest.id)) return undefined;
    return (await readStoredEvaluation(lab, newest.id)).attempts.some(isUnfinished) ? newest : undefined;
  }
  return claimWork(
    lab,
    { ...EVALUATION, key, fresh: settings.fresh, choose, signal: options.signal },
    async (work) => {
      if (work.earlier)
        return resume(
          lab,
          work,
          await readStoredEvaluation(lab, work.earlier.id),
          settings.budgetUsd,
          options,
        );
      const resources = plan.solvers.length
        ? await prepareSolvers(lab, { plan, jobs: [] }, options)
        : await requireGradingSandbox([], options);
      return runEvaluationJob(lab, work, plan, options, resources, async (job) => {
        warnings.forEach(job.warn);
        return { id: job.id, plan, attempts: await createAttempts(job, planned) };
      });
    },
  );
}

/**
 * Every pair of case and solver gets its first attempt before any gets a second, so that an early stop favours none.
 */
async function createAttempts(job: RunningJob, { plan, given }: PlannedEvaluation): Promise<Attempt[]> {
  const attempts: Attempt[] = [];
  for (const each of given) attempts.push(await importAttempt(job, attempts.length + 1, each));
  for (let round = 0; round < plan.attempts; round++)
    for (const kase of plan.cases)
      for (const { name } of plan.solvers) attempts.push(newAttempt(attempts.length + 1, kase.id, name));
  return attempts;
}

export const resumeEvaluation = (
  lab: Lab,
  reference: string,
  budgetUsd: number | undefined,
  options: EvaluateOptions = {},
): Promise<Evaluation> =>
  withEvaluation(lab, reference, options, (work, stored) => resume(lab, work, stored, budgetUsd, options));

/**
 * The budget covers the whole evaluation. An attempt that ended in an error stays on record, and a new attempt
 * replaces it.
 */
async function resume(
  lab: Lab,
  work: ClaimedWork,
  stored: StoredEvaluation,
  budgetUsd: number | undefined,
  options: EvaluateOptions,
): Promise<Evaluation> {
  const { id, attempts } = stored;
  const open = attempts.filter(isUnfinished);
  if (!open.length) return readEvaluation(lab, id);
  const plan = { ...stored.plan, budgetUsd: budgetUsd ?? stored.plan.budgetUsd };
  const resources = open.every(({ isSolved }) => isSolved)
    ? await requireGradingSandbox(open, options)
    : await prepareSolvers(lab, { ...stored, plan }, options);
  for (const attempt of open.filter(({ outcome }) => outcome === 'error')) {
    if (attempt.isSolved) attempt.outcome = 'pending';
    else attempts.push(newAttempt((attempt.replacedBy = attempts.length + 1), attempt.case, attempt.solver));
  }
  return runEvaluationJob(lab, work, plan, options, resources, (job) => {
    job.note(resumingNote('evaluation', id));
    return Promise.resolve({ id, plan, attempts });
  });
}

/**
 * Grades every stored patch again, and calls no model. `edited` are newer versions of the cases, with other checks.
 */
export const regradeEvaluation = (
  lab: Lab,
  reference: string,
  edited: string[],
  options: EvaluateOptions = {},
): Promise<Evaluation> =>
  withEvaluation(lab, reference, options, async (work, stored) => {
    const { id, plan, attempts } = edited.length ? await withEditedCases(lab, stored, edited) : stored;
    const solved = attempts.filter(({ isSolved }) => isSolved);
    if (!solved.length) throw new InputError(`The evaluation ${id} has no patch to grade yet.`);
    await requireGradingSandbox(solved, options);
    for (const attempt of solved) attempt.outcome = 'pending';
    return runEvaluationJob(lab, work, plan, options, undefined, async () => {
      // With edited cases, the original command no longer describes this evaluation.
      if (edited.length) await forgetWorkKey(lab, id);
      return { id, plan, attempts };
    });
  });

async function withEvaluation(
  lab: Lab,
  reference: string,
  { signal }: EvaluateOptions,
  use: (work: ClaimedWork, stored: StoredEvaluation) => Promise<Evaluation>,
): Promise<Evaluation> {
  const id = await findEvaluation(lab, reference);
  return claimWorkById(lab, id, { ...EVALUATION, signal }, async (work) =>
    use(work, await readStoredEvaluation(lab, id)),
  );
}

async function requireGradingSandbox(attempts: Attempt[], options: EvaluateOptions): Promise<undefined> {
  if (sandboxFor(attempts, options) === 'local' || (await findEngine())) return;
  const orLocal = attempts.every(({ given }) => given) ? ' If you trust them, pass --sandbox local.' : '';
  throw new MachineError(
    `The patches are others' code, and no Docker engine answers to contain it. ${HOW_TO_GET_AN_ENGINE}${orLocal}`,
  );
}

async function prepareSolvers(
  lab: Lab,
  stored: Pick<StoredEvaluation, 'plan' | 'jobs'>,
  options: EvaluateOptions,
): Promise<SolverResources> {
  const { plan } = stored;
  const solvers = await Promise.all(plan.solvers.map(({ name }) => findSolver(lab, name, plan.stages)));
  const changed = solvers.find((solver, at) => !isAsPlanned(solver, plan.solvers[at]?.setup));
  if (changed)
    throw new InputError(
      `In settings.yaml, ${changed.name} is no longer what this evaluation began with, and its attempts would be mixed with the old ones. Change it back, or start anew with --fresh.`,
    );
  const resumedJobs = stored.jobs.map(({ id }) => id);
  const spent = sum(
    (await readSpendByJob(lab, resumedJobs)).map(({ settled, reserved }) => settled + reserved),
  );
  return {
    solvers,
    engine: await engineForAgents(options),
    budgetLeft: Math.max(0, toMicros(plan.budgetUsd) - spent),
  };
}

async function runEvaluationJob(
  lab: Lab,
  work: ClaimedWork,
  { cases }: EvaluationPlan,
  options: EvaluateOptions,
  resources: SolverResources | undefined,
  prepare: (job: RunningJob) => Promise<Omit<StoredEvaluation, 'jobs'>>,
): Promise<Evaluation> {
  const subject = cases.length === 1 && cases[0] ? cases[0].name : plural(cases.length, 'case');
  const { evaluation } = await work.start(subject, options, async (job): Promise<EvaluationJobResult> => {
    const stored = await prepare(job);
    await saveEvaluation(lab, stored);
    options.onKept?.(stored.id);
    const left = stored.attempts.filter(
      ({ outcome, isSolved }) => outcome === 'pending' && (resources || isSolved),
    );
    const cost = resources ? `This costs ${usdText(resources.budgetLeft)} at most.` : 'No model is called.';
    const solved = left.filter(({ isSolved }) => isSolved).length;
    const toMake = `${plural(left.length - solved, 'attempt')} to make${solved ? `, and ${solved} to grade` : ''}`;
    job.note(`${resources ? toMake : `${plural(solved, 'attempt')} to grade`}. ${cost}`);
    const stopped = await new EvaluationRun(lab, job, stored, options, resources).runAll();
    for (const { id, outcome, given } of left)
      if (given?.reward !== undefined && outcome === (given.reward === 1 ? 'unresolved' : 'resolved'))
        job.warn(
          `${given.from} has the reward ${given.reward}, but its patch is ${outcome} here (attempt ${id}).`,
        );
    return {
      evaluation: stored.id,
      outcome: stored.attempts.some(isUnfinished) ? 'incomplete' : 'complete',
      stopped,
    };
  });
  return readEvaluation(lab, evaluation);
}
