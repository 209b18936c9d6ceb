import { useEffect, useRef } from 'react';
import { Icon, type IconName } from '../../ui/Icon.tsx';
import { arrowKeys } from '../../ui/keys.ts';
import type { MatrixCell } from '../../../contract/matrix/cells.ts';
import type { Matrix, MatrixRow } from '../../../contract/matrix/matrix.ts';
import { EXPECTED, observedWords, progressWords, toneOf } from '../../../contract/matrix/words.ts';

/** Column 0 is the suite. */
export interface CellPosition {
  copy: string;
  column: number;
}

const STATUS_ICONS: Record<MatrixRow['status'], IconName> = {
  waiting: 'circle',
  running: 'spinner',
  ran: 'check',
  failed: 'warning',
  dropped: 'dash',
};

const groupOf = ({ copy }: MatrixRow) =>
  ['clean', 'buggy', 'fixed'].includes(copy.state) ? copy.state : 'probe';
const startsGroup = (rows: MatrixRow[], index: number) =>
  index > 0 && groupOf(rows[index]!) !== groupOf(rows[index - 1]!);

function CopyHeader({ row }: { row: MatrixRow }) {
  const hasProblem =
    row.status === 'failed' || (row.status === 'ran' && row.cells.some(({ met }) => met === false));
  return (
    <th scope="row" className={`copy ${row.status} ${hasProblem ? 'amiss' : ''}`} title={row.copy.id}>
      <div>
        <Icon name={hasProblem ? 'warning' : STATUS_ICONS[row.status]} />
        <span className="name">{row.copy.id}</span> <span className="phase">{progressWords(row)}</span>
      </div>
    </th>
  );
}

function Result({ cell, row }: { cell: MatrixCell; row: MatrixRow }) {
  return (
    <div className={`cell ${toneOf(cell)}`}>
      <span className="observed">
        {cell.met === false && <Icon name="warning" />}
        {observedWords(cell, row)}
      </span>{' '}
      {cell.expected && <span className="expected">{EXPECTED[cell.expected]}</span>}
    </div>
  );
}

interface Props {
  matrix: Matrix;
  place: CellPosition | null;
  onSelect: (place: CellPosition) => void;
}

export function MatrixGrid({ matrix: { checks, rows }, place, onSelect }: Props) {
  const entry = place ?? { copy: rows[0]?.copy.id, column: 0 };
  const detecting = checks.filter((check) => check.detects).length;

  // The first selection opens the pane below, which could cover the cell.
  const selected = useRef<HTMLTableCellElement>(null);
  useEffect(() => void selected.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' }), [place]);

  return (
    <div className="matrix">
      <table role="grid" aria-label="Copies by checks" onKeyDown={arrowKeys('gridcell', checks.length + 1)}>
        <thead>
          <tr className="kinds">
            <th rowSpan={2} scope="col" className="copy">
              Copy
            </th>
            <th scope="col">Suite</th>
            {detecting > 0 && <th colSpan={detecting}>Detects the bug</th>}
            {checks.length > detecting && <th colSpan={checks.length - detecting}>Controls</th>}
          </tr>
          <tr className="titles">
            <th scope="col">
              <span>the host's own tests</span>
            </th>
            {checks.map((check) => (
              <th key={check.id} scope="col" title={check.id}>
                <span>{check.title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={row.copy.id} className={startsGroup(rows, index) ? 'apart' : undefined}>
              <CopyHeader row={row} />
              {row.cells.map((cell, column) => {
                const here = entry.copy === row.copy.id && entry.column === column;
                return (
                  <td
                    key={column}
                    ref={here && place ? selected : undefined}
                    role="gridcell"
                    aria-selected={here && place !== null}
                    tabIndex={here ? 0 : -1}
                    onFocus={() => onSelect({ copy: row.copy.id, column })}
                  >
                    <Result cell={cell} row={row} />
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
