import type { HarnessEvaluation, ScoredHarness } from '../../contract/harness.ts';
import { reveal } from '../cases/actions.ts';
import { useJob } from '../lab/useJob.ts';
import { Badge } from '../ui/Badge.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Table } from '../ui/Table.tsx';
import { lookOf, baseName } from '../ui/words.ts';

function Harness({ file, verdict, score, reasons, warnings }: ScoredHarness) {
  const look = lookOf(verdict);
  return (
    <section aria-label={file}>
      <h2>
        {file} <Badge {...look} word={score ? `${look.word}: ${score.total} of 100` : look.word} />
      </h2>
      {reasons.map(({ code, message }) => (
        <Notice key={code} tone={look.tone === 'good' ? 'plain' : look.tone}>
          <code>{code}</code> {message}
        </Notice>
      ))}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {score && (
        <Table
          label={`Points of ${file}`}
          columns={['Part', '#Points', 'Why']}
          rows={score.parts.map(({ name, points, of, note }) => [name, `${points} of ${of}`, note])}
        />
      )}
    </section>
  );
}

export function HarnessResult({ id }: { id: string }) {
  const { job, events, error } = useJob(id);
  if (!job) return <Pending what="The scores" error={error} />;
  if (job.status === 'running')
    return (
      <Blank icon="spinner" title="Scoring">
        <p>{events.findLast((event) => event.type === 'note')?.text ?? 'Waiting for a core.'}</p>
      </Blank>
    );
  const result = (job.result ?? {}) as Partial<HarnessEvaluation> & { error?: string };
  const { files: [file, ...others] = [], warnings = [], harnesses = [] } = result;
  return (
    <div className="sheet" tabIndex={0}>
      {file ? (
        <Notice tone="plain" action={reveal(file)}>
          The scores and advice are also in {[file, ...others].map(baseName).join(' and ')}.
        </Notice>
      ) : (
        <Notice tone="bad">{result.error ?? 'The job was interrupted. Start it again.'}</Notice>
      )}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {harnesses.map((harness) => (
        <Harness key={harness.file} {...harness} />
      ))}
    </div>
  );
}
