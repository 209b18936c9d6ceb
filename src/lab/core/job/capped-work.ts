// Chooses what to resume for work that has caps on spend and a folder for its result: a race or a fix.
import { resolve } from 'node:path';
import type { Work } from '../store/works.ts';
import type { WantedWork } from './resume.ts';

interface Terms {
  /** The folder that the user gave for the result. It only chooses among several unfinished runs of the same work. */
  out?: string;
  /** In micro-dollars. Jobs with the same key list the same caps in the same order. */
  caps: number[];
}

interface Endings<Result> {
  /** Whether a job with this result reached an end of its own. A job that failed or was killed has no result. */
  isFinished: (result: Result) => boolean;
  /** Whether a cap on spend cut the work short. Such work is resumed only if one of its caps is now larger. */
  isOutOfBudget: (result: Result) => boolean;
}

export function cappedWork<Result>(
  given: Terms,
  { isFinished, isOutOfBudget }: Endings<Result>,
): Pick<WantedWork, 'terms' | 'choose'> {
  const terms: Terms = { caps: given.caps, out: given.out && resolve(given.out) };
  function isResumable(work: Work): boolean {
    const last = work.jobs.at(-1);
    if (last?.status !== 'finished' || !isFinished(last.result as Result)) return true;
    const { caps } = work.terms as Terms;
    return isOutOfBudget(last.result as Result) && terms.caps.some((cap, at) => cap > (caps[at] ?? Infinity));
  }
  function choose(ended: Work[]): Work | undefined {
    const resumable = ended.filter(isResumable);
    return resumable.find((work) => (work.terms as Terms).out === terms.out) ?? resumable[0];
  }
  return { terms, choose };
}
