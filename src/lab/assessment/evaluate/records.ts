// How the workspace stores an evaluation. Each attempt is saved when it starts, when it is solved and when it is
// graded.
import { join } from 'node:path';
import { Attempt, EvaluationPlan, type EvaluatedCase } from '../../../contract/evaluation.ts';
import type { Job } from '../../../contract/events.ts';
import type { ChatMessage } from '../../../contract/model.ts';
import { findWorkIds, InputError, readWork, type Query, type Store } from '../../core/index.ts';
import { groupBy } from './summary.ts';

export interface StoredEvaluation {
  id: string;
  plan: EvaluationPlan;
  attempts: Attempt[];
  /** Oldest first. */
  jobs: Job[];
}

/** An attempt that another tool has made, as it is read. */
export interface ImportedAttempt {
  /** A case's id, or its name. */
  task: string;
  solver: string;
  from: string;
  /** Undefined if the other tool failed. */
  patch?: Buffer;
  /** Whether the predictions file has nothing for this case. */
  isMissing?: boolean;
  /** Whether its file is truncated. The rows that followed are lost, which is not the solver's fault. */
  isFileCut?: boolean;
  message?: string;
  ms?: number;
  usd?: number;
  reward?: number;
  transcript?: { model: string; messages: ChatMessage[] };
}

/** The result of each of an evaluation's jobs. */
export interface EvaluationJobResult {
  evaluation: string;
  outcome: 'complete' | 'incomplete';
  stopped: string | null;
}

export const exportDir = ({ dir }: Store, kase: EvaluatedCase): string => join(dir, 'exports', kase.export);

export const newAttempt = (id: number, task: string, solver: string): Attempt => ({
  ...{ id, case: task, solver, outcome: 'pending', ending: null, message: '', isSolved: false },
  ...{ patch: null, grade: null, ms: null, job: null, lane: `attempt-${id}` },
});

/** Whether resuming the evaluation would run, replace or grade this attempt. */
export const isUnfinished = ({ outcome, replacedBy, isSolved, given }: Attempt): boolean =>
  outcome === 'pending' || (outcome === 'error' && !replacedBy && (isSolved || !given));

/**
 * Returns the pending attempts in the order to run them: first those that only need grading, then the rest in
 * rounds. A replacement for an error has a high number, but runs in the round of the attempt that it replaces.
 */
export function pendingInOrder(attempts: Attempt[]): Attempt[] {
  return groupBy(attempts, (attempt) => `${attempt.case} ${attempt.solver}`)
    .flatMap(([, group]) => {
      const solvedCount = group.filter(({ isSolved }) => isSolved).length;
      const pending = group.filter(({ outcome }) => outcome === 'pending');
      return [
        ...pending.filter(({ isSolved }) => isSolved).map((attempt) => ({ attempt, round: -1 })),
        ...pending
          .filter(({ isSolved }) => !isSolved)
          .map((attempt, at) => ({ attempt, round: solvedCount + at })),
      ];
    })
    .sort((a, b) => a.round - b.round || a.attempt.id - b.attempt.id)
    .map(({ attempt }) => attempt);
}

async function putAttempts(query: Query, evaluation: string, attempts: Attempt[]): Promise<void> {
  const sql = 'INSERT OR REPLACE INTO attempts VALUES (?, ?, ?, ?)';
  for (const attempt of attempts)
    await query(sql, evaluation, attempt.id, attempt.case, JSON.stringify(attempt));
}

export const saveAttempt = ({ db }: Store, evaluation: string, attempt: Attempt): Promise<void> =>
  putAttempts(db.query, evaluation, [attempt]);

export function saveEvaluation({ db }: Store, stored: Omit<StoredEvaluation, 'jobs'>): Promise<void> {
  return db.transaction(async (query) => {
    const sql = 'INSERT INTO evaluations VALUES (?1, ?2) ON CONFLICT DO UPDATE SET plan = ?2';
    await query(sql, stored.id, JSON.stringify(stored.plan));
    await putAttempts(query, stored.id, stored.attempts);
  });
}

/** Newest first. */
export async function evaluationIds({ db }: Store): Promise<string[]> {
  return (await db.query<{ id: string }>('SELECT id FROM evaluations ORDER BY rowid DESC')).map(
    ({ id }) => id,
  );
}

/** Returns an evaluation's id, given the id of any of its jobs or a prefix of one. */
export async function findEvaluation(store: Store, reference: string): Promise<string> {
  const [found, another] = await store.db.query<{ id: string }>(
    'SELECT id FROM evaluations WHERE id IN (SELECT value FROM json_each(?))',
    JSON.stringify(await findWorkIds(store, reference.toLowerCase())),
  );
  if (found && !another && reference) return found.id;
  throw new InputError(
    `${another ? 'Several evaluations have an id that starts with' : 'This workspace has no evaluation'} ${reference}. \`bugwalk evaluation\` lists them.`,
  );
}

export async function readStoredEvaluation(store: Store, reference: string): Promise<StoredEvaluation> {
  const { db } = store;
  const id = await findEvaluation(store, reference);
  // Read the jobs before the attempts: a job that has ended by then has saved all of its attempts.
  const { jobs } = await readWork(store, id);
  const [row] = await db.query<{ plan: string }>('SELECT plan FROM evaluations WHERE id = ?', id);
  const rows = await db.query<{ attempt: string }>(
    'SELECT attempt FROM attempts WHERE evaluation = ? ORDER BY id',
    id,
  );
  const hasEnded = (job: string | null) => jobs.some((each) => each.id === job && each.status !== 'running');
  const attempts = rows
    .map(({ attempt }) => Attempt.parse(JSON.parse(attempt)))
    .map((attempt): Attempt =>
      attempt.outcome === 'pending' && !attempt.isSolved && hasEnded(attempt.job)
        ? {
            ...attempt,
            outcome: 'error',
            ending: 'interrupted',
            message: 'The lab ended while the solver worked.',
          }
        : attempt,
    );
  return { id, plan: EvaluationPlan.parse(JSON.parse(row?.plan ?? '')), attempts, jobs };
}

/** Given an evaluation's id, returns the job that ran the lane. Any other id is returned unchanged. */
export async function jobOfLane({ db }: Store, id: string, lane = ''): Promise<string> {
  const sql = `SELECT attempt ->> 'job' AS job FROM attempts WHERE evaluation = ? AND attempt ->> 'lane' = ?`;
  return (await db.query<{ job: string | null }>(sql, id, lane))[0]?.job ?? id;
}
