import { useState } from 'react';
import { secondsText, attemptReasons } from '../../contract/evaluation-words.ts';
import type { Evaluation, PricedAttempt } from '../../contract/evaluation.ts';
import { formatUsd } from '../../contract/money.ts';
import { useBlob } from '../race/Transcript.tsx';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Diff } from '../ui/Diff.tsx';
import { Facts } from '../ui/Facts.tsx';
import { List, ListRow } from '../ui/List.tsx';
import { lookOf, type Look } from '../ui/words.ts';
import { makeProbe } from './actions.ts';

function attemptLook({ outcome, job }: PricedAttempt, evaluation: Evaluation): Look {
  if (outcome !== 'pending') return lookOf(outcome);
  const isRunning = evaluation.outcome === 'running' && job === evaluation.jobs.at(-1);
  return isRunning ? lookOf('running') : { word: 'Pending', tone: 'plain', icon: 'circle' };
}

export function Patch({ hash }: { hash: string }) {
  const patch = useBlob(hash);
  return patch !== undefined && <Diff patch={patch} />;
}

function Detail({
  attempt,
  evaluation,
  name,
}: {
  attempt: PricedAttempt;
  evaluation: Evaluation;
  name?: string;
}) {
  const { id, outcome, job, lane, grade, patch, usd, heldUsd, ms, given, replacedBy } = attempt;
  return (
    <div className="sheet" tabIndex={0} role="region" aria-label={`Attempt ${id}`}>
      <section>
        <div className="inline">
          <h2>Attempt {id}</h2>
          <Badge {...attemptLook(attempt, evaluation)} />
          <span className="wide" />
          {job && (
            <button className="small" onClick={() => go({ screen: 'jobs', job, copy: lane })}>
              Transcript
            </button>
          )}
          {grade && (
            <button className="small" onClick={() => go({ screen: 'jobs', job: grade.job })}>
              Grading
            </button>
          )}
          {patch && (outcome === 'resolved' || outcome === 'unresolved') && (
            <button className="small" onClick={() => runAction(() => makeProbe(evaluation, attempt))}>
              Make a probe…
            </button>
          )}
        </div>
        <Facts
          of={{
            Case: name,
            Solver: attempt.solver,
            From: given?.from,
            Why: attemptReasons(attempt),
            Note: attempt.message,
            Cost: usd !== null && `${formatUsd(usd)}${heldUsd ? `, and ${formatUsd(heldUsd)} held` : ''}`,
            Time: ms !== null && secondsText(ms / 1000),
            'Made again as': replacedBy && `Attempt ${replacedBy}`,
            'Left out': grade?.ignored.join(', '),
          }}
        />
        {grade?.reasons.map(({ message }, at) => (
          <pre key={at} className="output">
            {message}
          </pre>
        ))}
      </section>
      {patch && (
        <section>
          <h2>Its patch</h2>
          <Patch key={patch} hash={patch} />
        </section>
      )}
    </div>
  );
}

export function Attempts({ evaluation }: { evaluation: Evaluation }) {
  const { results, cases } = evaluation;
  const [chosen, choose] = useState('1');
  const names = new Map(cases.map(({ id, name }) => [id, name]));
  const current = results.find(({ id }) => `${id}` === chosen);
  return (
    <div className="attempts">
      <List
        label="Attempts"
        keys={results.map(({ id }) => `${id}`)}
        current={chosen}
        onSelect={choose}
        row={(index) => {
          const each = results[index]!;
          return (
            <ListRow
              look={attemptLook(each, evaluation)}
              title={`${each.id}. ${names.get(each.case)}`}
              about={[each.solver]}
            />
          );
        }}
      />
      {current && <Detail attempt={current} evaluation={evaluation} name={names.get(current.case)} />}
    </div>
  );
}
