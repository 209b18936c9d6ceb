import { tag, type Markup } from '../../../core/index.ts';
import type { CaseStatus } from '../standing.ts';
import type { CasePageData } from '../view.ts';

/** In the order in which the index counts them. */
export const STATUSES: Record<CaseStatus, { word: string; tone: string; meaning: string }> = {
  qualified: {
    word: 'Qualified',
    tone: 'good',
    meaning: 'These exact files passed admission.',
  },
  signed: {
    word: 'Signed import',
    tone: 'info',
    meaning: 'Its signer states that these files passed admission. They have not passed it here.',
  },
  quick: {
    word: 'Quick run only',
    tone: 'plain',
    meaning: 'It passed a quick run, which tries no probes and repeats nothing. It has not passed admission.',
  },
  rejected: {
    word: 'Rejected',
    tone: 'bad',
    meaning: 'The run showed that it is not a fair test.',
  },
  invalid: {
    word: 'Invalid',
    tone: 'warn',
    meaning: 'Something did not run as declared, so the run proves nothing.',
  },
  incomplete: {
    word: 'Incomplete',
    tone: 'warn',
    meaning: 'Its qualification has not run to its end.',
  },
  changed: {
    word: 'Changed',
    tone: 'warn',
    meaning: 'The case or its host has changed since it last ran. No earlier result holds for it.',
  },
  untried: {
    word: 'Not run',
    tone: 'plain',
    meaning: 'No qualification is on record.',
  },
};

export const badge = (status: CaseStatus): Markup =>
  tag`<span class="badge ${STATUSES[status].tone}">${STATUSES[status].word}</span>`;

export const casePageTitle = ({ title, host }: CasePageData): string => title ?? `A bug case on ${host}`;
