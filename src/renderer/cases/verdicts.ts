import type { Verdict } from '../../contract/verdict.ts';
import type { IconName } from '../ui/Icon.tsx';
import type { Tone } from '../ui/Notice.tsx';

export interface Look {
  word: string;
  tone: Tone;
  icon: IconName;
}

export const LOOKS: Record<Verdict | 'running', Look> = {
  running: { word: 'Running', tone: 'plain', icon: 'spinner' },
  qualified: { word: 'Qualified', tone: 'good', icon: 'check' },
  rejected: { word: 'Rejected', tone: 'bad', icon: 'cross' },
  invalid: { word: 'Invalid', tone: 'warn', icon: 'warning' },
  incomplete: { word: 'Incomplete', tone: 'warn', icon: 'dash' },
};
