// Runs a finding's check on a fresh copy of the host as it is.
import type { Finding } from '../../../../contract/hunt.ts';
import type { Tree } from '../../../core/index.ts';
import { CopyFailure, isAssertion, observe, type Bench, type ObservedCheck } from '../../../engine/index.ts';

export interface Rerun {
  /** `failed` is its own assertion in every round. `unclear` is any other failure, a skip, or rounds that differ. */
  outcome: 'passed' | 'failed' | 'unclear';
  message: string;
  /** What the app printed. */
  log: string;
}

export const onHost = ({ host }: Bench, id: string, rounds: number) =>
  ({ id, state: 'buggy', rounds, suite: false, tree: host.tree, saveCacheAs: 'clean' }) as const;

/** The failed assertion whose message holds these words. */
export const assertionIn = ({ errors }: ObservedCheck, words: string): string | undefined =>
  errors.find((error) => isAssertion(error) && error.message.includes(words))?.message;

/** `copy` names its track on the timeline. Each round starts the app anew on reset data. */
export async function rerun(
  bench: Bench,
  copy: string,
  { title, failsWith }: Finding['check'],
  checks: Tree,
  rounds: number,
): Promise<Rerun> {
  let seen: ObservedCheck[];
  try {
    const all = await observe(bench, checks, [onHost(bench, copy, rounds)], {
      detects: (check) => check.title === title,
    });
    seen = all.filter((each) => each.title === title);
  } catch (error) {
    if (!(error instanceof CopyFailure) || bench.job.signal.aborted) throw error;
    return { outcome: 'unclear', message: error.message, log: '' };
  }
  const odd = seen.find(({ outcome }) => outcome !== 'passed');
  const failed = seen.flatMap((each) => assertionIn(each, failsWith) ?? []);
  const log = odd?.log ?? '';
  if (seen.length < rounds && !odd)
    return { outcome: 'unclear', message: `No check named "${title}" ran.`, log };
  if (!odd) return { outcome: 'passed', message: '', log };
  if (failed[0] && failed.length >= rounds && failed.length === seen.length)
    return { outcome: 'failed', message: failed[0], log };
  const message = failed.length
    ? `It fails in only ${failed.length} of ${rounds} rounds.`
    : (odd.errors[0]?.message ?? `It was ${odd.outcome}.`);
  return { outcome: 'unclear', message, log };
}
