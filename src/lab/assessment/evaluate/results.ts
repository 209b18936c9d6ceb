// An evaluation as it is shown: its attempts with their costs from the ledger, and the tables.
import type { Attempt, Evaluation, EvaluationRow, PricedAttempt } from '../../../contract/evaluation.ts';
import type { Job } from '../../../contract/events.ts';
import { readSpendByJob, totalSpend } from '../../agents/index.ts';
import { InputError, readEntriesOfType, type Store } from '../../core/index.ts';
import {
  evaluationIds,
  isUnfinished,
  readStoredEvaluation,
  type EvaluationJobResult,
  type StoredEvaluation,
} from './records.ts';
import { groupBy, isGraded, summariseAttempts } from './summary.ts';

const evaluationOutcome = ({ jobs, attempts }: StoredEvaluation): Evaluation['outcome'] =>
  jobs.at(-1)?.status === 'running' ? 'running' : attempts.some(isUnfinished) ? 'incomplete' : 'complete';

function whyStopped({ status, result }: Job): string | null {
  if (status === 'interrupted') return 'It was interrupted: the lab ended while it ran.';
  const { stopped, error } = (result ?? {}) as Partial<EvaluationJobResult & { error: string }>;
  return stopped ?? error ?? null;
}

export async function readEvaluation(store: Store, reference: string): Promise<Evaluation> {
  const stored = await readStoredEvaluation(store, reference);
  const { id, plan, attempts, jobs } = stored;
  const jobIds = jobs.map((job) => job.id);
  const spends = await readSpendByJob(store, jobIds);
  const byLane = new Map(groupBy(spends, ({ job, lane }) => `${job} ${lane}`));
  const results = attempts.map((attempt): PricedAttempt => {
    const { settledUsd, reservedUsd } = totalSpend(byLane.get(`${attempt.job} ${attempt.lane}`) ?? []);
    const usd = attempt.given ? (attempt.given.usd ?? null) : attempt.job ? settledUsd : null;
    return { ...attempt, usd, heldUsd: reservedUsd };
  });
  const notes = await readEntriesOfType(store, jobIds, 'note');
  const newest = jobs.at(-1);
  return {
    ...{ id, outcome: evaluationOutcome(stored), stopped: newest ? whyStopped(newest) : null },
    startedAt: jobs[0]?.startedAt ?? 0,
    ...plan,
    ...summariseAttempts(plan.cases, results),
    results,
    warnings: [...new Set(notes.filter(({ level }) => level === 'warning').map(({ text }) => text))],
    ...totalSpend(spends),
    jobs: jobIds,
  };
}

export async function listEvaluations(store: Store): Promise<EvaluationRow[]> {
  const all = await Promise.all((await evaluationIds(store)).map((id) => readStoredEvaluation(store, id)));
  return all.map((stored) => ({
    id: stored.id,
    outcome: evaluationOutcome(stored),
    startedAt: stored.jobs[0]?.startedAt ?? 0,
    cases: stored.plan.cases.length,
    solvers: [...new Set(stored.attempts.map(({ solver }) => solver))],
    resolved: stored.attempts.filter(({ outcome }) => outcome === 'resolved').length,
    attempts: stored.attempts.filter(isGraded).length,
  }));
}

export function findAttempt({ id, attempts }: StoredEvaluation, number: number): Attempt {
  const attempt = attempts.find((each) => each.id === number);
  if (attempt) return attempt;
  throw new InputError(
    `The evaluation ${id} has no attempt ${number}. Its attempts go from 1 to ${attempts.length}.`,
  );
}
