// Puts a case's edited form in its place in an evaluation, so that the kept patches meet its new checks.
import type { EvaluatedCase } from '../../../contract/evaluation.ts';
import { InputError, keyOf, treeId, type Store } from '../../core/index.ts';
import { openExport, reportOf } from '../../proof/index.ts';
import { casesOf } from './cases.ts';
import { exportOf, type StoredEvaluation } from './records.ts';

/** Names all that a solver saw. */
async function seenIn(store: Store, kase: EvaluatedCase): Promise<string> {
  const { contents } = await openExport(store, exportOf(store, kase));
  return keyOf(treeId(contents.buggy), contents.hostText, reportOf(contents));
}

export async function withEditedCases(
  store: Store,
  kept: StoredEvaluation,
  references: string[],
): Promise<StoredEvaluation> {
  const seen: string[] = [];
  for (const kase of kept.plan.cases) seen.push(await seenIn(store, kase));
  const successors = new Map<string, EvaluatedCase>();
  for (const edited of await casesOf(store, references, {}, () => {})) {
    const own = await seenIn(store, edited);
    const [old, another] = kept.plan.cases.filter((_, at) => seen[at] === own);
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
    ...kept,
    plan: { ...kept.plan, cases: kept.plan.cases.map((kase) => successors.get(kase.id) ?? kase) },
    attempts: kept.attempts.map((each) => ({ ...each, case: successors.get(each.case)?.id ?? each.case })),
  };
}
