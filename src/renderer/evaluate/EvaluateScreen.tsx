import './evaluate.css';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { runMenuCommand } from '../shell/commands.ts';
import { go, usePlace } from '../shell/place.ts';
import { List, ListRow } from '../ui/List.tsx';
import { count, timeOrDayText, lookOf } from '../ui/words.ts';
import { EvaluationForm } from './EvaluationForm.tsx';
import { EvaluationView } from './EvaluationView.tsx';

export function EvaluateScreen() {
  const { job } = usePlace((state) => state.evaluate);
  const rows = usePolled('evaluations', () => lab.listEvaluations()).data ?? [];
  return (
    <>
      <aside className="side" aria-label="Evaluations">
        <header>
          <h2>Evaluations</h2>
          <button className="small" onClick={() => runMenuCommand('newEvaluation')}>
            New
          </button>
        </header>
        {rows.length ? (
          <List
            label="Evaluations"
            keys={rows.map(({ id }) => id)}
            current={job}
            onSelect={(id) => go({ screen: 'evaluate', job: id })}
            row={(index) => {
              const { outcome, solvers, cases, startedAt } = rows[index]!;
              const title = `${solvers.join(', ')} on ${count(cases, 'case')}`;
              return <ListRow look={lookOf(outcome)} title={title} about={[timeOrDayText(startedAt)]} />;
            }}
          />
        ) : (
          <p>
            None yet. A blind spot in a suite is not the same as a hard task. An evaluation measures how hard
            your cases are.
          </p>
        )}
      </aside>
      <main className="screen">{job ? <EvaluationView key={job} id={job} /> : <EvaluationForm />}</main>
    </>
  );
}
