// Starts an evaluation, goes on with one, or grades one again.
import type {
  Attempt,
  Evaluation,
  EvaluationPlan,
  EvaluationSettings,
} from '../../../contract/evaluation.ts';
import { toMicros, usdText } from '../../../contract/money.ts';
import { engineForAgents, spendOfJobs } from '../../agents/index.ts';
import {
  claimWork,
  claimWorkUnlessFresh,
  inFolder,
  InputError,
  MachineError,
  plural,
  resumingNote,
  runJob,
  tryLease,
  type Lab,
  type RunningJob,
} from '../../core/index.ts';
import { findEngine, HOW_TO_GET_AN_ENGINE } from '../../engine/index.ts';
import { attemptOf } from './given.ts';
import { planEvaluation, type Planned } from './plan.ts';
import {
  evaluationIds,
  findEvaluation,
  isOpen,
  newAttempt,
  readKept,
  saveStart,
  type EvaluationJobResult,
  type StoredEvaluation,
} from './records.ts';
import { readEvaluation } from './results.ts';
import { EvaluationRun, sandboxFor, type EvaluateOptions, type SolverResources } from './run.ts';
import { isAsPlanned, solverOf } from './solvers.ts';
import { sum } from './statistics.ts';
import { withEditedCases } from './swap.ts';

/** If the same evaluation is unfinished, it goes on with that one, so that nothing is paid for twice. */
export async function evaluate(
  lab: Lab,
  settings: EvaluationSettings,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  const planned = await planEvaluation(lab, settings);
  // Until the evaluation is saved, the same command in another process would not find it, and would pay again.
  let release = await claimWorkUnlessFresh(
    inFolder(lab.dir, `start of ${planned.key}`),
    'The same evaluation is just starting. Wait for it, or start another with --fresh.',
    settings.fresh,
  );
  const started = () => (release = void release?.());
  const onKept = (id: string) => {
    started();
    options.onKept?.(id);
  };
  return startOrResume(lab, settings, planned, { ...options, onKept }).finally(started);
}

async function startOrResume(
  lab: Lab,
  settings: EvaluationSettings,
  planned: Planned,
  options: EvaluateOptions,
): Promise<Evaluation> {
  const [earlier] = settings.fresh ? [] : await evaluationIds(lab, planned.key);
  if (earlier && (await readKept(lab, earlier)).attempts.some(isOpen))
    return resumeEvaluation(lab, earlier, settings.budgetUsd, options);

  const { plan, key, warnings } = planned;
  const means = plan.solvers.length
    ? await meansFor(lab, { plan, jobs: [] }, options)
    : await checkGrading([], options);
  let release: (() => void) | undefined;
  return leg(lab, plan, options, means, async (job) => {
    release = await tryLease(leaseOf(lab, job.id));
    warnings.forEach(job.warn);
    return { id: job.id, plan, key, attempts: await attemptsOf(job, planned) };
  }).finally(() => release?.());
}

/** Every case and solver gets its first attempt before any gets a second, so that a run that stops early is even. */
async function attemptsOf(job: RunningJob, { plan, given }: Planned): Promise<Attempt[]> {
  const attempts: Attempt[] = [];
  for (const each of given) attempts.push(await attemptOf(job, attempts.length + 1, each));
  for (let round = 0; round < plan.attempts; round++)
    for (const kase of plan.cases)
      for (const { name } of plan.solvers) attempts.push(newAttempt(attempts.length + 1, kase.id, name));
  return attempts;
}

/** The budget is for the whole evaluation. An error stays on record, and a new attempt takes its place. */
export const resumeEvaluation = (
  lab: Lab,
  reference: string,
  budgetUsd: number | undefined,
  options: EvaluateOptions = {},
): Promise<Evaluation> =>
  alone(lab, reference, async (kept) => {
    const { id, attempts } = kept;
    const open = attempts.filter(isOpen);
    if (!open.length) return readEvaluation(lab, id);
    const plan = { ...kept.plan, budgetUsd: budgetUsd ?? kept.plan.budgetUsd };
    const means = open.every(({ isSolved }) => isSolved)
      ? await checkGrading(open, options)
      : await meansFor(lab, { ...kept, plan }, options);
    for (const attempt of open.filter(({ outcome }) => outcome === 'error')) {
      if (attempt.isSolved) attempt.outcome = 'pending';
      else
        attempts.push(newAttempt((attempt.replacedBy = attempts.length + 1), attempt.case, attempt.solver));
    }
    return leg(lab, plan, options, means, (job) => {
      job.note(resumingNote('evaluation', id));
      return Promise.resolve({ id, plan, attempts });
    });
  });

