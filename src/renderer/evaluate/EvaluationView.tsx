import { useState } from 'react';
import { formatUsd } from '../../contract/money.ts';
import { CancelButton } from '../jobs/CancelButton.tsx';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { runAction } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Header } from '../ui/Header.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { count, lookOf, timeText } from '../ui/words.ts';
import { askToRegrade, askToResume, save } from './actions.ts';
import { Attempts } from './Attempts.tsx';
import { Rates } from './Rates.tsx';

const TABS = ['Rates', 'Attempts'] as const;

export function EvaluationView({ id }: { id: string }) {
  const { data: evaluation, error } = usePolled(id, () => lab.readEvaluation(id), 1500);
  const [tab, setTab] = useState<(typeof TABS)[number]>('Rates');
  if (!evaluation) return <Pending what="The evaluation" error={error} />;
  const { outcome, stopped, cases, byModel, results, jobs, settledUsd, reservedUsd, budgetUsd } = evaluation;
  const total = (key: 'attempts' | 'errors') => byModel.reduce((sum, row) => sum + row[key], 0);
  const wanted = results.filter(({ replacedBy }) => !replacedBy).length;
  const newest = jobs.at(-1) ?? id;
  const standing = [
    `${total('attempts')} of ${count(wanted, 'attempt')} graded`,
    total('errors') && count(total('errors'), 'error'),
    evaluation.solvers.length && `${formatUsd(settledUsd)} spent of ${formatUsd(budgetUsd)}`,
    reservedUsd &&
      `${formatUsd(reservedUsd)} held for calls ${outcome === 'running' ? 'under way or ' : ''}of unknown cost`,
  ];

  return (
    <>
      <Header
        title={`${byModel.map(({ solver }) => solver).join(', ')} on ${count(cases.length, 'case')}`}
        about={`Evaluation · ${timeText(evaluation.startedAt)} · ${evaluation.id}`}
      >
        <button onClick={() => runAction(() => save(evaluation))}>Save as CSV and JSON…</button>
        {outcome === 'running' ? (
          <CancelButton key={newest} job={newest} />
        ) : (
          <button onClick={() => runAction(() => askToRegrade(evaluation))}>Regrade…</button>
        )}
        {outcome === 'incomplete' && (
          <button className="primary" onClick={() => runAction(() => askToResume(evaluation))}>
            Resume…
          </button>
        )}
      </Header>
      <section className="standing inline" aria-label="Outcome">
        <Badge role="status" {...lookOf(outcome)} />
        <span className="wide">{standing.filter(Boolean).join(' · ')}</span>
      </section>
      {outcome === 'incomplete' && stopped && <Notice tone="warn">{stopped}</Notice>}
      <Tabs names={TABS} current={tab} onSelect={setTab}>
        {tab === 'Rates' ? <Rates evaluation={evaluation} /> : <Attempts evaluation={evaluation} />}
      </Tabs>
    </>
  );
}
