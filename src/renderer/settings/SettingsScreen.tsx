import { formatUsd } from '../../contract/money.ts';
import type { SettingsView } from '../../contract/views.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { ask, withPath } from '../shell/ask.tsx';
import { refreshDiagnoses, MissingToolNotice, useMachine } from '../shell/machine.tsx';
import { runAction, showToast } from '../shell/toasts.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Field } from '../ui/Field.tsx';
import { Header } from '../ui/Header.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Table } from '../ui/Table.tsx';
import { setKey, askToTrustSigner } from './actions.ts';
import { Models } from './Models.tsx';

function Limits({ usdPerDay, sandbox }: SettingsView) {
  const changeCap = () =>
    ask({
      title: 'The cap for a day',
      action: 'Save',
      fields: {
        cap: {
          label: 'USD for each UTC day',
          type: 'number',
          value: usdPerDay?.toString(),
          optional: true,
          hint: 'Leave it empty for no cap. A race under way keeps the cap that it started with.',
        },
      },
      submit: ({ cap }) => lab.setDayCap(cap ? Number(cap) : null),
    });
  return (
    <div className="halves">
      <section>
        <h2>Cap for a day</h2>
        <p>
          {usdPerDay === null
            ? 'There is none. Each race has its own budget.'
            : `All jobs together may spend ${formatUsd(usdPerDay)} in a UTC day.`}{' '}
          <button className="link" onClick={() => void changeCap()}>
            Change…
          </button>
        </p>
      </section>
      <section>
        <h2>Sandbox</h2>
        <Field
          label="Where your own cases run"
          hint="What models or other people wrote runs in Docker whatever this says."
          options={[
            ['', 'In Docker if an engine answers, else locally'],
            ['docker', 'Always in Docker'],
            ['local', 'As local processes'],
          ]}
          value={sandbox ?? ''}
          onChange={(kind) =>
            runAction(() => lab.setSandbox(kind === 'docker' || kind === 'local' ? kind : null))
          }
        />
      </section>
    </div>
  );
}

const Search = ({ keyVariable, keyMissing }: SettingsView['search']) => (
  <section>
    <h2>Search</h2>
    <p>
      Tavily finds public reports for a design, and looks for a report's wording.{' '}
      {keyMissing ? `${keyVariable} is not set.` : `Its key is in ${keyVariable}.`}{' '}
      <button className="link" onClick={() => runAction(() => setKey(keyVariable))}>
        Set its key…
      </button>
    </p>
  </section>
);

function Signers({ signer, trusted }: SettingsView) {
  const save = () =>
    withPath(
      { title: 'Save your public key', kind: 'new file', name: 'signer.pub' },
      async (out, replace) => {
        await lab.savePublicKey(out, replace);
        showToast('good', `Wrote ${out}`);
      },
    );
  return (
    <section>
      <div className="inline">
        <h2 className="wide">Signers</h2>
        <button className="small" onClick={() => runAction(save)}>
          Save your public key…
        </button>
        <button className="small" onClick={() => runAction(askToTrustSigner)}>
          Trust a signer…
        </button>
      </div>
      <Table
        label="Signers"
        columns={['Name', 'Fingerprint', '_Actions']}
        rows={[
          ['This workspace', <code>{signer}</code>, null],
          ...trusted.map(({ name, fingerprint }) => [
            name,
            <code>{fingerprint}</code>,
            <button
              className="small"
              aria-label={`Remove ${name}`}
              onClick={() => runAction(() => lab.forgetSigner(name))}
            >
              Remove
            </button>,
          ]),
        ]}
      />
    </section>
  );
}

function Machine() {
  const findings = useMachine((state) => state.findings) ?? [];
  return (
    <section>
      <div className="inline">
        <h2 className="wide">This machine</h2>
        <button className="small" onClick={() => runAction(refreshDiagnoses)}>
          Look again
        </button>
      </div>
      <MissingToolNotice part="browser">
        There is no browser, so local copies can run only tests and checks that use the API.
      </MissingToolNotice>
      <Facts
        of={Object.fromEntries(
          findings
            .filter(({ name }) => name !== 'electron')
            .map(({ name, detail, remedy }) => [name, remedy ? `${detail}. ${remedy}` : detail]),
        )}
      />
    </section>
  );
}

export function SettingsScreen() {
  const { data, error } = usePolled('settings', () => lab.readSettings());
  return (
    <main className="screen">
      <Header title="Settings" about={data?.file} />
      {data ? (
        <div className="sheet">
          {data.problem && <Notice tone="bad">{data.problem}</Notice>}
          <Models models={data.models} />
          <Limits {...data} />
          <Search {...data.search} />
          <Signers {...data} />
          <Machine />
        </div>
      ) : (
        <Pending what="The settings" error={error} />
      )}
    </main>
  );
}
