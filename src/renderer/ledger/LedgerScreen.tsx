import './ledger.css';
import type { LedgerEntry } from '../../contract/ledger.ts';
import { formatUsd } from '../../contract/money.ts';
import { useJobs } from '../jobs/store.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { ask, withPath } from '../shell/ask.tsx';
import { runMenuCommand } from '../shell/commands.ts';
import { runAction, showToast } from '../shell/toasts.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Header } from '../ui/Header.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Table } from '../ui/Table.tsx';
import { count, timeText } from '../ui/words.ts';
import { Days, Shares } from './charts.tsx';

const reconcile = ({ id, model, at, usd }: LedgerEntry) =>
  ask({
    title: `Reconcile entry ${id}`,
    action: 'Settle',
    text: `Look up the call to ${model} of ${timeText(at)} on the provider's bill. It holds ${formatUsd(usd)} until then. A settled entry cannot change.`,
    fields: {
      billed: { label: 'What it cost, USD', type: 'number', hint: '0 if it was not billed.' },
      note: { label: 'Note', optional: true, placeholder: 'Where the amount came from' },
    },
    submit: ({ billed, note }) => lab.reconcile({ entry: id, usd: Number(billed), note }),
  });

const saveCsv = () =>
  withPath(
    { title: 'Save the ledger as CSV', kind: 'new file', name: 'ledger.csv' },
    async (out, replace) => {
      await lab.saveLedger(out, replace);
      showToast('good', `Wrote ${out}`);
    },
  );

export function LedgerScreen() {
  const { data: report, error } = usePolled('ledger', () => lab.readLedger(null), 3000);
  const jobs = useJobs((state) => state.jobs);
  if (!report?.calls) {
    return (
      <main className="screen">
        {report ? (
          <Blank icon="bars" title="Nothing has been spent">
            <p>
              Every call to a model is reserved here before it is made, and settled after. Qualifying and
              grading cost nothing.
            </p>
            <button onClick={() => runMenuCommand('newRace')}>Start a race</button>
          </Blank>
        ) : (
          <Pending what="The ledger" error={error} />
        )}
      </main>
    );
  }
  const uncertain = report.entries.filter(({ state }) => state === 'uncertain');

  return (
    <main className="screen">
      <Header
        title="Ledger"
        about={`${formatUsd(report.settledUsd)} settled and ${formatUsd(report.reservedUsd)} reserved, in ${count(report.calls, 'call')}`}
      >
        <button onClick={() => runAction(saveCsv)}>Save as CSV…</button>
      </Header>
      <div className="sheet ledger" tabIndex={0}>
        {uncertain.length > 0 && (
          <section>
            <div className="inline">
              <h2>Uncertain</h2>
              <span className="muted">
                These may have been billed. Each counts against the caps in full until you reconcile it.
              </span>
            </div>
            <Table
              label="Uncertain entries"
              columns={['Time', 'Model', 'Why', '#Reserved', '_Reconcile']}
              rows={uncertain.map((entry) => [
                ...[timeText(entry.at), entry.model, entry.note, formatUsd(entry.usd)],
                <button className="small" onClick={() => void reconcile(entry)}>
                  Reconcile…
                </button>,
              ])}
            />
          </section>
        )}
        <Days days={report.byDay} />
        <div className="halves">
          <Shares title="By model" rows={report.byModel.map((row) => ({ ...row, name: row.model }))} />
          <Shares
            title="By job"
            rows={report.byJob.map((row) => ({
              ...row,
              name: jobs?.find(({ id }) => id === row.job)?.title ?? row.job,
            }))}
          />
        </div>
        <section>
          <h2>Newest calls</h2>
          <Table
            label="Newest calls"
            columns={['Time', 'Model', 'Lane', 'For', 'State', '#Tokens in', '#Tokens out', '#Cost']}
            rows={report.entries
              .toReversed()
              .map(({ at, model, lane, purpose, state, reconciled, usage, usd }) => [
                ...[timeText(at), model, lane, purpose, reconciled ? 'reconciled' : state],
                ...[usage?.input.toLocaleString(), usage?.output.toLocaleString(), formatUsd(usd)],
              ])}
          />
        </section>
      </div>
    </main>
  );
}
