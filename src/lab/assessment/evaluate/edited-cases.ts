// Replaces cases of an evaluation with their edited versions, so that the stored patches are graded by the new
// checks.
import type { EvaluatedCase } from '../../../contract/evaluation.ts';
import { InputError, keyOf, treeId, type Store } from '../../core/index.ts';
import { openExport, reportOf } from '../../proof/index.ts';
import { describeCases } from './cases.ts';
import { exportDir, type StoredEvaluation } from './records.ts';

/** Returns a hash of everything that a solver saw of the case. */
async function solverInputKey(store: Store, kase: EvaluatedCase): Promise<string> {
  const { contents } = await openExport(store, exportDir(store, kase));
  return keyOf(treeId(contents.buggy), contents.hostText, reportOf(contents));
}

export async function withEditedCases(
  store: Store,
  stored: StoredEvaluation,
  references: string[],
): Promise<StoredEvaluation> {
  const inputKeys: string[] = [];
  for (const kase of stored.plan.cases) inputKeys.push(await solverInputKey(store, kase));
  const successors = new Map<string, EvaluatedCase>();
  for (const edited of await describeCases(store, references, {}, () => {})) {
    const inputKey = await solverInputKey(store, edited);
    const [old, another] = stored.plan.cases.filter((_, at) => inputKeys[at] === inputKey);
    if (!old)
      throw new InputError(
        `${edited.name} differs from each case of this evaluation in its app, its bug or its report, so the patches were not made for it. Evaluate it anew.`,
      );
    if (another || successors.has(old.id))
      throw new InputError(
        `${edited.name} and another case have the same bug and report, so neither can be told apart.`,
      );
    successors.set(old.id, edited);
  }
  return {
    ...stored,
    plan: { ...stored.plan, cases: stored.plan.cases.map((kase) => successors.get(kase.id) ?? kase) },
    attempts: stored.attempts.map((each) => ({ ...each, case: successors.get(each.case)?.id ?? each.case })),
  };
}
