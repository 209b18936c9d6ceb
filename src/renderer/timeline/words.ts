import type { Entry } from '../../contract/events.ts';
import type { TimelineBar, EntryOf } from '../../contract/timeline.ts';
import type { TrackRow } from './rows.ts';
import { expectedOnTrack, outcomeTone, suiteTone, type BarTone } from './tones.ts';

export const spaced = (code: string): string => code.replaceAll('_', ' ');

export function durationText(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : clock(ms, 0);
}

/** `1:05.3`, with the hours in front once there are any. */
export function clock(ms: number, decimals = 1): string {
  const [, hours, rest = ''] =
    /T(\d\d):(.*)Z/.exec(new Date(Math.max(0, Math.round(ms))).toISOString()) ?? [];
  const whole = Math.floor(ms / 86_400_000) * 24 + Number(hours);
  const short = rest.slice(0, decimals ? 6 + decimals : 5);
  return whole > 0 ? `${whole}:${short}` : short.replace(/^0/, '');
}

export function barWords({ what, number, last }: TimelineBar): string {
  if (what === 'round') return last === undefined ? `round ${number}` : `rounds ${number} to ${last}`;
  return what;
}

export const suiteWords = ({ passed, failed, notRun }: EntryOf<'suite_ran'>): string =>
  [`${passed} passed`, failed && `${failed} failed`, notRun && `${notRun} not run`]
    .filter(Boolean)
    .join(', ');

export const shortCheckTitle = (check: string): string => check.split(' › ').at(-1) ?? check;

export interface StepWords {
  title: string;
  aside?: string;
  tone?: BarTone;
  /** Whether the step begins a round, a stage or a conversation. */
  isHeading?: boolean;
}

const capital = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

export function stepWords(step: Entry, { outline, track }: TrackRow): StepWords {
  switch (step.type) {
    case 'check_ran': {
      const check = outline.checks.find(({ id }) => id === step.check);
      const tone = outcomeTone(step.outcome, expectedOnTrack(track, check));
      return { title: check?.title ?? shortCheckTitle(step.check), aside: durationText(step.ms), tone };
    }
    case 'suite_ran':
      return { title: 'Suite', aside: suiteWords(step), tone: suiteTone(step) };
    case 'phase_started':
      return { title: capital(step.phase), aside: track.status === 'running' ? 'running' : 'cut off' };
    case 'phase_ended': {
      const isHeading = step.round !== undefined;
      const name = !isHeading ? step.phase : `round ${step.round}${step.phase === 'start' ? ': start' : ''}`;
      if (step.ok) return { title: capital(name), aside: durationText(step.ms), isHeading };
      return { title: `${capital(name)} did not finish`, aside: durationText(step.ms), tone: 'bad' };
    }
    case 'reused':
      return { title: `Reused the ${step.phase}`, aside: step.from };
    case 'copy_ended':
      return step.status === 'failed' ? { title: 'The copy failed', tone: 'bad' } : { title: 'Dropped' };
    case 'environment':
      return { title: 'Environment', aside: step.sandbox };
    case 'note':
      return { title: step.text, tone: step.level === 'warning' ? 'warn' : undefined };
    case 'lane_stage':
      if (outline.job.kind === 'race') return { title: `Try ${step.try}: ${step.stage}`, isHeading: true };
      return {
        title: capital(step.stage),
        aside: step.try > 1 ? `pass ${step.try}` : undefined,
        isHeading: true,
      };
    case 'lane_started':
    case 'lane_report':
      return { title: step.title ?? step.lane };
    case 'agent_started':
      return { title: `${capital(step.agent)} starts`, aside: step.model, isHeading: true };
    case 'message':
      return { title: step.summary || '(empty)', aside: step.call && 'model' };
    case 'edit':
      return { title: 'Edit of the app' };
    case 'try_ended':
      return {
        title: `Try ${step.number} ${step.accepted ? 'accepted' : 'refused'}`,
        aside: `score ${step.score.total}`,
        tone: step.accepted ? 'good' : 'bad',
      };
    case 'lane_ended':
      return {
        title: capital(spaced(step.ending)),
        tone: ['won', 'resolved', 'approved'].includes(step.ending) ? 'good' : 'warn',
      };
    case 'walk_planned':
      return { title: 'Walk planned', aside: `seed ${step.seed}` };
    case 'traffic_learnt':
      return { title: 'Traffic learnt', aside: `${step.recorded} recorded, ${step.composed} composed` };
    default:
      return { title: capital(spaced(step.type)) };
  }
}
