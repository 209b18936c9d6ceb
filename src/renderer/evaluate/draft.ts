import type { EvaluationSettings } from '../../contract/evaluation.ts';
import type { FixStage } from '../../contract/fix.ts';
import { useForm } from '../lab/useForm.ts';
import { modelArguments } from '../settings/ModelPicker.tsx';

export const FIX_STAGE_LABELS: Record<FixStage, string> = {
  analyse: 'Analyses',
  fix: 'Fixes',
  tests: 'Writes tests',
  audit: 'Rewrites tests',
  validate: 'Validates',
  review: 'Reviews',
};

const EMPTY = {
  cases: [] as string[],
  models: [] as string[],
  agents: {} as Record<string, string>,
  stages: {} as Record<string, string>,
  predictions: [] as string[],
  harbor: [] as string[],
  attempts: '3',
  budget: '5',
  attemptBudget: '',
  steps: '100',
  minutes: '30',
};
export type EvaluationDraft = typeof EMPTY;

export const useEvaluationDraft = () => useForm('evaluation', EMPTY);

export const usesPipeline = ({ models, agents }: EvaluationDraft): boolean =>
  models.some((model) => agents[model] === 'pipeline');

/** A stage that is left empty uses the pipeline's default model. */
export const chosenStageModels = (chosen: Record<string, string>): EvaluationSettings['stages'] =>
  Object.fromEntries(Object.entries(chosen).filter(([stage, model]) => stage in FIX_STAGE_LABELS && model));

export const evaluationSettings = (draft: EvaluationDraft): EvaluationSettings => ({
  cases: draft.cases,
  models: modelArguments(draft),
  stages: usesPipeline(draft) ? chosenStageModels(draft.stages) : {},
  predictions: draft.predictions,
  harbor: draft.harbor,
  attempts: Number(draft.attempts),
  budgetUsd: Number(draft.budget),
  attemptBudgetUsd: draft.attemptBudget ? Number(draft.attemptBudget) : undefined,
  steps: Number(draft.steps),
  minutes: Number(draft.minutes),
});

/** Returns what is missing or wrong in the form, if anything. */
export function draftFault(draft: EvaluationDraft): string | undefined {
  const { cases, models, predictions, harbor, attempts, steps, minutes } = evaluationSettings(draft);
  const isCount = (number: number, max: number) => Number.isInteger(number) && number >= 1 && number <= max;
  if (!cases.length) return 'Choose at least one case.';
  if (!models.length && !predictions.length && !harbor.length)
    return 'Choose a model, or add results from elsewhere.';
  if (isCount(attempts, 1000) && isCount(steps, 10_000) && minutes > 0) return undefined;
  return 'Give 1 to 1,000 attempts, a whole number of steps, and some minutes.';
}
