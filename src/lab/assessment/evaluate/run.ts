// One job's work on an evaluation: it takes each pending attempt through solving and grading.
import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Attempt, EvaluatedCase } from '../../../contract/evaluation.ts';
import { toMicros } from '../../../contract/money.ts';
import { readJobSpend } from '../../agents/index.ts';
import { InputError, MachineError, messageOf, Stopped, type Lab, type RunningJob } from '../../core/index.ts';
import type { DockerEngine, RunOptions, SandboxKind } from '../../engine/index.ts';
import { Grader } from '../../proof/index.ts';
import { exportDir, pendingInOrder, saveAttempt, type StoredEvaluation } from './records.ts';
import { OUT_OF_MONEY, solve } from './solve.ts';
import type { Solver } from './solvers.ts';
import { sum } from './statistics.ts';
import { groupBy } from './summary.ts';

export interface EvaluateOptions extends RunOptions {
  /** How many attempts run at a time. */
  parallel?: number;
  /** Called with the evaluation's id once the evaluation can be read. */
  onKept?: (evaluation: string) => void;
}

/** What a job needs to call models. A job that only regrades has none. */
export interface SolverResources {
  solvers: Solver[];
  engine: DockerEngine;
  /** What the evaluation's earlier jobs have left of the budget, in micro-dollars. */
  budgetLeft: number;
}

/** A solver's code runs outside a container only if the user brought it, and asks for that. */
export const sandboxFor = (attempts: Attempt[], { sandbox }: RunOptions): SandboxKind =>
  (attempts.every(({ given }) => given) && sandbox) || 'docker';

/** After this many errors in a row, a solver's next attempt would most likely be paid for and lost too. */
const MAX_CONSECUTIVE_ERRORS = 3;

export class EvaluationRun {
  /** Solvers that get no further attempt in this job, and why. */
  private readonly halted = new Map<string, string>();
  /** Each solver's errors since its last graded attempt. */
  private readonly consecutiveErrors = new Map<string, number>();
  private readonly grader: Grader;

  constructor(
    private readonly lab: Lab,
    private readonly job: RunningJob,
    private readonly stored: Omit<StoredEvaluation, 'jobs'>,
    private readonly options: EvaluateOptions,
    private readonly resources?: SolverResources,
  ) {
    this.grader = new Grader(lab);
  }

  /** Returns why the run stopped early, or null. */
  async runAll(): Promise<string | null> {
    const { job, stored, options } = this;
    setMaxListeners(0, job.signal);
    const limit = pLimit(options.parallel ?? Math.min(4, availableParallelism()));
    const pending = pendingInOrder(stored.attempts);
    // Wait for every attempt even if one fails, so that none is still running when the job ends.
    const settled = await Promise.allSettled(pending.map((attempt) => limit(() => this.runAttempt(attempt))));
    for (const each of settled) if (each.status === 'rejected') throw each.reason;
    if (job.signal.aborted) {
      const reason: unknown = job.signal.reason;
      return reason instanceof Stopped ? reason.explanation : messageOf(reason);
    }
    const byReason = groupBy([...this.halted], ([, why]) => why);
    return (
      byReason.map(([why, some]) => `${some.map(([name]) => name).join(', ')}: ${why}`).join('\n') || null
    );
  }

  private async runAttempt(attempt: Attempt): Promise<void> {
    const { job, stored } = this;
    const { lane } = attempt;
    const kase = stored.plan.cases.find(({ id }) => id === attempt.case);
    const solver = attempt.isSolved ? undefined : await this.solverFor(attempt);
    if (job.signal.aborted || !kase || !(attempt.isSolved || solver)) return;

    job.emit({ type: 'lane_started', lane, title: `${attempt.solver} on ${kase.name}` });
    if (solver) await this.solve(attempt, kase, solver);
    if (attempt.isSolved) await this.grade(attempt, kase);
    const { outcome, grade: graded, message } = attempt;
    const why = outcome === 'resolved' ? message : (graded?.reasons[0]?.message ?? message);
    job.emit({
      type: 'lane_ended',
      lane,
      ending: outcome === 'pending' ? 'cancelled' : outcome,
      message: why,
    });
    if (solver) this.countErrors(attempt, why);
  }

