import { Fragment } from 'react';
import type { ChatMessage } from '../../contract/model.ts';
import type { EntryOf } from '../../contract/timeline.ts';
import { go } from '../shell/place.ts';
import { Diff } from '../ui/Diff.tsx';
import { useRecording } from './load.ts';
import { useOutline } from './outline.ts';
import { FactList } from './Text.tsx';

const SPEAKERS = {
  system: 'Instructions',
  user: 'From the lab',
  assistant: 'From the model',
  tool: 'From a tool',
};

/** Formats a tool call's arguments without JSON escapes, so that a file's lines appear as lines. */
function formatArguments(json: string): string {
  try {
    return Object.entries(JSON.parse(json) as object)
      .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
      .join('\n');
  } catch {
    return json;
  }
}

export function MessageDetail({ step }: { step: EntryOf<'message'> }) {
  const { value, error } = useRecording(step.message);
  if (!value) return <p className="tl-none">{error}</p>;
  const message = JSON.parse(value) as ChatMessage;
  const fromModel = message.role === 'assistant' ? message : undefined;
  const parts = [
    ['Reasoning', fromModel?.reasoning],
    [SPEAKERS[message.role], message.content],
    ...(fromModel?.toolCalls ?? []).map((call) => [
      `Calls ${call.name}`,
      formatArguments(call.arguments) || ' ',
    ]),
  ];
  return parts.map(
    ([title, text], index) =>
      text && (
        <Fragment key={index}>
          <h3>{title}</h3>
          <pre>{text}</pre>
        </Fragment>
      ),
  );
}

export function PatchDetail({ patch }: { patch: string }) {
  const { value, error } = useRecording(patch);
  return value === undefined ? <p className="tl-none">{error}</p> : <Diff patch={value} />;
}

export function TryDetail({ step: { reasons, warnings, score } }: { step: EntryOf<'try_ended'> }) {
  const facts = [
    ...reasons.map(({ code, message }) => [code, message]),
    ...warnings.map((warning) => ['warning', warning]),
    ...score.parts.map(({ name, points, of, note }) => [name, `${points} of ${of}. ${note}`]),
  ];
  return <FactList facts={facts} />;
}

/** The qualification or grading that runs a lane's stage is a job of its own. */
export function StageDetail({ job }: { job: string }) {
  const { outline, error } = useOutline(job);
  const check = outline?.checks.find(({ detects }) => detects)?.id;
  return (
    <>
      <p className="tl-none">
        {error ??
          `This stage is a ${outline?.job.kind === 'grade' ? 'grading' : 'qualification'}, with a timeline of its own.`}
      </p>
      <div className="tl-copies">
        <button className="small" onClick={() => go({ screen: 'jobs', job })}>
          Open its timeline
        </button>
        {outline?.tracks
          .filter(({ planned }) => planned)
          .map(({ id, status }) => (
            <button className="small" key={id} onClick={() => go({ screen: 'jobs', job, copy: id, check })}>
              {id} {status !== 'ran' && <small>{status}</small>}
            </button>
          ))}
      </div>
    </>
  );
}
