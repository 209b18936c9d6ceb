import { POOR_BASELINE } from '../../contract/baseline-words.ts';
import type { Entry, Job } from '../../contract/events.ts';
import type { Reason } from '../../contract/verdict.ts';
import { useJob } from '../lab/useJob.ts';
import { go } from '../shell/place.ts';
import { Badge } from '../ui/Badge.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Table } from '../ui/Table.tsx';
import { count, lookOf, timeText } from '../ui/words.ts';

interface BaselineResult {
  baseline?: { passed: number };
  setAside?: { test: string; why: string }[];
  reasons?: Reason[];
  error?: string;
}

const PHASE_LABELS = {
  install: 'installing',
  build: 'building',
  prepare: 'preparing data',
  start: 'starting',
  suite: 'running the suite',
  round: '',
};

/** What each copy is doing, or how its suite went. */
function copyRows(events: Entry[], { status }: Job): string[][] {
  const copies = new Map<string, string>();
  for (const event of events) {
    if (event.type === 'phase_started')
      copies.set(event.copy, `${status === 'running' ? '' : 'stopped while '}${PHASE_LABELS[event.phase]}`);
    if (event.type === 'suite_ran')
      copies.set(event.copy, `${event.passed} passed, ${event.failed} failed, ${event.notRun} not run`);
  }
  // The first copy runs only to find the port that the app listens on.
  if (copies.size > 1) copies.delete('baseline');
  return [...copies].sort();
}

export function BaselinePane({ id }: { id: string }) {
  const { job, events, error } = useJob(id);
  if (!job) return <Pending what="The baseline" error={error} />;
  const { baseline, setAside = [], reasons = [], error: fault } = (job.result ?? {}) as BaselineResult;
  const faults = [...reasons.map(({ message }) => message), ...(fault ? [fault] : [])];
  const notes = events
    .filter((event) => event.type === 'note')
    .sort((a, b) => Number(b.text.startsWith(POOR_BASELINE)) - Number(a.text.startsWith(POOR_BASELINE)));
  const hasSucceeded = job.status === 'finished' && !faults.length;
  const look = hasSucceeded
    ? { ...lookOf('done'), word: count(baseline?.passed ?? 0, 'test passes', 'tests pass') }
    : lookOf(faults.length ? 'failed' : job.status);

  return (
    <div className="sheet" tabIndex={0}>
      <section>
        <div className="inline">
          <Badge role="status" {...look} />
          <span className="wide muted">{timeText(job.startedAt)}</span>
          <button className="link" onClick={() => go({ screen: 'jobs', job: id })}>
            Timeline
          </button>
        </div>
        {faults.map((text) => (
          <Notice key={text} tone="bad">
            {text}
          </Notice>
        ))}
        {notes.map(({ seq, level, text }) => (
          <Notice key={seq} tone={level === 'warning' ? 'warn' : 'plain'}>
            {text}
          </Notice>
        ))}
        <Table label="Clean copies" columns={['Clean copy', 'Suite']} rows={copyRows(events, job)} />
      </section>
      {hasSucceeded && (
        <section>
          <h2>Tests set aside</h2>
          {setAside.length ? (
            <Table
              label="Tests set aside"
              columns={['Test', 'On clean code']}
              rows={setAside.map(({ test, why }) => [test, why])}
            />
          ) : (
            <p className="muted">None: every test passed all three times.</p>
          )}
        </section>
      )}
    </div>
  );
}
