import type { FixRun } from '../../contract/fix.ts';
import { formatUsd } from '../../contract/money.ts';
import { reveal } from '../cases/actions.ts';
import { useJob } from '../lab/useJob.ts';
import { useBlob } from '../race/Transcript.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Facts } from '../ui/Facts.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { lookOf } from '../ui/words.ts';
import { Patch } from './Attempts.tsx';

const Report = ({ hash }: { hash: string }) => <pre className="output">{useBlob(hash)}</pre>;

/** Each stage's report, as soon as the stage has ended. */
export function FixResult({ id }: { id: string }) {
  const { job, events, error } = useJob(id);
  if (!job) return <Pending what="The fix" error={error} />;
  const result = (job.result ?? {}) as Partial<FixRun> & { error?: string };
  const reports = events.filter((event) => event.type === 'lane_report');
  const patch = events.findLast((event) => event.type === 'edit')?.patch;
  if (job.status === 'running' && !reports.length)
    return (
      <Blank icon="spinner" title="Analysing">
        <p>Each stage's report shows here when the stage ends. The timeline has every step.</p>
      </Blank>
    );
  return (
    <div className="sheet" tabIndex={0}>
      {result.error && <Notice tone="bad">{result.error}</Notice>}
      {result.outcome && result.dir && (
        <section>
          <Notice tone={lookOf(result.outcome).tone} action={reveal(result.dir)}>
            {result.message}
          </Notice>
          <Facts of={{ 'Patches and reports': result.dir, Cost: formatUsd(result.settledUsd ?? 0) }} />
        </section>
      )}
      {reports.map(({ seq, title, text }) => (
        <section key={seq}>
          <h2>{title}</h2>
          <Report hash={text} />
        </section>
      ))}
      {patch && (
        <section>
          <h2>The newest change</h2>
          <Patch key={patch} hash={patch} />
        </section>
      )}
    </div>
  );
}
