import type { IconName } from './Icon.tsx';
import type { NoticeTone } from './Notice.tsx';

export const isMac = navigator.userAgent.includes('Mac OS');

export const keysText = (keys = ''): string =>
  isMac ? keys.replace('Mod+', '⌘').replace('Shift+', '⇧') : keys.replace('Mod', 'Ctrl');

const DATE_TIME_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
export const timeText = (at: number): string => DATE_TIME_FORMAT.format(at);

/** The time if it was today, and else the day. */
export const timeOrDayText = (at: number): string =>
  new Date(at).toLocaleString(
    undefined,
    new Date(at).toDateString() === new Date().toDateString()
      ? { timeStyle: 'short' }
      : { month: 'short', day: 'numeric' },
  );

export const count = (number: number, one: string, many = `${one}s`): string =>
  `${number.toLocaleString()} ${number === 1 ? one : many}`;

/** Whether the text holds each word of the query, in any letter case. */
export const matches = (text: string, query: string): boolean =>
  query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

export const baseName = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;

export interface Look {
  word: string;
  tone: NoticeTone;
  icon: IconName;
}

const GOOD = [
  'qualified',
  'production-ready',
  'resolved',
  'delivered',
  'done',
  'won',
  'admitted',
  'complete',
  'written',
  'reproduced',
  'fixed',
  'approved',
];
const BAD = [
  'rejected',
  'broken',
  'unresolved',
  'not_delivered',
  'failed',
  'out_of_tries',
  'gave_up',
  'refused',
  'fix_refused',
  'blocked',
];
const PLAIN = ['overtaken', 'cancelled', 'unchanged'];

/**
 * Returns the label, colour and icon for a verdict, an outcome or an ending. An inconclusive one is shown as a warning.
 */
export function lookOf(code: string): Look {
  const word = code
    .toLowerCase()
    .replace(/^./, (first) => first.toUpperCase())
    .replaceAll('_', ' ');
  if (code === 'running') return { word, tone: 'plain', icon: 'spinner' };
  if (code === 'exhausted') return { word: 'Out of candidates', tone: 'warn', icon: 'warning' };
  if (GOOD.includes(code)) return { word, tone: 'good', icon: 'check' };
  if (BAD.includes(code)) return { word, tone: 'bad', icon: 'cross' };
  return PLAIN.includes(code)
    ? { word, tone: 'plain', icon: 'dash' }
    : { word, tone: 'warn', icon: 'warning' };
}
