import type { Check, State } from '../case.ts';
import type { JobEvent, Outcome, PlannedCopy } from '../events.ts';

export type CheckRan = Extract<JobEvent, { type: 'check_ran' }>;
export type SuiteRan = Extract<JobEvent, { type: 'suite_ran' }>;

/**
 * `some` means that at least one of the row's `some` cells must fail. `either` means that the result does not matter.
 */
export type Expected = 'pass' | 'fail' | 'some' | 'either';

export interface MatrixCell {
  /** Null where the plan leaves the suite out. */
  expected: Expected | null;
  /** Null until there is a result. */
  observed: { outcome: Outcome; count: number; of: number } | null;
  /** Whether the result is as expected. Null if there is no result, or if it does not matter. */
  met: boolean | null;
  /** The first round that did not pass. */
  failure: { round: number; message: string } | null;
}

export function expectedOf(state: State, check: Check): Expected {
  switch (state) {
    case 'buggy':
      return check.detects ? 'fail' : 'pass';
    case 'partial':
    case 'stub':
      return check.detects ? 'some' : 'either';
    case 'overreach':
      return check.detects ? 'pass' : 'some';
    default:
      return 'pass';
  }
}

/** A cell shows the first of these outcomes that occurred in any round. */
const OUTCOME_PRIORITY: Outcome[] = ['skipped', 'timedOut', 'failed', 'passed'];

/** Summarises a check's rounds. `count` returns the number of rounds with a given outcome. */
export function tally(count: (outcome: Outcome) => number): MatrixCell['observed'] {
  const outcome = OUTCOME_PRIORITY.find((notable) => count(notable) > 0);
  if (!outcome) return null;
  return { outcome, count: count(outcome), of: OUTCOME_PRIORITY.reduce((sum, each) => sum + count(each), 0) };
}

export function suiteCell(
  copy: PlannedCopy,
  ran: Pick<SuiteRan, 'passed' | 'failed' | 'notRun'> | undefined,
): MatrixCell {
  if (!ran) return { expected: copy.suite ? 'pass' : null, observed: null, met: null, failure: null };
  const of = ran.passed + ran.failed + ran.notRun;
  const observed: MatrixCell['observed'] =
    ran.failed > 0
      ? { outcome: 'failed', count: ran.failed, of }
      : ran.notRun > 0 || of === 0
        ? { outcome: 'skipped', count: ran.notRun, of }
        : { outcome: 'passed', count: of, of };
  return { expected: 'pass', observed, met: observed.outcome === 'passed', failure: null };
}

/** One copy's cells, in the order of the checks. */
export function checkCells(
  copy: PlannedCopy,
  checks: Check[],
  runs: CheckRan[],
  differsFromRecord: boolean,
): MatrixCell[] {
  const cells = checks.map((check) => {
    const checkRuns = runs.filter((run) => run.check === check.id);
    const failed = checkRuns.find((run) => run.outcome !== 'passed');
    const failure = failed ? { round: failed.round, message: failed.message ?? '' } : null;
    const observed = tally((outcome) => checkRuns.filter((run) => run.outcome === outcome).length);
    return { expected: expectedOf(copy.state, check), observed, failure };
  });
  return judged(copy, cells, differsFromRecord);
}

/** Sets `met` on each of one copy's check cells. A wrong fix that the record refuses need not fail a check. */
export function judged(
  copy: PlannedCopy,
  cells: (Omit<MatrixCell, 'met'> & { expected: Expected })[],
  differsFromRecord: boolean,
): MatrixCell[] {
  // A partial fix or a stub must fail by an assertion. A timeout does not count.
  const catches = ({ observed }: Pick<MatrixCell, 'observed'>) =>
    observed?.outcome === 'failed' || (observed?.outcome === 'timedOut' && copy.state === 'overreach');
  const noneCaughtIt =
    !differsFromRecord &&
    cells
      .filter((cell) => cell.expected === 'some')
      .every((cell) => cell.observed && cell.observed.of >= copy.rounds && !catches(cell));
  // A partial fix or a stub that fails every detecting check fixes nothing.
  const fixesNothing =
    copy.state !== 'overreach' &&
    cells
      .filter((cell) => cell.expected === 'some')
      .every(({ observed }) => observed && observed.outcome !== 'passed');

  function met({ expected, observed }: (typeof cells)[number]): boolean | null {
    if (!observed) return null;
    if (observed.outcome === 'skipped') return false;
    switch (expected) {
      case 'pass':
        return observed.outcome === 'passed';
      case 'fail':
        return observed.outcome === 'failed' && observed.count === observed.of;
      case 'some':
        if (fixesNothing) return false;
        return catches({ observed }) || (noneCaughtIt ? false : null);
      case 'either':
        return null;
    }
  }
  return cells.map((cell) => ({ ...cell, met: met(cell) }));
}
