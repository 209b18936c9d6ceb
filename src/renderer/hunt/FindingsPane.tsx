import { useState } from 'react';
import { HAPPENING_WORDS, STATUS_WORDS } from '../../contract/findings-words.ts';
import type { Filing } from '../../contract/findings.ts';
import type { Finding } from '../../contract/hunt.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { runMenuCommand } from '../shell/commands.ts';
import { go, usePlace } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Facts } from '../ui/Facts.tsx';
import { List, ListRow } from '../ui/List.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Table } from '../ui/Table.tsx';
import { timeText } from '../ui/words.ts';
import { dryRun, makeCase, askToRecheck } from './actions.ts';
import type { HuntTabProps } from './draft.ts';
import { FilingDialog } from './FilingDialog.tsx';
import { findingLook, SEVERITIES } from './words.ts';

const output = (heading: string, text?: string) =>
  text?.trim() && (
    <section>
      <h2>{heading}</h2>
      <pre className="output" tabIndex={0}>
        {text.trimEnd()}
      </pre>
    </section>
  );

function FindingView({
  finding,
  tabProps,
  onFile,
}: {
  finding: Finding;
  tabProps: HuntTabProps;
  onFile: () => void;
}) {
  const { id, title, status, severity, method, signature, issue, history, log } = finding;
  const check = usePolled(id, () => lab.readFindingCheck({ ...tabProps.location, id }), 10_000);
  const button = (label: string, act: () => Promise<unknown>) => (
    <button className="small" onClick={() => runAction(act)}>
      {label}
    </button>
  );
  return (
    <div className="sheet finding" role="region" aria-label="Finding" tabIndex={0}>
      <section>
        <h2>{title}</h2>
        <div className="inline">
          <Badge {...SEVERITIES[severity]} />
          <span className="wide muted">{[STATUS_WORDS[status], method, id].join(' · ')}</span>
          {status === 'open' && !issue && (
            <button className="small" onClick={onFile}>
              File…
            </button>
          )}
          {status === 'open' && button('Mark as fixed', () => lab.markFixed({ ...tabProps.location, id }))}
          {button('Verify…', () => askToRecheck(tabProps, [id]))}
          {status !== 'open' && button('Make a case…', () => makeCase(tabProps, finding))}
        </div>
        <Facts
          of={{
            Inputs: <code>{signature.inputs}</code>,
            Precondition: signature.precondition,
            Expected: signature.assertion_that_fails,
            Actual: signature.actual_output,
            Environment: signature.env,
            Issue: issue?.url,
          }}
        />
      </section>
      {output('Its check', check.data ?? check.error)}
      {output('What the app printed', log)}
      <Table
        label="History"
        columns={['History', 'When', 'Note']}
        rows={history.map(({ what, at, note }) => [HAPPENING_WORDS[what], timeText(at), note])}
      />
    </div>
  );
}

export function FindingsPane(tabProps: HuntTabProps) {
  const { data: findings, error } = usePolled('findings', () => lab.listFindings(tabProps.location));
  const wanted = usePlace((state) => state.hunt.finding);
  const [filing, setFiling] = useState<Filing>();
  if (!findings) return <Pending what="The findings" error={error} />;
  const current = findings.find(({ id }) => id === wanted) ?? findings[0];
  if (!current)
    return (
      <Blank icon="bug" title="No findings">
        <p>Each bug that a hunt confirms is kept here, with a check that fails until it is fixed.</p>
        <button onClick={() => runMenuCommand('newHunt')}>Start a hunt</button>
      </Blank>
    );
  const standing = Object.entries(STATUS_WORDS).map(
    ([status, words]) => `${words}: ${findings.filter((each) => each.status === status).length}`,
  );
  const file = (ids?: string[]) => runAction(() => dryRun(tabProps, setFiling, ids));

  return (
    <>
      <div className="findings-bar inline">
        <span className="wide muted">{standing.join(' · ')}</span>
        <button onClick={() => file()}>File on GitHub…</button>
        <button className="primary" onClick={() => runAction(() => askToRecheck(tabProps))}>
          Verify fixes…
        </button>
      </div>
      <div className="findings">
        <List
          label="Findings"
          keys={findings.map(({ id }) => id)}
          current={current.id}
          onSelect={(finding) => go({ screen: 'hunt', tab: 'Findings', finding })}
          row={(index) => {
            const finding = findings[index]!;
            const about = [finding.method, !!finding.issue && `#${finding.issue.number}`];
            return <ListRow look={findingLook(finding)} title={finding.title} about={about} />;
          }}
        />
        <FindingView
          key={current.id}
          finding={current}
          tabProps={tabProps}
          onFile={() => file([current.id])}
        />
      </div>
      {filing && (
        <FilingDialog location={tabProps.location} filing={filing} onClose={() => setFiling(undefined)} />
      )}
    </>
  );
}
