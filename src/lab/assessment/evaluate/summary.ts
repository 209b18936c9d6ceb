// Pure functions from attempts to the rows of the three tables.
import type {
  Attempt,
  EvaluatedCase,
  Evaluation,
  PricedAttempt,
  SolverSummary,
} from '../../../contract/evaluation.ts';
import { compareText } from '../../core/index.ts';
import { mean, overCases, passAt, passOnCase, sum } from './statistics.ts';

const USUAL_K = [1, 2, 3, 5, 10, 20, 50, 100, 200, 500];

export const isGraded = ({ outcome }: Attempt): boolean => outcome === 'resolved' || outcome === 'unresolved';

export function groupBy<Item>(items: Item[], getKey: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(getKey(item)) ?? [];
    group.push(item);
    groups.set(getKey(item), group);
  }
  return [...groups];
}

export function summariseAttempts(
  cases: EvaluatedCase[],
  attempts: PricedAttempt[],
): Pick<Evaluation, 'byModel' | 'byShape' | 'byCase'> {
  const shapes = new Map(cases.map(({ id, shape }) => [id, shape]));
  const caseShape = (attempt: Attempt) => shapes.get(attempt.case) ?? '';
  const solvers = groupBy(attempts, ({ solver }) => solver);
  const order = new Map(cases.map(({ id }, at) => [id, at]));
  return {
    byModel: solvers.map(([solver, solverAttempts]) => ({
      solver,
      ...computeFigures(solverAttempts, false),
    })),
    byShape: solvers
      .flatMap(([solver, solverAttempts]) =>
        groupBy(solverAttempts, caseShape).map(([shape, group]) => ({
          solver,
          shape,
          ...computeFigures(group, false),
        })),
      )
      .sort((a, b) => compareText(a.shape, b.shape)),
    byCase: solvers
      .flatMap(([solver, solverAttempts]) =>
        groupBy(solverAttempts, (attempt) => attempt.case).map(([id, group]) => ({
          ...{ solver, shape: shapes.get(id), case: id },
          ...computeFigures(group, true),
        })),
      )
      .sort((a, b) => (order.get(a.case) ?? 0) - (order.get(b.case) ?? 0)),
  };
}

const withoutNulls = (values: (number | null)[]) => values.filter((value) => value !== null);
const roundToMicros = (usd: number) => Math.round(usd * 1e6) / 1e6;

function computeFigures(attempts: PricedAttempt[], isOneCase: boolean): Omit<SolverSummary, 'solver'> {
  const count = (group: Attempt[], wanted: Attempt['outcome']) =>
    group.filter(({ outcome }) => outcome === wanted).length;
  const graded = attempts.filter(isGraded);
  const tallies = groupBy(graded, (attempt) => attempt.case).map(([, group]) => ({
    n: group.length,
    c: count(group, 'resolved'),
  }));
  const maxAttempts = Math.max(0, ...tallies.map(({ n }) => n));
  const passes = [...USUAL_K.filter((k) => k < maxAttempts), ...(maxAttempts ? [maxAttempts] : [])].map(
    (k) => {
      const enough = tallies.filter(({ n }) => n >= k);
      const [only] = enough;
      const estimate =
        isOneCase && only
          ? passOnCase(only.n, only.c, k)
          : overCases(enough.map(({ n, c }) => passAt(n, c, k)));
      return { k, cases: enough.length, ...estimate };
    },
  );
  const [first] = passes;
  const costs = withoutNulls(attempts.map(({ usd }) => usd));
  // A provider that reports no usage must not look free.
  const meanUsd = mean(withoutNulls(graded.map(({ usd, heldUsd }) => (usd === null ? null : usd + heldUsd))));
  return {
    cases: tallies.length,
    attempts: graded.length,
    resolved: count(attempts, 'resolved'),
    errors: count(attempts, 'error'),
    pending: count(attempts, 'pending'),
    solveRate: first ? { value: first.value, low: first.low, high: first.high } : null,
    passAt: passes,
    usd: costs.length ? roundToMicros(sum(costs)) : null,
    heldUsd: roundToMicros(sum(attempts.map(({ heldUsd }) => heldUsd))),
    meanUsd: meanUsd && roundToMicros(meanUsd),
    meanSeconds: mean(withoutNulls(graded.map(({ ms }) => ms)).map((ms) => ms / 1000)),
  };
}
