import { useForm } from '../lab/useForm.ts';
import { modelArguments } from '../settings/ModelPicker.tsx';

const EMPTY = {
  host: '',
  title: '',
  behavior: '',
  where: '',
  why_tests_miss: '',
  checks: '',
  sources: '',
  models: [] as string[],
  agents: {} as Record<string, string>,
  probeModel: '',
  walk: false,
  budget: '1',
  laneBudget: '',
  tries: '3',
  steps: '150',
  minutes: '60',
};
export type RaceDraft = typeof EMPTY;

export const useRaceDraft = () => useForm('race', EMPTY);

export const specOf = ({
  host,
  title,
  behavior,
  where,
  why_tests_miss,
  checks,
  sources,
}: RaceDraft): Record<string, string> =>
  Object.fromEntries(
    Object.entries({ host, title, behavior, where, why_tests_miss, checks, sources }).filter(([, value]) =>
      value.trim(),
    ),
  );

export const raceSettings = (draft: RaceDraft) => ({
  models: modelArguments(draft),
  probeModel: draft.probeModel || undefined,
  walk: draft.walk,
  budgetUsd: Number(draft.budget),
  laneBudgetUsd: draft.laneBudget ? Number(draft.laneBudget) : undefined,
  tries: Number(draft.tries),
  steps: Number(draft.steps),
  minutes: Number(draft.minutes),
});
