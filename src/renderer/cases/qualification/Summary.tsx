import { useEffect, useState } from 'react';
import type { CaseSummary } from '../../../contract/calls.ts';
import type { Job } from '../../../contract/events.ts';
import type { Qualification } from '../../../contract/verdict.ts';
import { Icon } from '../../ui/Icon.tsx';
import { LOOKS } from '../verdicts.ts';
import type { Matrix } from '../../../contract/matrix/matrix.ts';
import { duration, isPending } from '../../../contract/matrix/words.ts';

const PROFILES = { admission: 'Admission', quick: 'Quick run' };
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

interface Props {
  job: Job;
  last: NonNullable<CaseSummary['last']>;
  matrix: Matrix;
}

function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return duration(now - since);
}

function stepOf({ baseline, rows }: Matrix): string {
  if (baseline && baseline.done < baseline.of) {
    return `Taking the host's baseline, ${baseline.done} of ${baseline.of} runs done`;
  }
  if (rows.length === 0) return 'Preparing';
  return `${rows.filter((row) => !isPending(row)).length} of ${rows.length} copies done`;
}

/** Counts a step for each copy's set-up and suite, and one for each round. */
function ProgressBar({ rows }: Matrix) {
  const steps = rows.reduce((sum, row) => sum + 1 + row.copy.rounds, 0);
  const done = rows.reduce((sum, row) => sum + (isPending(row) ? row.rounds : 1 + row.copy.rounds), 0);
  return <progress aria-label="Progress" max={steps || 1} value={done} />;
}

/** How a job stands. One that broke off has no result, only a cause. */
function outcomeOf(job: Job): Pick<Qualification, 'warnings'> & {
  verdict: keyof typeof LOOKS;
  reasons: { code: string; message: string }[];
} {
  const brokeOff = (code: string, message: string) => ({
    verdict: 'incomplete' as const,
    reasons: [{ code, message }],
    warnings: [],
  });
  switch (job.status) {
    case 'running':
      return { verdict: 'running', reasons: [], warnings: [] };
    case 'finished':
      return job.result as Qualification;
    case 'failed':
      return brokeOff('error', (job.result as { error: string }).error);
    case 'interrupted':
      return brokeOff('interrupted', 'The process that ran this job ended before it did. Qualify again.');
  }
}

export function Summary({ job, last, matrix }: Props) {
  const { verdict, reasons, warnings } = outcomeOf(job);
  const { word, tone, icon } = LOOKS[verdict];
  const running = verdict === 'running';
  const stale = !running && !last.current;
  const noted = (level: string) =>
    matrix.notes.filter((note) => note.level === level).map(({ text }) => text);
  const remarks = [...new Set([...warnings, ...noted('warning')])];
  const quickOnly = verdict === 'qualified' && last.profile === 'quick' && !stale;

  return (
    <section className="summary" aria-label="Verdict">
      <div className="headline">
        <strong role="status" className={`verdict ${stale ? 'plain' : tone}`}>
          <Icon name={icon} />
          {stale ? `${word}, out of date` : word}
        </strong>
        <span className="step">
          {PROFILES[last.profile]}
          {running && ` · ${stepOf(matrix)}`}
          {quickOnly && ' · Qualify in full to allow an export'}
          {stale && ' · The case or its host has changed since'}
        </span>
        {running && <ProgressBar {...matrix} />}
        <span className="time">
          {running ? <Elapsed since={job.startedAt} /> : WHEN.format(job.startedAt)}
          {job.status === 'finished' && job.endedAt !== null && ` · ${duration(job.endedAt - job.startedAt)}`}
        </span>
      </div>
      {reasons.length + remarks.length > 0 && (
        <ul tabIndex={0} aria-label="Reasons and warnings">
          {reasons.map(({ code, message }, index) => (
            <li key={index} className={tone}>
              <code>{code}</code>
              <span>{message}</span>
            </li>
          ))}
          {remarks.map((text) => (
            <li key={text} className="warn">
              <code>warning</code>
              <span>{text}</span>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
