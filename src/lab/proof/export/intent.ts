import type { CaseFile } from '../../../contract/case.ts';
import { WALKED_INTENT, type Intent } from '../../../contract/certificate.ts';

/** A walk writes a line of `expected_because` for each bug, and the weakest counts. `isKept` says that a person chose to keep the case. */
export function certifiedIntent(
  { expected_because = '' }: Pick<CaseFile, 'expected_because'>,
  isKept: boolean,
): Intent {
  const says = (words: string) => expected_because.includes(words);
  if (!expected_because || says(WALKED_INTENT.unconfirmed)) return isKept ? 'approved' : 'unconfirmed';
  if (says(WALKED_INTENT.data_loss)) return 'data_loss';
  if (says(WALKED_INTENT.history)) return 'history';
  return says(WALKED_INTENT.crash) ? 'crash' : 'documented';
}
