import { useState } from 'react';
import type { Outline, TimelineReplay } from '../../contract/timeline.ts';
import { lab } from '../lab/connection.ts';
import { sandboxForUntrustedCode } from '../share/actions.ts';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { ToneIcon } from './Glyph.tsx';
import { refreshOutline } from './outline.ts';
import { isLive } from './rows.ts';
import { shortCheckTitle } from './words.ts';

interface Props {
  outline: Outline;
  twin: Outline | undefined;
  label: string;
}

export function ReplayButton({ outline, twin, label }: Props) {
  const [isStarting, setStarting] = useState(false);
  if (!outline.replayable || isLive(outline)) return null;
  const running = twin && isLive(twin) ? twin.job.id : undefined;

  async function start() {
    const choice = outline.replayable === 'foreign' ? await sandboxForUntrustedCode() : {};
    if (!choice) return;
    const replay = await lab.replayJob({ job: outline.job.id, ...choice });
    if (outline.twin?.is === 'recorded') go({ screen: 'jobs', job: replay });
    else await refreshOutline(outline.job.id);
  }
  function press() {
    if (running) return runAction(() => lab.cancelJob(running));
    setStarting(true);
    runAction(() => start().finally(() => setStarting(false)));
  }

  // Cancel takes the place of Replay, so the second click of a double click is ignored.
  return (
    <button
      className="small"
      title="Run this job's snapshot of the case again on fresh copies, with Playwright traces"
      aria-disabled={isStarting}
      onClick={({ detail }) => !isStarting && detail < 2 && press()}
    >
      {running ? 'Cancel replay' : label}
    </button>
  );
}

/** How a replay compares with the job that it replays. */
export function ReplayStatus({ replay }: { replay: Outline }) {
  const { tone, words, title } = replayStatus(replay);
  return (
    <span className={`tl-status ${tone}`} role="status" title={title ?? words}>
      {tone !== 'plain' && <ToneIcon tone={tone} />}
      <span>{words}</span>
    </span>
  );
}

function replayStatus({ job }: Outline): {
  tone: 'plain' | 'good' | 'warn' | 'bad';
  words: string;
  title?: string;
} {
  if (job.status === 'running') return { tone: 'plain', words: 'Replaying…' };
  if (job.status !== 'finished') {
    const { error = 'It was interrupted.' } = (job.result ?? {}) as { error?: string };
    return { tone: 'bad', words: `The replay did not end. ${error}` };
  }
  const { verdict, reasons, compared, different } = job.result as TimelineReplay;
  if (different.length) {
    const title = different.map(({ copy, check }) => `${copy}: ${shortCheckTitle(check)}`).join('\n');
    return {
      tone: 'bad',
      words: `Replay ${verdict}: ${different.length} of ${compared} results differ`,
      title,
    };
  }
  if (!compared)
    return { tone: 'warn', words: `Replay ${verdict}. ${reasons[0]?.message ?? 'Nothing to compare.'}` };
  const words = `Replay ${verdict}: all ${compared} results as recorded`;
  return { tone: verdict === 'qualified' ? 'good' : 'warn', words, title: reasons[0]?.message };
}
