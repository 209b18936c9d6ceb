import { useState } from 'react';
import type { Entry, Job } from '../../contract/events.ts';
import { formatUsd } from '../../contract/money.ts';
import type { Try } from '../../contract/race.ts';
import { lab } from '../lab/connection.ts';
import { withPath } from '../shell/ask.tsx';
import { runAction, showToast } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Diff } from '../ui/Diff.tsx';
import { Table } from '../ui/Table.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { lookOf } from '../ui/words.ts';
import { Transcript, useBlob } from './Transcript.tsx';

const TABS = ['Transcript', 'Diff', 'Tries'] as const;

interface Props {
  job: Job;
  name: string;
  capUsd: number;
  tries: number;
  /** This lane's events. */
  events: Entry[];
  spend?: { settledUsd: number; reservedUsd: number };
}

function Edit({ hash }: { hash: string }) {
  const patch = useBlob(hash);
  return patch !== undefined && <Diff patch={patch} />;
}

function TryResult({ number, accepted, stage, reasons, score }: Try) {
  return (
    <section>
      <h3>
        Try {number}: {accepted ? 'admitted' : `refused at ${stage}`}, scoring {score.total}
      </h3>
      {reasons.map(({ code, message }, index) => (
        <pre key={index} className="output">{`${code}: ${message}`}</pre>
      ))}
      <Table
        label={`Score of try ${number}`}
        columns={['The checks', '#Points']}
        rows={score.parts.map(({ name, points, of, note }) => [
          <span title={note}>{name}</span>,
          `${points} of ${of}`,
        ])}
      />
    </section>
  );
}

export function LaneColumn({
  job,
  name,
  capUsd,
  tries,
  events,
  spend: { settledUsd, reservedUsd } = { settledUsd: 0, reservedUsd: 0 },
}: Props) {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Transcript');
  const stage = events.findLast((event) => event.type === 'lane_stage');
  const end = events.find((event) => event.type === 'lane_ended');
  const edit = events.findLast((event) => event.type === 'edit');
  const tried = events.filter((event) => event.type === 'try_ended');
  const share = (usd: number) => ({ width: `${capUsd ? Math.min(100, (100 * usd) / capUsd) : 0}%` });
  const save = () =>
    withPath(
      { title: 'Save the transcript as ATIF', kind: 'new file', name: `${name}.atif.json` },
      async (out, replace) => {
        await lab.saveTranscript({ job: job.id, lane: name, out, replace });
        showToast('good', `Wrote ${out}`);
      },
    );

  return (
    <section className="lane" aria-label={`Lane ${name}`}>
      <header>
        <div className="inline">
          <h2 className="wide clipped">{name}</h2>
          <Badge role="status" {...lookOf(end?.ending ?? job.status)} />
        </div>
        <p className="muted state" title={end?.message}>
          {end?.message ?? `Try ${stage?.try ?? 1} of ${tries}: ${stage?.stage ?? 'writing'}`}
        </p>
        <div className="meter" aria-hidden="true">
          <i style={share(settledUsd)} />
          <i style={share(reservedUsd)} />
        </div>
        <div className="inline muted">
          <span className="wide">
            {capUsd || settledUsd ? `${formatUsd(settledUsd)} of ${formatUsd(capUsd)}` : 'Costs nothing'}
          </span>
          <button className="link" onClick={() => runAction(save)}>
            Save as ATIF…
          </button>
        </div>
      </header>
      <Tabs names={TABS} current={tab} onSelect={setTab}>
        {tab === 'Transcript' ? (
          <Transcript messages={events.filter((event) => event.type === 'message')} />
        ) : (
          <div className="sheet" tabIndex={0}>
            {tab === 'Diff' &&
              (edit ? (
                <Edit key={edit.patch} hash={edit.patch} />
              ) : (
                <p className="muted">The app has not been edited.</p>
              ))}
            {tab === 'Tries' &&
              (tried.length ? (
                tried.map((each) => <TryResult key={each.number} {...each} />)
              ) : (
                <p className="muted">No try has ended.</p>
              ))}
          </div>
        )}
      </Tabs>
    </section>
  );
}
