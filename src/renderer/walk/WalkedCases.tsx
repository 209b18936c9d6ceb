import { useState } from 'react';
import type { Decision, WalkedCase } from '../../contract/walk-views.ts';
import type { Candidate } from '../../contract/walk.ts';
import { showCase } from '../cases/actions.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { ask } from '../shell/ask.tsx';
import { runAction } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Diff } from '../ui/Diff.tsx';
import { List, ListRow } from '../ui/List.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import type { Look } from '../ui/words.ts';

function lookOfCase({ at, decision, unconfirmed }: WalkedCase): Look {
  if (!at) return { word: 'Folder gone', tone: 'plain', icon: 'dash' };
  if (decision === 'dropped') return { word: 'Dropped', tone: 'plain', icon: 'dash' };
  if (decision === 'kept') return { word: 'Kept', tone: 'good', icon: 'check' };
  return unconfirmed
    ? { word: 'Needs your decision', tone: 'warn', icon: 'warning' }
    : { word: 'Not reviewed', tone: 'plain', icon: 'circle' };
}

function CaseDetail({ job, kase }: { job: string; kase: WalkedCase }) {
  const { dir, at, title, decision, unconfirmed, expectedBecause } = kase;
  if (!at) {
    return (
      <Blank icon="dash" title="This case has been moved or deleted">
        <p>It was in {dir}.</p>
      </Blank>
    );
  }
  const decide = (to: Decision) => lab.decideCase({ job, dir, decision: to });
  const drop = () =>
    ask({
      title: 'Drop this case?',
      action: 'Drop',
      text: `"${title}" leaves Cases, and its folder moves to "dropped" in the workspace. You can put it back from here.`,
      submit: () => decide('dropped'),
    });
  const isDropped = decision === 'dropped';

  return (
    <section className="pane" aria-label="Selected case">
      <div className="walk-bar inline">
        <h2 className="wide clipped" title={title}>
          {title}
        </h2>
        <Badge role="status" {...lookOfCase(kase)} />
        {!isDropped && (
          <button onClick={() => runAction(() => showCase(dir, 'Overview'))}>Open in Cases</button>
        )}
        {/* One button for both ways, so that the focus stays on it. */}
        <button onClick={() => runAction(isDropped ? () => decide('undecided') : drop)}>
          {isDropped ? 'Put back' : 'Drop…'}
        </button>
        {!isDropped && (
          <button
            className={decision === 'kept' ? undefined : 'primary'}
            onClick={() => runAction(() => decide(decision === 'kept' ? 'undecided' : 'kept'))}
          >
            {decision === 'kept' ? 'Undo keep' : 'Keep'}
          </button>
        )}
      </div>
      <div key={dir} className="sheet" tabIndex={0}>
        {isDropped && <Notice tone="plain">Its folder is now {at}</Notice>}
        <section>
          <h3>Why the clean behavior is the right one</h3>
          {unconfirmed && decision === 'undecided' ? (
            <Notice tone="warn">
              <b>{expectedBecause || 'The case does not say.'}</b>
              {'\nA change can be a correction. Keep the case only if the report describes a real fault.'}
            </Notice>
          ) : (
            <p>{expectedBecause || 'The case does not say.'}</p>
          )}
        </section>
        <div className="halves">
          <section>
            <h3>Report</h3>
            <pre className="output">{kase.report.trim()}</pre>
          </section>
          <section>
            <h3>Bug</h3>
            <Diff patch={kase.bug} />
          </section>
        </div>
      </div>
    </section>
  );
}

interface Props {
  job: string;
  candidates: Candidate[];
  isRunning: boolean;
}

export function WalkedCases({ job, candidates, isRunning }: Props) {
  const { data: cases, error } = usePolled(job, () => lab.listWalkedCases(job));
  const [picked, pick] = useState<string>();
  if (!cases) return <Pending what="The cases" error={error} />;
  const current = cases.find(({ dir }) => dir === picked) ?? cases[0];
  if (!current) {
    return (
      <Blank
        icon={isRunning ? 'spinner' : 'funnel'}
        title={isRunning ? 'No cases yet' : 'No cases were made'}
      >
        <p>
          {isRunning
            ? 'Each shows here once it has passed admission. The blind spots come first.'
            : 'The blind spots say what the suite misses, and the candidates what became of each site.'}
        </p>
      </Blank>
    );
  }
  const shapesOf = (dir: string) =>
    candidates.flatMap((each) => (each.dir === dir ? each.shape : [])).join(' + ');
  return (
    <div className="walk-split">
      <div className="side">
        <List
          label="Cases made"
          keys={cases.map(({ dir }) => dir)}
          current={current.dir}
          onSelect={pick}
          row={(index) => {
            const kase = cases[index]!;
            return <ListRow look={lookOfCase(kase)} title={kase.title} about={[shapesOf(kase.dir)]} />;
          }}
        />
      </div>
      <CaseDetail job={job} kase={current} />
    </div>
  );
}
