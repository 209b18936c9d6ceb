import fc from 'fast-check';
import { expect, test } from 'vitest';
import { newAttempt, pendingInOrder } from '../../src/lab/assessment/evaluate/records.ts';
import { overCases, passAt, passOnCase, wilson } from '../../src/lab/assessment/evaluate/statistics.ts';
import { summariseAttempts } from '../../src/lab/assessment/evaluate/summary.ts';

const SEEDED = { seed: 8, numRuns: 200 };
const choose = (n, k) => (k < 0 || k > n ? 0 : k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);
const binomial = (n, c, p) => choose(n, c) * p ** c * (1 - p) ** (n - c);
const upTo = (n) => Array.from({ length: n + 1 }, (_, at) => at);

// Newcombe, "Two-sided confidence intervals for the single proportion", Statistics in Medicine 17 (1998), the score method.
test.each([
  [81, 263, '0.2553', '0.3662'],
  [15, 148, '0.0624', '0.1605'],
  [0, 20, '0.0000', '0.1611'],
  [1, 29, '0.0061', '0.1718'],
])("%i of %i has Newcombe's interval", (c, n, low, high) => {
  const interval = wilson(c / n, n);
  expect([interval.low.toFixed(4), interval.high.toFixed(4)]).toEqual([low, high]);
});

// The worked example of Hugging Face's `code_eval` metric: one of two candidates passes.
test('pass@k matches the published example, and equation 1 of Chen et al. (2021)', () => {
  expect([passAt(2, 1, 1), passAt(2, 1, 2)]).toEqual([0.5, 1]);
  const counts = fc
    .integer({ min: 1, max: 200 })
    .chain((n) => fc.tuple(fc.constant(n), fc.nat(n), fc.integer({ min: 1, max: n })));
  fc.assert(
    fc.property(counts, ([n, c, k]) => {
      expect(passAt(n, c, k)).toBeCloseTo(1 - choose(n - c, k) / choose(n, k), 10);
      const { low, value, high } = passOnCase(n, c, k);
      expect(0 <= low && low <= value && value <= high && high <= 1).toBe(true);
    }),
    SEEDED,
  );
});

test('pass@k is unbiased: over all outcomes, its mean is 1 - (1 - p)^k', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 5, max: 30 }),
      fc.integer({ min: 1, max: 5 }),
      fc.nat(100),
      (n, k, percent) => {
        const p = percent / 100;
        const mean = upTo(n).reduce((sum, c) => sum + binomial(n, c, p) * passAt(n, c, k), 0);
        expect(mean).toBeCloseTo(1 - (1 - p) ** k, 10);
      },
    ),
    SEEDED,
  );
});

test('over cases, the interval holds the true rate although attempts on a case go together', () => {
  // The worst for an interval: each case is always solved or never, however many attempts it gets.
  for (const p of [0.2, 0.35, 0.5, 0.8]) {
    const covered = upTo(30).filter((c) => {
      const { low, high } = overCases(upTo(29).map((at) => Number(at < c)));
      return low <= p && p <= high;
    });
    expect(covered.reduce((sum, c) => sum + binomial(30, c, p), 0)).toBeGreaterThan(0.93);
  }
});

test('each case weighs the same, and errors count in no rate but in the cost', () => {
  const cases = [
    ['a', 'x'],
    ['b', 'x'],
    ['c', 'y'],
  ].map(([id, shape]) => ({ id, shape }));
  const outcomes = {
    a: ['resolved', 'resolved', 'resolved', 'unresolved'],
    b: ['unresolved', 'error'],
    c: ['error', 'pending'],
  };
  const attempts = Object.entries(outcomes).flatMap(([id, some]) =>
    some.map((outcome) => ({
      ...newAttempt(0, id, 'm'),
      outcome,
      ms: outcome === 'error' ? 90_000 : 2000,
      usd: outcome === 'pending' ? null : 0.1,
      heldUsd: 0,
    })),
  );
  const { byModel, byShape, byCase } = summariseAttempts(cases, attempts);
  expect(byModel).toMatchObject([
    { cases: 2, attempts: 5, resolved: 3, errors: 2, pending: 1, usd: 0.7, meanUsd: 0.1, meanSeconds: 2 },
  ]);
  expect(summariseAttempts(cases, [{ ...attempts[0], heldUsd: 0.2 }]).byModel[0].meanUsd).toBe(0.3);
  expect(byModel[0].solveRate).toEqual(wilson(0.375, 2));
  expect(byModel[0].passAt.map(({ k, cases, value }) => [k, cases, value])).toEqual([
    [1, 2, 0.375],
    [2, 1, 1],
    [3, 1, 1],
    [4, 1, 1],
  ]);
  expect(byShape.map(({ shape, solveRate }) => [shape, solveRate?.value])).toEqual([
    ['x', 0.375],
    ['y', undefined],
  ]);
  expect(byCase.map(({ solveRate }) => solveRate)).toEqual([wilson(0.75, 4), wilson(0, 1), null]);
});

test('a resumed evaluation grades what is paid for, and then evens out its solvers', () => {
  const attempts = [
    ['a', { outcome: 'resolved', isSolved: true }],
    ['b', { outcome: 'error', replacedBy: 7 }],
    ['a', { isSolved: true }],
    ...['b', 'a', 'b', 'b'].map((solver) => [solver]),
  ].map(([solver, state], at) => ({ ...newAttempt(at + 1, 'case', solver), ...state }));
  expect(pendingInOrder(attempts).map(({ id, solver }) => id + solver)).toEqual([
    '3a',
    '4b',
    '6b',
    '5a',
    '7b',
  ]);
});
