import { SuiteScope, type Outcome, type Phase } from '../events.ts';
import type { MatrixCell, Expected } from './cells.ts';
import type { MatrixRow } from './matrix.ts';

export const OUTCOME_WORDS: Record<Outcome, string> = {
  passed: 'passed',
  failed: 'failed',
  timedOut: 'timed out',
  skipped: 'not run',
};

export const EXPECTED: Record<Expected, string> = {
  pass: 'must pass',
  fail: 'must fail',
  some: 'one must fail',
  either: 'may fail',
};

const PHASES: Record<Phase, string> = {
  install: 'installing',
  build: 'building',
  prepare: 'preparing data',
  start: 'starting',
  suite: 'running suite',
  round: 'running checks',
};

const SUITE_SCOPES: Record<SuiteScope, string | undefined> = {
  whole: undefined,
  selection: 'tests that reach the change',
  unreached: 'no test reaches the change',
  baseline: 'passed in the baseline',
};

/** What stands for the suite on a copy, unless that is a run of all of it. */
export function suiteScopeWords(scope: string | undefined): string | undefined {
  const known = SuiteScope.safeParse(scope).data;
  return known ? SUITE_SCOPES[known] : scope;
}

export const isPending = ({ status }: MatrixRow): boolean => status === 'waiting' || status === 'running';

export function observedWords({ expected, observed }: MatrixCell, row: MatrixRow): string {
  if (!observed) return expected === null ? 'not needed' : isPending(row) ? 'waiting' : 'no result';
  const word = OUTCOME_WORDS[observed.outcome];
  return observed.of > 1 ? `${word} ${observed.count}/${observed.of}` : word;
}

/**
 * Returns a cell's colour class. An expected failure has its own colour, so that the checks that catch the bug stand
 * out.
 */
export function toneOf({ observed, met }: MatrixCell): string {
  if (!observed) return 'empty';
  if (met === null) return 'plain';
  return !met ? 'bad' : observed.outcome === 'passed' ? 'good' : 'caught';
}

export function progressWords({ status, phase, rounds, copy }: MatrixRow): string {
  switch (status) {
    case 'waiting':
    case 'dropped':
      return status;
    case 'ran':
      return rounds === 1 ? '1 round' : `${rounds} rounds`;
    case 'failed':
      return phase ? `${phase} failed` : 'failed';
    case 'running':
      // The app starts anew for each round, which would make the words flicker.
      if (copy.rounds > 1 && (rounds > 0 || phase === 'round')) {
        return `round ${Math.min(rounds + 1, copy.rounds)} of ${copy.rounds}`;
      }
      return phase ? PHASES[phase] : 'setting up';
  }
}

/** Why a cell expects what it does. */
export function whyExpected({ expected }: MatrixCell, { copy }: MatrixRow, isSuite: boolean): string {
  if (isSuite && copy.suiteScope === 'baseline') return 'The baseline ran the suite on this same tree.';
  if (isSuite && copy.suiteScope === 'unreached') return 'No test of the suite reaches the changed code.';
  if (isSuite && copy.suiteScope === 'selection') return 'The tests that reach the changed code must pass.';
  if (expected === null) return 'The suite runs on another copy of the same tree.';
  if (isSuite) {
    return copy.state === 'buggy'
      ? "The host's own tests must miss the bug."
      : "Every test in the host's baseline must pass.";
  }
  if (expected === 'fail') return 'This check detects the bug, so it must fail as declared in every round.';
  if (expected === 'either') return 'A control may pass or fail on this wrong fix.';
  if (expected === 'some') {
    return copy.state === 'overreach'
      ? 'This wrong fix must fail at least one control.'
      : 'Of the checks that detect the bug, this wrong fix must pass one, and fail one by an assertion.';
  }
  if (copy.state === 'overreach') return 'This wrong fix mends the bug, so this check must pass.';
  return copy.state === 'buggy'
    ? 'A control must pass: the bug does not affect it.'
    : 'This copy has no bug, so every check must pass.';
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
