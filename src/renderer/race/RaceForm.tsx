import { useState, type FormEvent } from 'react';
import { formatUsd } from '../../contract/money.ts';
import type { Spec } from '../../contract/race.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { ModelPicker } from '../settings/ModelPicker.tsx';
import { MissingToolNotice } from '../shell/machine.tsx';
import { go, usePlace } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Field, type FieldLook } from '../ui/Field.tsx';
import { Header } from '../ui/Header.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { count } from '../ui/words.ts';
import { raceSettings, specOf, useRaceDraft, type RaceDraft } from './draft.ts';

const DesignedSpecFacts = ({ host, title, behavior, where, grading_rule }: Spec) => (
  <Facts
    of={{ Host: host, Title: title, Symptom: behavior, Where: where?.join(', '), 'Graded by': grading_rule }}
  />
);

export function RaceForm() {
  const [saved, change] = useRaceDraft();
  const { designed } = usePlace((state) => state.race);
  const { data, error } = usePolled('race', () => Promise.all([lab.listHosts(), lab.readSettings()]));
  const [hosts = [], settings] = data ?? [];
  const names = settings?.models.map(({ name }) => name) ?? [];
  const draft = saved && {
    ...saved,
    host: (hosts.find(({ name }) => name === saved.host) ?? hosts[0])?.name ?? '',
    models: saved.models.filter((name) => names.includes(name)),
    probeModel: names.includes(saved.probeModel) ? saved.probeModel : '',
  };
  const asked = draft?.models.length ? raceSettings(draft) : undefined;
  const plan = usePolled(JSON.stringify(asked) ?? '', async () => {
    if (!asked) return undefined;
    const { tries, steps, minutes } = asked;
    if (![tries, steps].every((each) => Number.isInteger(each) && each > 0) || tries > 20 || !minutes)
      throw new Error('Give 1 to 20 tries, a whole number of steps, and some minutes.');
    return lab.planRace(asked);
  });
  const [isStarting, setStarting] = useState(false);
  // This is not saved with the draft, so that it cannot discard a later race's work unnoticed.
  const [fresh, setFresh] = useState('');
  if (!draft || !settings) return <Pending what="The settings" error={error} />;

  const field = (name: Exclude<keyof RaceDraft, 'models' | 'agents' | 'walk'>, look: FieldLook) => (
    <Field {...look} value={draft[name]} onChange={(value) => change({ [name]: value })} />
  );
  function start(event: FormEvent) {
    event.preventDefault();
    if (!draft || !asked || !plan.data || isStarting) return;
    setStarting(true);
    runAction(async () =>
      go({
        screen: 'race',
        job: await lab
          .startRace(designed ?? specOf(draft), { ...asked, fresh: !!fresh })
          .finally(() => setStarting(false)),
      }),
    );
  }

  return (
    <form className="pane" onSubmit={start}>
      <Header
        title="New race"
        about="Each model works in a container of its own, with no network and no keys."
      />
      <MissingToolNotice part="docker">
        Agents run only in containers, and no Docker engine answers.
      </MissingToolNotice>
      {settings.problem && <Notice tone="bad">{settings.problem}</Notice>}
      <div className="sheet">
        <div className="halves">
          <section>
            <h2>The bug</h2>
            {designed ? (
              <DesignedSpecFacts {...designed} />
            ) : (
              <div className="fields">
                {field('host', { label: 'Host', options: hosts.map(({ name }) => [name, name]) })}
                {field('title', { label: 'Title', placeholder: 'Search misses words in capitals' })}
                {field('behavior', { label: 'What a user would see go wrong', type: 'lines' })}
                {field('where', { label: 'Where to look', placeholder: 'Optional', optional: true })}
                {field('why_tests_miss', {
                  label: 'Why the suite should miss it',
                  placeholder: 'Optional',
                  optional: true,
                })}
                {field('sources', {
                  label: 'A report that it is drawn from',
                  placeholder: 'Optional',
                  optional: true,
                })}
                {field('checks', {
                  label: 'What the checks should cover',
                  placeholder: 'Optional',
                  optional: true,
                })}
              </div>
            )}
          </section>
          <section>
            <h2>Models and limits</h2>
            <ModelPicker
              settings={settings}
              agents={settings.agents.filter((agent) => agent !== 'pipeline')}
              selection={draft}
              about="One lane each."
              onChange={change}
            />
            <div className="fields">
              <label className="inline">
                <input
                  type="checkbox"
                  checked={draft.walk}
                  onChange={({ target }) => change({ walk: target.checked })}
                />
                Add the walk as a lane. Only its referee is a model.
              </label>
              {field('budget', { label: 'Budget, USD', type: 'number', narrow: true })}
              {field('laneBudget', {
                label: 'For each lane',
                type: 'number',
                placeholder: 'An equal share',
                narrow: true,
                optional: true,
              })}
              {field('probeModel', {
                label: 'Who writes the probes and referees',
                options: [
                  ['', "Each lane's own model"],
                  ...names.map((name): [string, string] => [name, name]),
                ],
              })}
              {field('tries', { label: 'Tries', type: 'number', narrow: true })}
              {field('steps', { label: 'Steps', type: 'number', narrow: true })}
              {field('minutes', { label: 'Minutes', type: 'number', narrow: true })}
              <Field
                type="checkbox"
                label="Start anew"
                hint="Otherwise the same race goes on, if it is unfinished."
                value={fresh}
                onChange={setFresh}
              />
            </div>
            {plan.error && <Notice tone="bad">{plan.error}</Notice>}
            {!!plan.data?.warnings.length && <Notice tone="warn">{plan.data.warnings.join('\n')}</Notice>}
            <div className="start inline">
              <p className="wide" role="status">
                {plan.data ? (
                  <>
                    {count(plan.data.lanes.length, 'lane')}, <b>{formatUsd(plan.data.maxUsd)} at most</b>
                  </>
                ) : (
                  !asked && 'Choose at least one model.'
                )}
              </p>
              <button className="primary" disabled={!plan.data || isStarting}>
                Start the race
              </button>
            </div>
          </section>
        </div>
      </div>
    </form>
  );
}
