import type { Check } from '../../../contract/case.ts';
import type { Cell } from '../../../contract/matrix/cells.ts';
import type { Row } from '../../../contract/matrix/matrix.ts';
import { toneOf } from './MatrixGrid.tsx';
import { observedWords, whyExpected } from '../../../contract/matrix/words.ts';

/** With no check, the cell is the suite's. */
export function CellDetail({ row, cell, check }: { row: Row; cell: Cell; check: Check | undefined }) {
  const { failure, met } = cell;
  return (
    <section className="detail" aria-label="Selected cell" tabIndex={0}>
      <div>
        <h2>{check?.title ?? 'Suite'}</h2>
        <p>
          <span className={`observed ${toneOf(cell)}`}>{observedWords(cell, row)}</span> on {row.copy.id}
          {met !== null && (met ? ', as expected' : ', not as expected')}
        </p>
        <p className="why">{whyExpected(cell, row, !check)}</p>
      </div>
      {failure?.message && (
        <pre className="output">
          {row.copy.rounds > 1 && <span className="why">Round {failure.round}: </span>}
          {failure.message}
        </pre>
      )}
    </section>
  );
}
