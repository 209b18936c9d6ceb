import { memo } from 'react';
import type { Entry, Job } from '../../contract/events.ts';
import { Evidence } from './Evidence.tsx';
import { MessageDetail, PatchDetail, StageDetail, TryDetail } from './LaneDetail.tsx';
import type { TrackRow } from './rows.ts';
import { FactList, Log, NoResult } from './Text.tsx';
import { clock, stepWords } from './words.ts';

export const StepDetail = memo(function StepDetail({
  row,
  step,
}: {
  row: TrackRow;
  step: Entry | undefined;
}) {
  const { job } = row.outline;
  if (step?.type === 'check_ran')
    return <Evidence job={job.id} copy={step.copy} check={step.check} round={step.round} />;
  if (step?.type === 'suite_ran') return <Evidence job={job.id} copy={step.copy} />;

  const words = step && stepWords(step, row);
  const title =
    step?.type === 'message' ? `Message: ${step.agent}` : step?.type === 'note' ? 'Note' : words?.title;
  return (
    <section className="tl-evidence" aria-label="Step">
      <header>
        <h2>{title ?? 'No steps'}</h2>
        {step && (
          <small>{[words?.aside, `at ${clock(step.at - job.startedAt)}`].filter(Boolean).join(' · ')}</small>
        )}
      </header>
      <div className="tl-body tl-padded" tabIndex={0}>
        {step ? <Body row={row} step={step} /> : row.track.kind !== 'job' && <NoResult track={row.track} />}
        {row.track.kind === 'job' && <Reasons job={job} />}
      </div>
    </section>
  );
});

function Body({ row, step }: { row: TrackRow; step: Entry }) {
  switch (step.type) {
    case 'phase_started':
      return <p className="tl-none">Its output is kept when it ends.</p>;
    case 'phase_ended':
      return <Log blob={step.log} none="It printed nothing." />;
    case 'copy_ended':
      return <NoResult track={row.track} />;
    case 'reused':
      return (
        <p className="tl-none">
          This copy took its {step.phase} from the {step.from}. Results are never reused.
        </p>
      );
    case 'environment':
      return (
        <FactList facts={Object.entries({ sandbox: step.sandbox, platform: step.platform, ...step.tools })} />
      );
    case 'note':
      return <p className="tl-prose">{step.text}</p>;
    case 'lane_report':
      return <Log blob={step.text} none="It is empty." />;
    case 'lane_ended':
      return <p className="tl-prose">{step.message}</p>;
    case 'lane_stage':
      return step.job ? (
        <StageDetail job={step.job} />
      ) : (
        <p className="tl-none">The steps below belong to this stage.</p>
      );
    case 'agent_started':
      return <FactList facts={Object.entries({ role: step.role, model: step.model, id: step.modelId })} />;
    case 'message':
      return <MessageDetail step={step} />;
    case 'edit':
      return <PatchDetail patch={step.patch} />;
    case 'try_ended':
      return <TryDetail step={step} />;
    default:
      return null;
  }
}

function Reasons({ job }: { job: Job }) {
  const { error, reasons = [] } = (job.result ?? {}) as {
    error?: string;
    reasons?: { code: string; message: string }[];
  };
  const facts = error ? [['error', error]] : reasons.map(({ code, message }) => [code, message]);
  return facts.length > 0 && <FactList facts={facts} />;
}