/** Grades every kept patch again, and calls no model. `edited` are newer forms of its cases, with other checks. */
export const regradeEvaluation = (
  lab: Lab,
  reference: string,
  edited: string[],
  options: EvaluateOptions = {},
): Promise<Evaluation> =>
  alone(lab, reference, async (kept) => {
    const { id, plan, attempts } = edited.length ? await withEditedCases(lab, kept, edited) : kept;
    const solved = attempts.filter(({ isSolved }) => isSolved);
    if (!solved.length) throw new InputError(`The evaluation ${id} has no patch to grade yet.`);
    await checkGrading(solved, options);
    for (const attempt of solved) attempt.outcome = 'pending';
    // With other cases, it is no longer what its first command asks for.
    const key = edited.length ? '' : undefined;
    return leg(lab, plan, options, undefined, () => Promise.resolve({ id, plan, attempts, key }));
  });

const leaseOf = ({ dir }: Lab, id: string) => inFolder(dir, `evaluation ${id}`);

async function alone(
  lab: Lab,
  reference: string,
  work: (kept: StoredEvaluation) => Promise<Evaluation>,
): Promise<Evaluation> {
  const id = await findEvaluation(lab, reference);
  const release = await claimWork(
    leaseOf(lab, id),
    `The evaluation ${id} is running. Wait for it, or start another with --fresh.`,
  );
  return readKept(lab, id).then(work).finally(release);
}

async function checkGrading(attempts: Attempt[], options: EvaluateOptions): Promise<undefined> {
  if (sandboxFor(attempts, options) === 'local' || (await findEngine())) return;
  const orLocal = attempts.every(({ given }) => given) ? ' If you trust them, pass --sandbox local.' : '';
  throw new MachineError(
    `The patches are others' code, and no Docker engine answers to contain it. ${HOW_TO_GET_AN_ENGINE}${orLocal}`,
  );
}

async function meansFor(
  lab: Lab,
  kept: Pick<StoredEvaluation, 'plan' | 'jobs'>,
  options: EvaluateOptions,
): Promise<SolverResources> {
  const { plan } = kept;
  const solvers = await Promise.all(plan.solvers.map(({ name }) => solverOf(lab, name, plan.stages)));
  const changed = solvers.find((solver, at) => !isAsPlanned(solver, plan.solvers[at]?.setup));
  if (changed)
    throw new InputError(
      `In settings.yaml, ${changed.name} is no longer what this evaluation began with, and its attempts would be mixed with the old ones. Change it back, or start anew with --fresh.`,
    );
  const resumedJobs = kept.jobs.map(({ id }) => id);
  const spent = sum((await spendOfJobs(lab, resumedJobs)).map(({ settled, reserved }) => settled + reserved));
  return {
    solvers,
    engine: await engineForAgents(options),
    resumedJobs,
    budgetLeft: Math.max(0, toMicros(plan.budgetUsd) - spent),
  };
}

async function leg(
  lab: Lab,
  { cases }: EvaluationPlan,
  options: EvaluateOptions,
  means: SolverResources | undefined,
  start: (job: RunningJob) => Promise<Omit<StoredEvaluation, 'jobs'> & { key?: string }>,
): Promise<Evaluation> {
  const subject = cases.length === 1 && cases[0] ? cases[0].name : plural(cases.length, 'case');
  const { evaluation } = await runJob(
    lab,
    { kind: 'evaluate', subject },
    options,
    async (job): Promise<EvaluationJobResult> => {
      const kept = await start(job);
      await saveStart(lab, job.id, kept, kept.key);
      options.onKept?.(kept.id);
      const left = kept.attempts.filter(
        ({ outcome, isSolved }) => outcome === 'pending' && (means || isSolved),
      );
      const cost = means ? `This costs ${usdText(means.budgetLeft)} at most.` : 'No model is called.';
      const solved = left.filter(({ isSolved }) => isSolved).length;
      const toMake = `${plural(left.length - solved, 'attempt')} to make${solved ? `, and ${solved} to grade` : ''}`;
      job.note(`${means ? toMake : `${plural(solved, 'attempt')} to grade`}. ${cost}`);
      const stopped = await new EvaluationRun(lab, job, kept, options, means).all();
      for (const { id, outcome, given } of left)
        if (given?.reward !== undefined && outcome === (given.reward === 1 ? 'unresolved' : 'resolved'))
          job.warn(
            `${given.from} has the reward ${given.reward}, but its patch is ${outcome} here (attempt ${id}).`,
          );
      return {
        evaluation: kept.id,
        outcome: kept.attempts.some(isOpen) ? 'incomplete' : 'complete',
        stopped,
      };
    },
  );
  return readEvaluation(lab, evaluation);
}
