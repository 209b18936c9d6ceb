// How hard a case is, over all evaluations in this workspace. Editing its bug, report or checks restarts the count.
import { Attempt, EvaluationPlan, type Difficulty } from '../../../contract/evaluation.ts';
import { compareText, type Store } from '../../core/index.ts';
import { groupBy, isGraded } from './summary.ts';

/** `setupKey` identifies the solver by its setup, whatever its name was. */
type CountedAttempt = Attempt & { setupKey: string; model?: string };

/** The `taskId` of each case that has an attempt. */
export const attemptedTasks = async ({ db }: Store): Promise<Set<string>> =>
  new Set((await db.query<{ task: string }>('SELECT DISTINCT task FROM attempts')).map(({ task }) => task));

/** `task` is the case's `taskId`. Attempts are pooled by their solver's setup, under its newest name. */
export async function readDifficulty({ db }: Store, task: string): Promise<Difficulty> {
  const sql = `SELECT evaluation, attempt, plan -> 'solvers' AS solvers
    FROM attempts JOIN evaluations ON evaluations.id = evaluation WHERE task = ? ORDER BY evaluations.rowid`;
  const counted = new Map<string, CountedAttempt>();
  for (const row of await db.query<{ evaluation: string; attempt: string; solvers: string }>(sql, task)) {
    const attempt = Attempt.parse(JSON.parse(row.attempt));
    const { id, solver, given, patch } = attempt;
    // A missing prediction is not an attempt. A prediction that was graded twice gets one key below, and counts once.
    if (!isGraded(attempt) || !patch) continue;
    const planned = given ? [] : EvaluationPlan.shape.solvers.parse(JSON.parse(row.solvers));
    const setup = planned.find(({ name }) => name === solver)?.setup;
    // An imported attempt has no setup, so its solver's name identifies it.
    const setupKey = JSON.stringify(setup ? Object.entries(setup).sort() : solver);
    const key = JSON.stringify(given ? [solver, given.from, patch] : [row.evaluation, id]);
    counted.set(key, { ...attempt, setupKey, model: setup?.model });
  }
  const pools = groupBy([...counted.values()], ({ setupKey }) => setupKey).map(([, pooled]) => ({
    name: pooled.at(-1)?.solver ?? '',
    model: pooled[0]?.model,
    resolved: pooled.filter(({ outcome }) => outcome === 'resolved').length,
    attempts: pooled.length,
  }));
  return pools
    .map((pool) => {
      const { name, model, resolved, attempts } = pool;
      const sameName = pools.filter((other) => other.name === name);
      const hasUniqueModel = model && sameName.filter((other) => other.model === model).length === 1;
      const which = hasUniqueModel ? model : `setup ${sameName.indexOf(pool) + 1}`;
      return { solver: sameName.length > 1 ? `${name} (${which})` : name, resolved, attempts };
    })
    .sort((a, b) => compareText(a.solver, b.solver));
}
