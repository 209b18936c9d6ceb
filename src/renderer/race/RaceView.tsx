import { duration } from '../../contract/matrix/words.ts';
import { formatUsd } from '../../contract/money.ts';
import type { Race } from '../../contract/race.ts';
import { showCase } from '../cases/actions.ts';
import { Elapsed } from '../cases/qualification/Summary.tsx';
import { CancelButton } from '../jobs/CancelButton.tsx';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { useJob } from '../lab/useJob.ts';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Header } from '../ui/Header.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { lookOf, timeText } from '../ui/words.ts';
import { LaneColumn } from './LaneColumn.tsx';

export function RaceView({ id, onBack }: { id: string; onBack: () => void }) {
  const { job, events, error } = useJob(id);
  const spend = usePolled(id, () => lab.readLedger(id), 1000).data;
  const plan = events.find((event) => event.type === 'race_planned');
  if (!job || !plan) return <Pending what="The race" error={error} />;
  const isRunning = job.status === 'running';
  const result = (job.result ?? {}) as Partial<Race> & { error?: string };
  const delivered = result.case;
  // Skip the first note, which repeats the cost shown above. A note about a retry is shown only while it is the latest
  // event.
  const note = events
    .filter((event) => event.type === 'note')
    .slice(1)
    .findLast(({ level, seq }) => level === 'warning' || (isRunning && seq === events.at(-1)?.seq));
  // The lanes' spend, unlike the job's own, includes that of the jobs which this one resumed.
  const total = (part: 'settledUsd' | 'reservedUsd') =>
    spend?.byLane.reduce((sum, lane) => sum + lane[part], 0) ?? 0;
  const hasLanes = events.some(({ type }) => type === 'lane_started');

  return (
    <>
      <Header title={plan.title} about={`Race · ${timeText(job.startedAt)} · ${id}`}>
        <button onClick={onBack}>All races</button>
        <button onClick={() => go({ screen: 'jobs', job: id })}>Timeline</button>
        {isRunning && <CancelButton job={id} />}
        {delivered && (
          <button className="primary" onClick={() => runAction(() => showCase(delivered, 'Overview'))}>
            Open the case
          </button>
        )}
      </Header>
      <section className="standing inline" aria-label="Outcome">
        <Badge role="status" {...lookOf(result.outcome ?? job.status)} />
        <span className="wide">
          {formatUsd(total('settledUsd'))} spent of {formatUsd(plan.maxUsd)} at most
          {total('reservedUsd') > 0 &&
            `, and ${formatUsd(total('reservedUsd'))} held for calls ${isRunning ? 'under way or ' : ''}of unknown cost`}
        </span>
        {isRunning ? <Elapsed since={job.startedAt} /> : job.endedAt && duration(job.endedAt - job.startedAt)}
      </section>
      {result.error && <Notice tone="bad">{result.error}</Notice>}
      {note && <Notice tone={note.level === 'warning' ? 'warn' : 'plain'}>{note.text}</Notice>}
      {hasLanes ? (
        <div className="lanes">
          {plan.lanes.map((lane) => (
            <LaneColumn
              key={lane.name}
              job={job}
              {...lane}
              tries={plan.tries}
              events={events.filter((event) => 'lane' in event && event.lane === lane.name)}
              spend={spend?.byLane.find((each) => each.lane === lane.name)}
            />
          ))}
        </div>
      ) : isRunning ? (
        <Blank icon="spinner" title="Preparing the host">
          <p>The lanes start once it has an image, an install and a baseline. Nothing is spent until then.</p>
        </Blank>
      ) : (
        <Blank icon="flag" title="No lane started" />
      )}
    </>
  );
}
