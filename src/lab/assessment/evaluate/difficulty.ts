// How hard a case is, by every evaluation of this workspace. An edit of its bug, report or checks starts the count anew.
import { Attempt, EvaluationPlan, type Difficulty } from '../../../contract/evaluation.ts';
import { compareText, type Store } from '../../core/index.ts';
import { groupBy, isGraded } from './summary.ts';

/** `who` is what the solver is, whatever it was called. */
type Counted = Attempt & { who: string; model?: string };

/** `task` is the case's `taskId`. Attempts are pooled by their solver's setup, under its newest name. */
export async function difficultyOf({ db }: Store, task: string): Promise<Difficulty> {
  const sql = `SELECT evaluation, attempt, plan -> 'solvers' AS solvers
    FROM attempts JOIN evaluations ON evaluations.id = evaluation WHERE task = ? ORDER BY evaluations.rowid`;
  const counted = new Map<string, Counted>();
  for (const row of await db.query<{ evaluation: string; attempt: string; solvers: string }>(sql, task)) {
    const attempt = Attempt.parse(JSON.parse(row.attempt));
    const { id, solver, given, patch } = attempt;
    // A prediction that was left out is no attempt at this case, and one that was graded twice is still one.
    if (!isGraded(attempt) || !patch) continue;
    const planned = given ? [] : EvaluationPlan.shape.solvers.parse(JSON.parse(row.solvers));
    const setup = planned.find(({ name }) => name === solver)?.setup;
    // Another tool gives nothing but the model's name.
    const who = JSON.stringify(setup ? Object.entries(setup).sort() : solver);
    const key = JSON.stringify(given ? [solver, given.from, patch] : [row.evaluation, id]);
    counted.set(key, { ...attempt, who, model: setup?.model });
  }
  const pools = groupBy([...counted.values()], ({ who }) => who).map(([, own]) => ({
    name: own.at(-1)?.solver ?? '',
    model: own[0]?.model,
    resolved: own.filter(({ outcome }) => outcome === 'resolved').length,
    attempts: own.length,
  }));
  return pools
    .map((pool) => {
      const { name, model, resolved, attempts } = pool;
      const namesakes = pools.filter((other) => other.name === name);
      const isOwnModel = model && namesakes.filter((other) => other.model === model).length === 1;
      const which = isOwnModel ? model : `setup ${namesakes.indexOf(pool) + 1}`;
      return { solver: namesakes.length > 1 ? `${name} (${which})` : name, resolved, attempts };
    })
    .sort((a, b) => compareText(a.solver, b.solver));
}
