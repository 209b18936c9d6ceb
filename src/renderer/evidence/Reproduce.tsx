import { create } from 'zustand';
import { SIGNATURE_QUESTIONS } from '../../contract/evidence-words.ts';
import type { Reproduction, BugSignature } from '../../contract/evidence.ts';
import { lab } from '../lab/connection.ts';
import { withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Field } from '../ui/Field.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { lookOf } from '../ui/words.ts';
import { toOptions, useChoices, useStart, useEvidenceForm, type EvidenceForm } from './forms.ts';

const set = useEvidenceForm.setState;

/**
 * The form values of each reproduction started in this window, so that it can be restarted with the missing parts
 * added.
 */
const formByJob = new Map<string, EvidenceForm>();

async function begin(typed: EvidenceForm, given?: Partial<BugSignature>): Promise<string> {
  const { report, host, reader, budget } = typed;
  const job = await lab.startReproduction({
    report,
    host,
    model: reader || undefined,
    budgetUsd: Number(budget),
    given,
  });
  if (!given) formByJob.set(job, typed);
  return job;
}

export function ReproduceForm() {
  const { chosen, hosts, models, settings, error } = useChoices();
  const [isStarting, start] = useStart();
  if (!settings) return <Pending what="The settings" error={error} />;
  return (
    <form className="sheet evidence-form" onSubmit={(event) => start(() => begin(chosen), event)}>
      <p>A report of a real bug becomes a check that fails every time. With a fix, that becomes a case.</p>
      <div className="fields">
        <Field
          label="The report"
          type="lines"
          rows={12}
          hint="Secrets and personal data are replaced before it is stored or sent to a model. Names in prose are not."
          value={chosen.report}
          onChange={(report) => set({ report })}
        />
        <Field
          label="Host with the bug"
          narrow
          options={toOptions(hosts)}
          value={chosen.host}
          onChange={(host) => set({ host })}
        />
        <Field
          label="Model"
          narrow
          options={[['', 'None: rules alone'], ...toOptions(models)]}
          value={chosen.reader}
          onChange={(reader) => set({ reader })}
        />
        <Field
          label="Budget, USD"
          narrow
          type="number"
          value={chosen.budget}
          onChange={(budget) => set({ budget })}
        />
      </div>
      <div>
        <button className="primary" disabled={isStarting}>
          Reproduce
        </button>
      </div>
    </form>
  );
}

/** For each job, what the user has typed for the parts that its report lacks. */
const useGiven = create<Record<string, Partial<BugSignature>>>(() => ({}));

function MissingPartsForm({
  job,
  missing,
  typed,
}: Pick<Reproduction, 'job' | 'missing'> & { typed: EvidenceForm }) {
  const given = useGiven((all) => all[job]) ?? {};
  const [isStarting, start] = useStart();
  return (
    <form className="evidence-form" onSubmit={(event) => start(() => begin(typed, given), event)}>
      <div className="fields">
        {missing.map((part) => (
          <Field
            key={part}
            label={SIGNATURE_QUESTIONS[part]}
            value={given[part] ?? ''}
            onChange={(text) => useGiven.setState({ [job]: { ...given, [part]: text } })}
          />
        ))}
        <div>
          <button className="primary" disabled={isStarting}>
            Go on
          </button>
        </div>
      </div>
    </form>
  );
}

function Steps({ dir, outcome, pinned }: Reproduction & { dir: string }) {
  const [isStarting, start] = useStart();
  const takeFix = () =>
    withPath({ title: 'Choose the patch that fixes it', kind: 'file' }, async (fix) =>
      go({ screen: 'evidence', job: await lab.resumeReproduction({ case: dir, fix }) }),
    );
  return (
    <div className="inline">
      <button onClick={() => go({ screen: 'cases', dir, tab: outcome === 'fixed' ? 'Overview' : 'Edit' })}>
        {pinned ? 'Open the case' : 'Edit the check'}
      </button>
      {!pinned && (
        <button
          className="primary"
          disabled={isStarting}
          onClick={() => start(() => lab.resumeReproduction({ case: dir }))}
        >
          Run the check
        </button>
      )}
      {pinned && outcome !== 'fixed' && (
        <button className="primary" onClick={() => runAction(takeFix)}>
          Add a fix…
        </button>
      )}
    </div>
  );
}

export function Reproduced({ result }: { result: Reproduction }) {
  const { outcome, message, signature, missing, redacted, pinned = {}, dir, job, qualification } = result;
  const typed = formByJob.get(job);
  const reasons = qualification?.reasons.map((reason) => reason.message) ?? [];
  const shown = (text?: string) =>
    text ? <span className="lines">{text.replace(/^```.*\n?/gm, '').trim()}</span> : 'Not in the report';
  return (
    <>
      <Notice tone={lookOf(outcome).tone}>{[message, ...reasons].join('\n')}</Notice>
      {missing.length > 0 && typed && <MissingPartsForm job={job} missing={missing} typed={typed} />}
      {dir && <Steps {...result} dir={dir} />}
      <section>
        <h2>Signature</h2>
        <Facts
          of={{
            Inputs: shown(signature.inputs),
            Precondition: shown(signature.precondition),
            'Should happen': shown(signature.assertion_that_fails),
            Happens: shown(signature.actual_output),
            'Depends on': shown(signature.env),
            Replaced: Object.entries(redacted)
              .map(([kind, number]) => `${kind}: ${number}`)
              .join(', '),
            ...Object.fromEntries(
              Object.entries(pinned).map(([name, hash]) => [`Pin of ${name}`, <code>{hash}</code>]),
            ),
          }}
        />
      </section>
    </>
  );
}
