// An evaluation as it is shown: its attempts with their costs from the ledger, and the tables.
import type { Attempt, Evaluation, EvaluationRow, PricedAttempt } from '../../../contract/evaluation.ts';
import type { Job } from '../../../contract/events.ts';
import type { Spend } from '../../../contract/ledger.ts';
import { toUsd } from '../../../contract/money.ts';
import { spendOf } from '../../agents/index.ts';
import { InputError, type Store } from '../../core/index.ts';
import {
  evaluationIds,
  isOpen,
  readKept,
  type EvaluationJobResult,
  type StoredEvaluation,
} from './records.ts';
import { sum } from './statistics.ts';
import { groupBy, isGraded, summariseAttempts } from './summary.ts';

export async function spendIn(
  store: Store,
  { jobs }: Pick<StoredEvaluation, 'jobs'>,
): Promise<(Spend & { job: string })[]> {
  const each = jobs.map(async ({ id: job }) =>
    (await spendOf(store, job)).map((spend) => ({ ...spend, job })),
  );
  return (await Promise.all(each)).flat();
}

const outcomeOf = ({ jobs, attempts }: StoredEvaluation): Evaluation['outcome'] =>
  jobs.at(-1)?.status === 'running' ? 'running' : attempts.some(isOpen) ? 'incomplete' : 'complete';

function whyStopped({ status, result }: Job): string | null {
  if (status === 'interrupted') return 'It was interrupted: the lab ended while it ran.';
  const { stopped, error } = (result ?? {}) as Partial<EvaluationJobResult & { error: string }>;
  return stopped ?? error ?? null;
}

export async function readEvaluation(store: Store, reference: string): Promise<Evaluation> {
  const kept = await readKept(store, reference);
  const { id, plan, attempts, jobs } = kept;
  const spends = await spendIn(store, kept);
  const byLane = new Map(groupBy(spends, ({ job, lane }) => `${job} ${lane}`));
  const total = (some: Spend[], part: 'settled' | 'reserved') => toUsd(sum(some.map((spend) => spend[part])));
  const results = attempts.map((attempt): PricedAttempt => {
    const own = byLane.get(`${attempt.job} ${attempt.lane}`) ?? [];
    const usd = attempt.given ? (attempt.given.usd ?? null) : attempt.job ? total(own, 'settled') : null;
    return { ...attempt, usd, heldUsd: total(own, 'reserved') };
  });
  const warnings = await store.db.query<{ text: string }>(
    `SELECT DISTINCT event ->> 'text' AS text FROM evaluation_jobs JOIN events USING (job)
     WHERE evaluation = ? AND instr(event, '"warning"') AND event ->> 'level' = 'warning'`,
    id,
  );
  const newest = jobs.at(-1);
  return {
    ...{ id, outcome: outcomeOf(kept), stopped: newest ? whyStopped(newest) : null },
    startedAt: jobs[0]?.startedAt ?? 0,
    ...plan,
    ...summariseAttempts(plan.cases, results),
    results,
    warnings: warnings.map(({ text }) => text),
    settledUsd: total(spends, 'settled'),
    reservedUsd: total(spends, 'reserved'),
    jobs: jobs.map((job) => job.id),
  };
}

export async function listEvaluations(store: Store): Promise<EvaluationRow[]> {
  const all = await Promise.all((await evaluationIds(store)).map((id) => readKept(store, id)));
  return all.map((kept) => ({
    id: kept.id,
    outcome: outcomeOf(kept),
    startedAt: kept.jobs[0]?.startedAt ?? 0,
    cases: kept.plan.cases.length,
    solvers: [...new Set(kept.attempts.map(({ solver }) => solver))],
    resolved: kept.attempts.filter(({ outcome }) => outcome === 'resolved').length,
    attempts: kept.attempts.filter(isGraded).length,
  }));
}

export function attemptIn({ id, attempts }: StoredEvaluation, number: number): Attempt {
  const attempt = attempts.find((each) => each.id === number);
  if (attempt) return attempt;
  throw new InputError(
    `The evaluation ${id} has no attempt ${number}. Its attempts go from 1 to ${attempts.length}.`,
  );
}
