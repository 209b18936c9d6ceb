// An app may store a bad value, such as null for a name, and from then on fail each request that reads it. One such
// write would cost a batch all of its later scenarios.
import { isThrottled, isWrite, routeOf, type Answer, type Script } from '../../source/index.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { runBatch, sendInBatch } from './run-batch.ts';

/** Each sends the batch so far again. After so many, the rest of the batch is given up. */
const MAX_RESTARTS = 20;

const isServerError = (answer: Answer) => answer.status >= 500 && !isThrottled(answer);

/** Returns the scripts without those after which a request that had worked gets a server error. */
export async function withoutBreakingWrites(copy: MutantCopy, scripts: Script[]): Promise<Script[]> {
  let kept: Script[] = [];
  let restarts = 0;
  /** By route, the last script that used it and had no server error. */
  const working = new Map<string, Script>();
  const fails = async (script: Script) => (await sendInBatch(copy, script)).some(isServerError);

  copy.cool();
  for (const script of scripts) {
    const failed = script[(await sendInBatch(copy, script)).findIndex(isServerError)];
    const earlier = failed && working.get(routeOf(failed));
    if (!failed) for (const step of script) working.set(routeOf(step), script);
    if (!earlier || !(await fails(earlier))) {
      kept.push(script);
      continue;
    }
    // If the app is still broken without this script, an earlier write broke it and was not read back.
    for (;;) {
      if (++restarts > MAX_RESTARTS) return kept;
      await runBatch(copy, kept);
      const lastWrite = kept.findLastIndex((each) => each.some(isWrite));
      if (lastWrite < 0 || !(await fails(earlier))) break;
      kept = kept.toSpliced(lastWrite, 1);
    }
  }
  return kept;
}
