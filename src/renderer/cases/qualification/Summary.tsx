import { useEffect, useState } from 'react';
import type { Job } from '../../../contract/events.ts';
import type { Grade, Qualification } from '../../../contract/verdict.ts';
import type { CaseRun, CaseSummary } from '../../../contract/views.ts';
import { Badge } from '../../ui/Badge.tsx';
import { lookOf, timeText } from '../../ui/words.ts';
import type { Matrix } from '../../../contract/matrix/matrix.ts';
import { duration, isPending } from '../../../contract/matrix/words.ts';

const PROFILES = { admission: 'Admission', quick: 'Quick run' };

export type ShownRun = Pick<CaseRun, 'current'> & Partial<CaseRun & Pick<CaseSummary, 'standing'>>;

/** Says what a passed quick run does not establish. */
const quickPassCaveat = ({ standing }: ShownRun) =>
  standing === 'qualified'
    ? 'The case has passed admission too'
    : standing
      ? `Its admission was ${standing}: see History`
      : 'It ran no probe, and allows no export';

interface Props {
  job: Job;
  run: ShownRun;
  matrix: Matrix;
}

export function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return duration(now - since);
}

function progressText({ baseline, rows }: Matrix): string {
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

/** Returns a job's verdict and reasons. A job that failed or was interrupted has no result, only a cause. */
function jobOutcome(job: Job): Pick<Qualification, 'warnings'> & {
  verdict: string;
  reasons: { code: string; message: string }[];
} {
  const unfinished = (code: string, message: string) => ({
    verdict: job.kind === 'grade' ? 'undecided' : 'incomplete',
    reasons: [{ code, message }],
    warnings: [],
  });
  switch (job.status) {
    case 'running':
      return { verdict: 'running', reasons: [], warnings: [] };
    case 'finished': {
      const result = job.result as Qualification | Grade;
      if ('verdict' in result) return result;
      const warnings = result.ignored.length
        ? [`Left out, as tests or outside the source: ${result.ignored.join(', ')}`]
        : [];
      return { verdict: result.outcome, reasons: result.reasons, warnings };
    }
    case 'failed':
      return unfinished('error', (job.result as { error: string }).error);
    case 'interrupted':
      return unfinished('interrupted', 'The process that ran this job ended before it did. Start it again.');
  }
}

export function Summary({ job, run, matrix }: Props) {
  const { verdict, reasons, warnings } = jobOutcome(job);
  const { word, tone, icon } = lookOf(verdict);
  const running = verdict === 'running';
  const stale = !running && !run.current;
  const notesAt = (level: string) =>
    matrix.notes.filter((note) => note.level === level).map(({ text }) => text);
  const remarks = [...new Set([...warnings, ...notesAt('warning')])];
  const quickOnly = verdict === 'qualified' && (run.profile === 'quick' || job.kind === 'replay') && !stale;

  return (
    <section className="summary" aria-label="Verdict">
      <div className="headline">
        <Badge
          role="status"
          word={stale ? `${word}, out of date` : quickOnly ? `${word} (quick)` : word}
          tone={stale ? 'plain' : tone}
          icon={icon}
        />
        <span className="step">
          {job.kind === 'qualify'
            ? PROFILES[run.profile ?? 'admission']
            : job.kind === 'grade'
              ? 'Grade'
              : 'Replay'}
          {running && ` · ${progressText(matrix)}`}
          {quickOnly && ` · ${quickPassCaveat(run)}`}
          {stale && ' · The case or its host has changed since'}
        </span>
        {running && <ProgressBar {...matrix} />}
        <span className="time">
          {running ? <Elapsed since={job.startedAt} /> : timeText(job.startedAt)}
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
