import type { Check, State } from '../case.ts';
import type { JobEvent, Outcome, PlannedCopy } from '../events.ts';

export type CheckRan = Extract<JobEvent, { type: 'check_ran' }>;
export type SuiteRan = Extract<JobEvent, { type: 'suite_ran' }>;

/** `some`: at least one of the row's cells that are marked so must fail. `either`: nothing rests on it. */
export type Expected = 'pass' | 'fail' | 'some' | 'either';

export interface MatrixCell {
  /** Null where the plan leaves the suite out. */
  expected: Expected | null;
  /** Null until there is a result. */
  observed: { outcome: Outcome; count: number; of: number } | null;
  /** Whether the result is as expected. Null if there is none, or it decides nothing. */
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

/** The first of these that happened at all is the one to show. */
const NOTABLE: Outcome[] = ['skipped', 'timedOut', 'failed', 'passed'];

/** `count` gives the number of rounds that ended one way. */
export function tally(count: (outcome: Outcome) => number): MatrixCell['observed'] {
  const outcome = NOTABLE.find((notable) => count(notable) > 0);
  if (!outcome) return null;
  return { outcome, count: count(outcome), of: NOTABLE.reduce((sum, each) => sum + count(each), 0) };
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
export function checkCells(copy: PlannedCopy, checks: Check[], runs: CheckRan[]): MatrixCell[] {
  const cells = checks.map((check) => {
    const own = runs.filter((run) => run.check === check.id);
    const failed = own.find((run) => run.outcome !== 'passed');
    const failure = failed ? { round: failed.round, message: failed.message ?? '' } : null;
    const observed = tally((outcome) => own.filter((run) => run.outcome === outcome).length);
    return { expected: expectedOf(copy.state, check), observed, failure };
  });
  return judged(copy, cells);
}

/** Says of each of one copy's check cells whether it is as expected. */
export function judged(
  copy: PlannedCopy,
  cells: (Omit<MatrixCell, 'met'> & { expected: Expected })[],
): MatrixCell[] {
  // A partial or a stub must fail by an assertion, which a timeout is not.
  const catches = ({ observed }: Pick<MatrixCell, 'observed'>) =>
    observed?.outcome === 'failed' || (observed?.outcome === 'timedOut' && copy.state === 'overreach');
  const slippedThrough = cells
    .filter((cell) => cell.expected === 'some')
    .every((cell) => cell.observed && cell.observed.of >= copy.rounds && !catches(cell));
  // A partial or a stub that fails them all mends nothing.
  const mendsNothing =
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
        if (mendsNothing) return false;
        return catches({ observed }) || (slippedThrough ? false : null);
      case 'either':
        return null;
    }
  }
  return cells.map((cell) => ({ ...cell, met: met(cell) }));
}
