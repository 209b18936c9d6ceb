import { useState, type FormEvent } from 'react';
import { formatUsd } from '../../contract/money.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { ModelPicker } from '../settings/ModelPicker.tsx';
import { MissingToolNotice } from '../shell/machine.tsx';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Field, type FieldLook } from '../ui/Field.tsx';
import { Header } from '../ui/Header.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { count } from '../ui/words.ts';
import {
  draftFault,
  evaluationSettings,
  FIX_STAGE_LABELS,
  useEvaluationDraft,
  usesPipeline,
} from './draft.ts';
import { CaseChoice, ImportedAttempts } from './Inputs.tsx';

export function EvaluationForm() {
  const [saved, change] = useEvaluationDraft();
  const { data, error } = usePolled('evaluate', () => Promise.all([lab.listCases(), lab.readSettings()]));
  const [isStarting, setStarting] = useState(false);
  if (!saved || !data) return <Pending what="The settings" error={error} />;
  const [all, settings] = data;
  const cases = all.filter(({ verdict, origin }) => verdict === 'qualified' || origin === 'imported');
  const names = settings.models.map(({ name }) => name);
  const draft = {
    ...saved,
    cases: cases.map(({ dir }) => dir).filter((dir) => saved.cases.includes(dir)),
    models: saved.models.filter((name) => names.includes(name)),
  };
  const fault = draftFault(draft);
  const asked = evaluationSettings(draft);

  const number = (name: 'attempts' | 'budget' | 'attemptBudget' | 'steps' | 'minutes', look: FieldLook) => (
    <Field
      {...look}
      type="number"
      narrow
      value={draft[name]}
      onChange={(value) => change({ [name]: value })}
    />
  );
  function start(event: FormEvent) {
    event.preventDefault();
    if (fault || isStarting) return;
    setStarting(true);
    runAction(async () =>
      go({ screen: 'evaluate', job: await lab.startEvaluation(asked).finally(() => setStarting(false)) }),
    );
  }

  return (
    <form className="pane" onSubmit={start}>
      <Header
        title="New evaluation"
        about="Each attempt gets the app and the report in a container with no network. Its patch is graded on a fresh copy."
      />
      <MissingToolNotice part="docker">
        Attempts run and are graded only in containers, and no Docker engine answers.
      </MissingToolNotice>
      {settings.problem && <Notice tone="bad">{settings.problem}</Notice>}
      <div className="sheet">
        <div className="halves">
          <section>
            <h2>Cases</h2>
            <CaseChoice cases={cases} chosen={draft.cases} onChange={(cases) => change({ cases })} />
            <h2>Results from elsewhere</h2>
            <ImportedAttempts draft={draft} onChange={change} />
          </section>
          <section>
            <h2>Solvers and limits</h2>
            <ModelPicker
              settings={settings}
              agents={settings.agents}
              selection={draft}
              about="One solver each."
              onChange={change}
            />
            <div className="fields">
              {usesPipeline(draft) &&
                Object.entries(FIX_STAGE_LABELS).map(([stage, label]) => (
                  <Field
                    key={stage}
                    narrow
                    label={label}
                    options={[['', 'Its own model'], ...names.map((name): [string, string] => [name, name])]}
                    value={draft.stages[stage] ?? ''}
                    onChange={(model) => change({ stages: { ...draft.stages, [stage]: model } })}
                  />
                ))}
              {number('attempts', { label: 'Attempts on a case' })}
              {number('budget', { label: 'Budget, USD' })}
              {number('attemptBudget', {
                label: 'For each attempt',
                placeholder: 'No limit',
                optional: true,
              })}
              {number('steps', { label: 'Steps in an attempt' })}
              {number('minutes', { label: 'Minutes in an attempt' })}
            </div>
            <div className="start inline">
              <p className="wide" role="status">
                {fault ??
                  (asked.models.length ? (
                    <>
                      {count(asked.cases.length * asked.models.length * asked.attempts, 'attempt')},{' '}
                      <b>{formatUsd(asked.budgetUsd)} at most</b>
                    </>
                  ) : (
                    'No model is called.'
                  ))}
              </p>
              <button className="primary" disabled={!!fault || isStarting}>
                Start the evaluation
              </button>
            </div>
          </section>
        </div>
      </div>
    </form>
  );
}
