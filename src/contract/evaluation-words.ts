// Formats an evaluation's figures, for both the terminal and the screens.
import type { Attempt, Difficulty, Estimate, SolverSummary } from './evaluation.ts';

const percent = (share: number) => Math.round(share * 100);

export const estimateText = (estimate: Estimate | null | undefined): string =>
  estimate ? `${percent(estimate.value)}% (${percent(estimate.low)}–${percent(estimate.high)})` : '-';

/** The k whose pass@k a table shows beside the solve rate: the largest that any row has, unless that is 1. */
export function shownK(rows: SolverSummary[]): number | undefined {
  const k = Math.max(1, ...rows.map(({ passAt }) => passAt.at(-1)?.k ?? 1));
  return k > 1 ? k : undefined;
}

export function passText(row: SolverSummary, k: number): string {
  const pass = row.passAt.find((each) => each.k === k);
  return pass && pass.cases < row.cases
    ? `${estimateText(pass)} on ${pass.cases} of ${row.cases}`
    : estimateText(pass);
}

export const secondsText = (seconds: number | null): string =>
  seconds === null ? '-' : seconds < 100 ? `${Math.round(seconds)} s` : `${(seconds / 60).toFixed(1)} min`;

export const INTERVALS =
  'In brackets, 95% intervals: over attempts for a case, and over cases for a model or a shape. Errors count in no rate.';

export const difficultyText = (difficulty: Difficulty): string =>
  difficulty.length
    ? `solved by ${difficulty.map(({ solver, resolved, attempts }) => `${solver} in ${resolved} of ${attempts}`).join(', ')}`
    : 'difficulty not measured';

/** Lists why an attempt's solver stopped (unless it submitted), and the reason codes of its grade. */
export const attemptReasons = ({ ending, grade }: Attempt): string =>
  [ending === 'submitted' ? null : ending, ...new Set(grade?.reasons.map(({ code }) => code))]
    .filter(Boolean)
    .join(', ');
