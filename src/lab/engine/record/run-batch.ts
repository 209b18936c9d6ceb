import type { Answer, Script } from '../../source/index.ts';
import { sendInOrder } from '../explore/replayer.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { withWriteGaps } from './replay.ts';

/** Sends one more script to the app that is running. If a script ends the app, the next gets a newly started one. */
export const sendInBatch = (copy: MutantCopy, script: Script, days?: number): Promise<Answer[]> =>
  copy.sendWarm(withWriteGaps(script), { days });

/** Sends the scripts in order to a newly started app. */
export function runBatch(copy: MutantCopy, scripts: Script[], days?: number): Promise<Answer[][]> {
  copy.cool();
  return sendInOrder((script) => sendInBatch(copy, script, days), scripts);
}
