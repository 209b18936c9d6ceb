import { estimateText, INTERVALS, passText, secondsText, shownK } from '../../contract/evaluation-words.ts';
import type { Estimate, Evaluation, SolverSummary } from '../../contract/evaluation.ts';
import { formatUsd } from '../../contract/money.ts';
import { Notice } from '../ui/Notice.tsx';
import { Table } from '../ui/Table.tsx';

const percent = (share: number) => `${share * 100}%`;

/** Draws the interval as a band and the rate as a dot, on a scale from 0 to 100%. */
const Interval = ({ of }: { of: Estimate | null }) => (
  <span className="interval">
    <span aria-hidden="true">
      {of && <i style={{ left: percent(of.low), width: percent(of.high - of.low) }} />}
      {of && <b style={{ left: percent(of.value) }} />}
    </span>
    {of ? estimateText(of) : 'not measured'}
  </span>
);

function Rows({
  label,
  rows,
  by,
}: {
  label: string;
  rows: SolverSummary[];
  by?: [string, (row: SolverSummary) => string];
}) {
  const k = shownK(rows);
  return (
    <section>
      <h2>{label}</h2>
      <Table
        label={label}
        columns={[
          ...(by ? [by[0]] : []),
          'Solver',
          '#Resolved',
          'Solve rate',
          ...(k ? [`#pass@${k}`] : []),
          '#Errors',
          '#Mean cost',
          '#Mean time',
        ]}
        rows={rows.map((row, at) => [
          ...(by
            ? [
                at > 0 && row.case === rows[at - 1]?.case && row.shape === rows[at - 1]?.shape
                  ? ''
                  : by[1](row),
              ]
            : []),
          row.solver,
          `${row.resolved} of ${row.attempts}`,
          <Interval of={row.solveRate} />,
          ...(k ? [passText(row, k)] : []),
          row.errors,
          row.meanUsd === null ? '-' : formatUsd(row.meanUsd),
          secondsText(row.meanSeconds),
        ])}
      />
    </section>
  );
}

export function Rates({
  evaluation: { cases, byModel, byShape, byCase, warnings },
}: {
  evaluation: Evaluation;
}) {
  const names = new Map(cases.map(({ id, name }) => [id, name]));
  return (
    <div className="sheet" tabIndex={0}>
      {warnings.length > 0 && <Notice tone="warn">{warnings.join('\n')}</Notice>}
      {cases.length > 1 && <Rows label="By model" rows={byModel} />}
      {cases.length > 1 && <Rows label="By shape" rows={byShape} by={['Shape', (row) => row.shape ?? '']} />}
      <Rows label="By case" rows={byCase} by={['Case', (row) => names.get(row.case ?? '') ?? '']} />
      <p className="muted">{INTERVALS}</p>
    </div>
  );
}
