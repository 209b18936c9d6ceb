import { DROPS, type WalkStage } from '../../contract/funnel.ts';
import type { Candidate } from '../../contract/walk.ts';
import type { Look } from '../ui/words.ts';

export const STAGE_WORDS: Record<WalkStage, { word: string; means: string; waiting: string }> = {
  sites: { word: 'Sites', means: 'a shape fits', waiting: 'Found' },
  built: { word: 'Built', means: 'planted in a copy', waiting: 'Built' },
  survived: { word: 'Survived', means: 'the suite misses it', waiting: 'Missed by the suite' },
  witnessed: { word: 'Witnessed', means: 'requests show it', waiting: 'Witnessed' },
  qualified: { word: 'Qualified', means: 'in a case', waiting: 'Qualified' },
};

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function candidateLook({ stage, dropped }: Candidate): Look {
  if (dropped) return { word: capital(DROPS[dropped]), tone: 'plain', icon: 'dash' };
  const word = STAGE_WORDS[stage].waiting;
  return stage === 'qualified'
    ? { word, tone: 'good', icon: 'check' }
    : { word, tone: 'plain', icon: 'circle' };
}

export const siteLabel = ({ file, line }: Candidate): string => `${file}:${line}`;

export const byPlace = (a: Candidate, b: Candidate): number =>
  a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1;
