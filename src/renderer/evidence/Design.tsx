import type { Design, DesignedSpec } from '../../contract/evidence.ts';
import { STANDING_WORDS } from '../../contract/evidence-words.ts';
import type { IdeaScope } from '../../contract/race.ts';
import { FileEditor } from '../editor/FileEditor.tsx';
import { lab } from '../lab/connection.ts';
import { saveAll } from '../lab/useText.ts';
import { editModel, setKey } from '../settings/actions.ts';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Field } from '../ui/Field.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { count, type Look } from '../ui/words.ts';
import { missingKeyVariable, toOptions, useChoices, useStart, useEvidenceForm } from './forms.ts';

const set = useEvidenceForm.setState;

export function DesignForm() {
  const { chosen, hosts, models, settings, error } = useChoices();
  const [isStarting, start] = useStart();
  if (!settings) return <Pending what="The settings" error={error} />;
  const { topic, host, designer, budget, designReport } = chosen;
  const search = chosen.search && !settings.search.keyMissing;
  const key = missingKeyVariable(settings, designer);
  const run = () =>
    lab.startDesign({
      topic,
      host,
      model: designer,
      budgetUsd: Number(budget),
      report: designReport,
      search,
    });

  return (
    <form className="sheet evidence-form" onSubmit={(event) => start(run, event)}>
      <p>
        A model turns public bug reports into a few ideas for this app. The one that you choose becomes a spec
        for a race.
      </p>
      {!models.length && (
        <Notice tone="plain" action={{ label: 'Add a model…', run: () => runAction(() => editModel()) }}>
          The designer needs a model.
        </Notice>
      )}
      {key && (
        <Notice tone="warn" action={{ label: 'Give the key…', run: () => runAction(() => setKey(key)) }}>
          {`${designer} has no key.`}
        </Notice>
      )}
      <div className="fields">
        <Field
          label="A behavior or topic"
          placeholder="Paging skips or repeats rows"
          value={topic}
          onChange={(topic) => set({ topic })}
        />
        <Field
          label="Host"
          narrow
          options={toOptions(hosts)}
          value={host}
          onChange={(host) => set({ host })}
        />
        <Field
          label="Model"
          narrow
          options={toOptions(models)}
          value={designer}
          onChange={(designer) => set({ designer })}
        />
        <Field
          label="Budget, USD"
          narrow
          type="number"
          value={budget}
          onChange={(budget) => set({ budget })}
        />
        <Field
          label="A report of your own"
          type="lines"
          rows={6}
          optional
          placeholder="Optional"
          value={designReport}
          onChange={(designReport) => set({ designReport })}
        />
        <div className="inline">
          <label className="inline">
            <input
              type="checkbox"
              checked={search}
              disabled={settings.search.keyMissing}
              onChange={({ target }) => set({ search: target.checked })}
            />
            Send the topic to Tavily, to find public reports
          </label>
          {settings.search.keyMissing && (
            <button
              type="button"
              className="link"
              onClick={() => runAction(() => setKey(settings.search.keyVariable))}
            >
              Its key is missing
            </button>
          )}
        </div>
      </div>
      <div>
        <button className="primary" disabled={isStarting || !designer}>
          Find ideas
        </button>
      </div>
    </form>
  );
}

const LOOKS: Record<IdeaScope, Omit<Look, 'word'>> = {
  qualified_before: { tone: 'good', icon: 'check' },
  not_measured: { tone: 'plain', icon: 'circle' },
  out_of_scope: { tone: 'bad', icon: 'cross' },
};

/** URLs are shown as text and not as links, because they come from untrusted pages. */
export function Ideas({ design }: { design: Design }) {
  const [isStarting, start] = useStart();
  const budgetUsd = Number(useEvidenceForm((typed) => typed.budget));
  return (
    <section>
      <h2>
        {count(design.ideas.length, 'idea')}, from{' '}
        {design.sources.length ? count(design.sources.length, 'report') : 'the topic alone'}
      </h2>
      <ol className="ideas" aria-label="Ideas">
        {design.ideas.map(({ title, behavior, standing, because, sources }, index) => (
          <li key={index}>
            <div className="inline">
              <h3 className="wide">{title}</h3>
              <Badge
                word={STANDING_WORDS[standing].replace(/^./, (first) => first.toUpperCase())}
                {...LOOKS[standing]}
              />
              <button
                className="small"
                disabled={isStarting || standing === 'out_of_scope'}
                onClick={() => start(() => lab.startSpec({ design: design.job, pick: index + 1, budgetUsd }))}
              >
                Write the spec
              </button>
            </div>
            <p>{behavior}</p>
            <p className="muted">{because}</p>
            {sources.map((source, at) => (
              <small key={at} className="muted">
                {[source.title, source.url].filter(Boolean).join(' · ')}
              </small>
            ))}
          </li>
        ))}
      </ol>
    </section>
  );
}

export function SpecEditor({ spec: { job, file } }: { spec: DesignedSpec }) {
  async function accept() {
    await saveAll();
    go({ screen: 'race', job: undefined, designed: await lab.acceptSpec(job) });
  }
  return (
    <section>
      <div className="inline">
        <h2>The spec</h2>
        <span className="wide muted">
          Read it, its grading rule too. What it names is confirmed again when you accept.
        </span>
        <button className="primary" onClick={() => runAction(accept)}>
          Accept, and set up the race
        </button>
      </div>
      <div className="spec-editor">
        <FileEditor what={{ spec: job }} path={file} />
      </div>
    </section>
  );
}
