// Validates an evaluation's inputs, before anything is run or spent.
import type { AttemptLimits, EvaluationPlan, EvaluationSettings } from '../../../contract/evaluation.ts';
import { toMicros, usdText } from '../../../contract/money.ts';
import { InputError, keyOf, sha256, type Store } from '../../core/index.ts';
import { describeCases } from './cases.ts';
import { readImportedAttempts } from './imported-attempts.ts';
import type { ImportedAttempt } from './records.ts';
import { findSolver, type Solver } from './solvers.ts';

const MAX_ATTEMPTS = 100_000;

export interface PlannedEvaluation {
  plan: EvaluationPlan;
  given: ImportedAttempt[];
  /** The same for a command that is given again, whatever its budget. */
  key: string;
  warnings: string[];
}

export async function planEvaluation(store: Store, settings: EvaluationSettings): Promise<PlannedEvaluation> {
  const { models, stages, attempts, budgetUsd, steps, minutes, attemptBudgetUsd } = settings;
  if (!models.length && !settings.predictions.length && !settings.harbor.length)
    throw new InputError('Nothing would solve the cases. Give --model, --predictions or --harbor.');
  const found = await Promise.all(models.map((given) => findSolver(store, given, stages)));
  const solvers = [...new Map(found.map((solver) => [solver.name, solver])).values()];
  if (Object.keys(stages).length && !solvers.some(({ setup }) => setup.agent === 'pipeline'))
    throw new InputError(
      'Only the fix pipeline has stages. Give --model pipeline:<model>, or leave out --stage.',
    );
  const limits = { steps, minutes, attemptBudgetUsd };
  for (const solver of solvers) requireBudgetForOneCall(solver, budgetUsd, limits);

  const warnings: string[] = [];
  const warn = (text: string) => void warnings.push(text);
  const cases = await describeCases(store, settings.cases, settings, warn);
  const given = await readImportedAttempts(
    settings,
    cases,
    solvers.map(({ name }) => name),
    warn,
  );
  const count = cases.length * solvers.length * attempts + given.length;
  if (count > MAX_ATTEMPTS)
    throw new InputError(
      `That is ${count} attempts, and an evaluation has ${MAX_ATTEMPTS} at most. Split it.`,
    );

  const key = keyOf(
    cases.map(({ id }) => id).sort(),
    solvers.map(({ name }) => name).sort(),
    given.map(({ task, solver, patch }) => [task, solver, patch && sha256(patch)]),
    ...[Object.entries(stages).sort(), attempts, limits],
  );
  const plan = {
    cases,
    solvers: solvers.map(({ name, setup }) => ({ name, setup })),
    stages,
    attempts,
    limits,
    budgetUsd,
  };
  return { plan, given, key, warnings };
}

function requireBudgetForOneCall(
  { name, minCallMicros }: Solver,
  budgetUsd: number,
  { attemptBudgetUsd }: AttemptLimits,
): void {
  const caps = { '--budget': budgetUsd, '--attempt-budget': attemptBudgetUsd };
  for (const [flag, usd] of Object.entries(caps))
    if (usd !== undefined && toMicros(usd) < minCallMicros)
      throw new InputError(
        `Even the shortest call of ${name} reserves ${usdText(minCallMicros)}. Give a higher ${flag}.`,
      );
}
