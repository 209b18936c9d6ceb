// Formats an evaluation for the terminal.
import {
  attemptReasons,
  estimateText,
  INTERVALS,
  passText,
  secondsText,
  shownK,
} from '../contract/evaluation-words.ts';
import type { Evaluation, SolverSummary } from '../contract/evaluation.ts';
import { plural, type SavedEvaluation } from '../lab/api/index.ts';
import type { Result } from './command.ts';
import { displayPath, dollarText, spentLines, table } from './output.ts';

function summaryTable(
  rows: SolverSummary[],
  by?: [heading: string, name: (row: SolverSummary) => string],
): string {
  const k = shownK(rows);
  const any = (key: 'errors' | 'pending') => rows.some((row) => row[key]);
  const usd = (amount: number | null) => (amount === null ? '-' : dollarText(amount));
  const columns: ([string, (row: SolverSummary) => string] | false | undefined)[] = [
    by,
    ['solver', ({ solver }) => solver],
    rows.some((row) => !row.case) && ['cases', ({ cases }) => `${cases}`],
    ['resolved', ({ resolved, attempts }) => `${resolved} of ${attempts}`],
    ['solve rate', ({ solveRate }) => estimateText(solveRate)],
    !!k && [`pass@${k}`, (row) => passText(row, k)],
    ['errors', ({ errors }) => `${errors}`],
    any('pending') && ['pending', ({ pending }) => `${pending}`],
    ['mean cost', ({ meanUsd }) => usd(meanUsd)],
    ['mean time', ({ meanSeconds }) => secondsText(meanSeconds)],
  ];
  const used = columns.filter((column) => !!column);
  return table([used.map(([heading]) => heading), ...rows.map((row) => used.map(([, cell]) => cell(row)))]);
}

export function attemptsText({ results, cases }: Evaluation): string {
  const names = new Map(cases.map(({ id, name }) => [id, name]));
  return table([
    ['attempt', 'case', 'solver', 'outcome', 'cost', 'time', ''],
    ...results.map((each) => [
      ...[`${each.id}`, names.get(each.case) ?? each.case, each.solver, each.outcome],
      ...[
        each.usd === null ? '-' : dollarText(each.usd),
        secondsText(each.ms && each.ms / 1000),
        attemptReasons(each),
      ],
    ]),
  ]);
}

function evaluationText(evaluation: Evaluation): string {
  const { id, outcome, stopped, cases, byModel, byShape, byCase, results } = evaluation;
  const names = new Map(cases.map((kase) => [kase.id, kase.name]));
  const errors = results.filter((each) => each.outcome === 'error' && !each.replacedBy);
  const errorLines = errors
    .slice(0, 5)
    .map(
      ({ id, grade, message }) =>
        `  attempt ${id}: ${(grade?.reasons[0]?.message ?? message).split('\n')[0]}`,
    );
  const tables =
    cases.length > 1
      ? [
          summaryTable(byCase, ['case', (row) => names.get(row.case ?? '') ?? '']),
          summaryTable(byShape, ['shape', (row) => row.shape ?? '']),
          summaryTable(byModel),
        ]
      : [summaryTable(byCase, ['case', (row) => names.get(row.case ?? '') ?? ''])];
  return [
    tables.join('\n\n'),
    '',
    INTERVALS,
    ...(errors.length ? [`${plural(errors.length, 'attempt')} ended in an error:`, ...errorLines] : []),
    ...spentLines(evaluation),
    `${outcome}: the evaluation ${id}`,
    ...(outcome === 'incomplete'
      ? [...(stopped ? [stopped] : []), `Go on with it:  bugwalk evaluation resume ${id}`]
      : []),
    `List its attempts:  bugwalk evaluation ${id} --attempts`,
  ].join('\n');
}

export function evaluationResult({ evaluation, dir }: SavedEvaluation): Result {
  return {
    json: evaluation,
    text: [evaluationText(evaluation), ...(dir ? [`Wrote ${displayPath(dir)}.`] : [])].join('\n'),
    exitCode: evaluation.outcome === 'complete' ? 0 : 3,
  };
}
