import { useText } from '../lab/useText.ts';

const EMPTY = {
  host: '',
  title: '',
  behavior: '',
  where: '',
  why_tests_miss: '',
  checks: '',
  sources: '',
  models: [] as string[],
  probeModel: '',
  budget: '1',
  laneBudget: '',
  tries: '3',
  steps: '150',
  minutes: '60',
};
export type Draft = typeof EMPTY;

function parsed(text: string): Draft {
  try {
    return { ...EMPTY, ...(JSON.parse(text) as Partial<Draft>) };
  } catch {
    return EMPTY;
  }
}

/** The form for a new race, kept in the workspace as it is typed. */
export function useDraft(): [Draft | undefined, (change: Partial<Draft>) => void] {
  const { text, theirs, edit, resolve } = useText({ draft: 'race' });
  const draft = text === undefined ? undefined : parsed(text);
  function change(news: Partial<Draft>) {
    edit(JSON.stringify({ ...draft, ...news }));
    if (theirs) resolve('mine');
  }
  return [draft, change];
}

export const specOf = ({
  host,
  title,
  behavior,
  where,
  why_tests_miss,
  checks,
  sources,
}: Draft): Record<string, string> =>
  Object.fromEntries(
    Object.entries({ host, title, behavior, where, why_tests_miss, checks, sources }).filter(([, value]) =>
      value.trim(),
    ),
  );

export const settingsOf = (draft: Draft) => ({
  models: draft.models,
  probeModel: draft.probeModel || undefined,
  budgetUsd: Number(draft.budget),
  laneBudgetUsd: draft.laneBudget ? Number(draft.laneBudget) : undefined,
  tries: Number(draft.tries),
  steps: Number(draft.steps),
  minutes: Number(draft.minutes),
});