  /** Returns the attempt's solver, or undefined if that solver is halted or the budget has no room for a call. */
  private async solverFor({ solver: name }: Attempt): Promise<Solver | undefined> {
    const { lab, job, resources, halted } = this;
    const solver = resources?.solvers.find((each) => each.name === name);
    if (!resources || !solver || halted.has(name)) return undefined;
    const left = resources.budgetLeft - sum((await readJobSpend(lab, job.id)).map(({ settled }) => settled));
    if (!solver.minCallMicros || left >= solver.minCallMicros) return solver;
    halted.set(name, OUT_OF_MONEY);
    return undefined;
  }

  private async solve(attempt: Attempt, kase: EvaluatedCase, solver: Solver): Promise<void> {
    const { lab, job, stored, resources } = this;
    if (!resources) return;
    const task = await this.grader.open(exportDir(lab, kase));
    await this.save(attempt, { job: job.id });
    job.emit({ type: 'lane_stage', lane: attempt.lane, try: 1, stage: 'solving' });
    const { isOutOfMoney, ...solved } = await solve(
      {
        job,
        engine: resources.engine,
        limits: stored.plan.limits,
        jobCap: toMicros(stored.plan.budgetUsd),
      },
      task,
      solver,
      attempt.lane,
    );
    await this.save(attempt, { ...solved, outcome: solved.isSolved ? 'pending' : 'error' });
    if (isOutOfMoney) this.halted.set(solver.name, solved.message);
  }

  private async grade(attempt: Attempt, kase: EvaluatedCase): Promise<void> {
    const { lab, job, options } = this;
    try {
      const patch = await lab.blobs.get(attempt.patch ?? '');
      const graded = await this.grader.grade(exportDir(lab, kase), patch, {
        signal: job.signal,
        jobs: options.jobs,
        isAttempt: true,
        sandbox: sandboxFor([attempt], options),
        onStart: (id) =>
          job.emit({ type: 'lane_stage', lane: attempt.lane, try: 1, stage: 'grading', job: id }),
      });
      if (graded.outcome !== 'undecided') {
        const was = attempt.grade?.outcome;
        if (was && was !== 'undecided' && was !== graded.outcome)
          job.warn(`Attempt ${attempt.id} was ${was}, and ${graded.outcome} when it was graded again.`);
        return await this.save(attempt, { grade: graded, outcome: graded.outcome });
      }
      // An attempt whose grading was stopped with the job stays pending.
      if (!job.signal.aborted) await this.save(attempt, { grade: graded, outcome: 'error' });
    } catch (error) {
      if (job.signal.aborted) return;
      if (!(error instanceof InputError || error instanceof MachineError)) throw error;
      const reasons = [{ code: 'machine_fault' as const, message: error.message }];
      const graded = { resolved: false, outcome: 'undecided' as const, reasons, ignored: [], job: job.id };
      await this.save(attempt, { grade: graded, outcome: 'error' });
    }
  }

  private countErrors({ solver, outcome }: Attempt, why: string): void {
    const consecutiveErrors = outcome === 'error' ? (this.consecutiveErrors.get(solver) ?? 0) + 1 : 0;
    this.consecutiveErrors.set(solver, consecutiveErrors);
    if (consecutiveErrors >= MAX_CONSECUTIVE_ERRORS && !this.halted.has(solver))
      this.halted.set(solver, `${consecutiveErrors} attempts in a row ended in an error. The last: ${why}`);
  }

  private save(attempt: Attempt, change: Partial<Attempt>): Promise<void> {
    return saveAttempt(this.lab, this.stored.id, Object.assign(attempt, change));
  }
}
