import { Fragment } from 'react';
import type { Observations } from '../../contract/observations.ts';
import type { Track } from '../../contract/timeline.ts';
import { useRecording } from './load.ts';

// eslint-disable-next-line no-control-regex
const COLOUR_CODES = /\u001b\[[\d;?]*[a-z]/gi;

/** What an app or a tool printed. */
export function Log({ blob, none }: { blob: string | undefined; none: string }) {
  const { value, error } = useRecording(blob);
  if (!blob || error) return <p className="tl-none">{error ?? none}</p>;
  return <pre>{value?.replace(COLOUR_CODES, '')}</pre>;
}

/** Why a copy lacks a result. */
export function NoResult({ track: { status, observations } }: { track: Track }) {
  const { value } = useRecording(status === 'failed' ? observations : undefined);
  const failure = value && (JSON.parse(value) as Observations).failure;
  if (failure) return <pre className="tl-failure bad">{failure.message}</pre>;
  if (status === 'waiting' || status === 'running') return <p className="tl-none">No result yet.</p>;
  return (
    <p className="tl-none">
      {status === 'dropped'
        ? 'This copy was dropped: the job stopped, or an earlier stage had decided the verdict.'
        : 'No result on this copy.'}
    </p>
  );
}

export function FactList({ facts }: { facts: string[][] }) {
  return (
    <dl>
      {facts.map(([name, text], index) => (
        <Fragment key={index}>
          <dt>{name}</dt>
          <dd>{text}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
