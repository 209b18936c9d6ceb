import type { ProbeKind } from '../../contract/case.ts';
import type { Attempt, Evaluation } from '../../contract/evaluation.ts';
import { formatUsd } from '../../contract/money.ts';
import { reveal, showCase } from '../cases/actions.ts';
import { lab } from '../lab/connection.ts';
import { ask, withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';
import { runAction, showToast } from '../shell/toasts.tsx';
import { count, baseName } from '../ui/words.ts';
import { FIX_STAGE_LABELS, chosenStageModels } from './draft.ts';

export const save = ({ id }: Evaluation): Promise<void> =>
  withPath(
    {
      kind: 'new folder',
      title: 'Save the tables, patches and transcripts',
      name: `evaluation-${id.slice(0, 6)}`,
    },
    async (out) => {
      await lab.saveEvaluation({ id, out });
      showToast('good', `Saved in ${baseName(out)}.`, reveal(out));
    },
  );

export const askToResume = ({ id, budgetUsd, settledUsd }: Evaluation): Promise<boolean> =>
  ask({
    title: 'Resume the evaluation',
    action: 'Resume',
    text: 'What is graded stays. Each attempt that ended in an error is made again.',
    fields: {
      budget: {
        label: 'Budget, USD',
        type: 'number',
        value: `${budgetUsd}`,
        hint: `For the whole evaluation, which has spent ${formatUsd(settledUsd)}.`,
      },
    },
    submit: ({ budget }) => lab.resumeEvaluation({ id, budgetUsd: Number(budget) }),
  });

export function askToRegrade({ id, cases, results }: Evaluation): Promise<boolean> {
  const dirs = cases.flatMap(({ dir }) => dir ?? []);
  const options: [string, string][] = [
    ['then', 'As they were when it began'],
    ['now', 'As they are now in the cases'],
  ];
  return ask({
    title: 'Grade the patches again',
    action: 'Regrade',
    text: `Each of the ${count(results.filter(({ isSolved }) => isSolved).length, 'kept patch', 'kept patches')} is graded on a fresh copy. No model is called.`,
    fields: {
      checks: { label: 'With the checks', value: 'then', options: options.slice(0, dirs.length ? 2 : 1) },
    },
    submit: ({ checks }) => lab.regradeEvaluation({ id, cases: checks === 'now' ? dirs : [] }),
  });
}

export const makeProbe = ({ id }: Evaluation, { id: number, outcome }: Attempt): Promise<boolean> =>
  ask({
    title: `Make a probe of attempt ${number}`,
    action: 'Add the probe',
    text: 'Its patch joins the case, which then has to qualify again.',
    fields: {
      kind: {
        label: 'This patch is',
        value: '',
        options: [
          ['', outcome === 'resolved' ? 'Another right fix' : 'A wrong fix, as its grading shows'],
          ['partial', 'A partial fix'],
          ['stub', "A stub for the report's example"],
          ['overreach', 'A fix that breaks something else'],
        ],
      },
    },
    async submit({ kind }) {
      const probe = await lab.probeFromAttempt({
        id,
        attempt: number,
        kind: (kind as ProbeKind | '') || undefined,
      });
      showToast('good', `Added ${baseName(probe.file)}${probe.isCopy ? ' to a copy of the case' : ''}.`, {
        label: 'Show the case',
        run: () => runAction(() => showCase(probe.case, 'Patches')),
      });
    },
  });

export async function fixCase([dir = '']: string[]): Promise<void> {
  const models = (await lab.readSettings()).models.map(({ name }): [string, string] => [name, name]);
  if (!models[0])
    return showToast('plain', 'Add a model first.', {
      label: 'Settings',
      run: () => go({ screen: 'settings' }),
    });
  const stages = Object.entries(FIX_STAGE_LABELS).map(
    ([stage, label]) =>
      [
        stage,
        { label, narrow: true, value: '', options: [['', 'The same'] as [string, string], ...models] },
      ] as const,
  );
  await ask<string>({
    title: `Fix ${baseName(dir)} with a model`,
    action: 'Start the pipeline',
    text: 'Models analyse, fix, test and review the bug in a container. The case is not changed.',
    fields: {
      model: { label: 'Model', options: models, value: models[0][0] },
      ...Object.fromEntries(stages),
      budget: { label: 'Budget, USD', type: 'number', value: '1' },
      fresh: {
        label: 'Start anew',
        type: 'checkbox',
        hint: 'Otherwise the same fix goes on, if it is unfinished.',
      },
    },
    async submit({ model = '', budget, fresh, ...chosen }) {
      const job = await lab.startFix({
        case: dir,
        model,
        stages: chosenStageModels(chosen),
        budgetUsd: Number(budget),
        steps: 100,
        minutes: 30,
        fresh: !!fresh,
      });
      go({ screen: 'jobs', job });
    },
  });
}
