import type { Evaluation, EvaluationSettings } from '../../../contract/evaluation.ts';
import { evaluate, readEvaluation, writeEvaluation, type EvaluateOptions } from '../../assessment/index.ts';
import { withGivenFolder, type Lab, type Store } from '../../core/index.ts';

/** An evaluation, and the folder that its tables, patches and transcripts were written to, if any. */
export interface SavedEvaluation {
  evaluation: Evaluation;
  dir?: string;
}

/** `out` must be new or empty. It is claimed before `produce` runs, so that a bad folder costs nothing. */
async function produceAndSave(
  store: Store,
  out: string | undefined,
  produce: () => Promise<Evaluation>,
): Promise<SavedEvaluation> {
  if (!out) return { evaluation: await produce() };
  return withGivenFolder(out, async (dir) => {
    const evaluation = await produce();
    await writeEvaluation(store, evaluation, dir);
    return { evaluation, dir };
  });
}

export const evaluateAndSave = (
  lab: Lab,
  settings: EvaluationSettings,
  { out, ...options }: EvaluateOptions & { out?: string },
): Promise<SavedEvaluation> => produceAndSave(lab, out, () => evaluate(lab, settings, options));

/** An unknown id is refused before `out` is made. */
export async function readAndSaveEvaluation(
  store: Store,
  id: string,
  out?: string,
): Promise<SavedEvaluation> {
  const evaluation = await readEvaluation(store, id);
  return produceAndSave(store, out, () => Promise.resolve(evaluation));
}
