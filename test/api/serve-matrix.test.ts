import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { State } from '../../src/contract/case.ts';
import type { JobEvent, Outcome } from '../../src/contract/events.ts';
import { matrixOf } from '../../src/contract/matrix/matrix.ts';
import { observedWords, progressWords } from '../../src/contract/matrix/words.ts';

const checks = [
  { id: 'first', title: 'first', detects: true },
  { id: 'second', title: 'second', detects: true },
  { id: 'control', title: 'control', detects: false },
];
const plan = (id: string, state: State, rounds = 1, suite = true): JobEvent => ({
  type: 'plan',
  copies: [{ id, state, rounds, suite }],
  checks,
});
const round = (copy: string, number: number, outcomes: Outcome[]): JobEvent[] => [
  { type: 'phase_started', copy, phase: 'round', round: number },
  ...outcomes.map((outcome, index): JobEvent => {
    const message = outcome === 'passed' ? undefined : `wrong in round ${number}`;
    return { type: 'check_ran', copy, round: number, check: checks[index]!.id, outcome, ms: 1, message };
  }),
  { type: 'phase_ended', copy, phase: 'round', round: number, ok: true, ms: 1 },
];
const rowOf = (events: JobEvent[], over = false) => matrixOf(events, over).rows[0]!;

test.each<[State, Outcome[], (boolean | null)[]]>([
  ['clean', ['passed', 'failed', 'skipped'], [true, false, false]],
  ['fixed', ['passed', 'timedOut', 'passed'], [true, false, true]],
  ['alternative', ['failed', 'passed', 'passed'], [false, true, true]],
  ['buggy', ['failed', 'passed', 'passed'], [true, false, true]],
  ['buggy', ['timedOut', 'failed', 'failed'], [false, true, false]],
  ['partial', ['passed', 'failed', 'passed'], [null, true, null]],
  ['partial', ['passed'], [null, null, null]],
  ['stub', ['passed', 'passed', 'failed'], [false, false, null]],
  ['stub', ['timedOut', 'passed', 'passed'], [false, false, null]],
  ['overreach', ['passed', 'passed', 'failed'], [true, true, true]],
  ['overreach', ['failed', 'passed', 'passed'], [false, true, false]],
  ['stub', ['failed', 'failed', 'passed'], [false, false, null]],
  ['overreach', ['passed', 'passed', 'passed'], [true, true, false]],
])('on %s, %j is as expected: %j', (state, outcomes, met) => {
  const { cells } = rowOf([plan('copy', state), ...round('copy', 1, outcomes)]);
  expect(cells.slice(1).map((cell) => cell.met)).toEqual(met);
});

test('a check that detects the bug is as expected only if it fails in every round', () => {
  const outcomes = fc.array(fc.constantFrom<Outcome>('failed', 'passed'), { minLength: 1, maxLength: 20 });
  fc.assert(
    fc.property(outcomes, (rounds) => {
      const events = rounds.flatMap((outcome, index) => round('buggy', index + 1, [outcome]));
      const cell = rowOf([plan('buggy', 'buggy', 20), ...events]).cells[1]!;
      expect(cell.met).toBe(!rounds.includes('passed'));
      expect(cell.observed?.of).toBe(rounds.length);
      expect(cell.failure?.round ?? 0).toBe(rounds.indexOf('failed') + 1);
    }),
    { seed: 1 },
  );
});

test.each([
  [{ passed: 5, failed: 0, notRun: 0 }, 'passed 5/5', true],
  [{ passed: 4, failed: 1, notRun: 0 }, 'failed 1/5', false],
  [{ passed: 3, failed: 0, notRun: 2 }, 'not run 2/5', false],
  [{ passed: 0, failed: 0, notRun: 0 }, 'not run', false],
])('a suite with %j reads "%s"', (counts, words, met) => {
  const row = rowOf([plan('buggy', 'buggy'), { type: 'suite_ran', copy: 'buggy', tests: '', ...counts }]);
  expect([observedWords(row.cells[0]!, row), row.cells[0]!.met]).toEqual([words, met]);
});

test('a copy shows its round, and stops showing it when the job dies', () => {
  const events: JobEvent[] = [
    plan('fixed', 'fixed', 20, false),
    { type: 'copy_started', copy: 'fixed' },
    ...round('fixed', 1, ['passed']),
    ...round('fixed', 2, ['passed']),
  ];
  const words = (over: boolean) => {
    const row = rowOf(events, over);
    return [progressWords(row), ...row.cells.slice(0, 3).map((cell) => observedWords(cell, row))];
  };
  expect(words(false)).toEqual(['round 3 of 20', 'not needed', 'passed 2/2', 'waiting']);
  expect(words(true)).toEqual(['dropped', 'not needed', 'passed 2/2', 'no result']);
});

test('baseline copies are a step and not rows, and later plans add to earlier ones', () => {
  const matrix = matrixOf(
    [
      plan('baseline 1', 'clean', 0),
      plan('baseline 2', 'clean', 0),
      { type: 'copy_ended', copy: 'baseline 1', status: 'ran' },
      plan('clean', 'clean'),
      plan('stub', 'stub'),
    ],
    false,
  );
  expect(matrix.baseline).toEqual({ done: 1, of: 2 });
  expect(matrix.rows.map(({ copy }) => copy.id)).toEqual(['clean', 'stub']);
  expect(matrix.checks).toEqual(checks);
});
