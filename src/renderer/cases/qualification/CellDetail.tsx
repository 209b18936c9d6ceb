import type { Check } from '../../../contract/case.ts';
import type { MatrixCell } from '../../../contract/matrix/cells.ts';
import type { MatrixRow } from '../../../contract/matrix/matrix.ts';
import { observedWords, toneOf, whyExpected } from '../../../contract/matrix/words.ts';
import { go } from '../../shell/place.ts';
import { Evidence } from '../../timeline/Evidence.tsx';
import { Icon } from '../../ui/Icon.tsx';

interface Props {
  job: string;
  row: MatrixRow;
  cell: MatrixCell;
  /** Undefined for the suite's cell. */
  check: Check | undefined;
  onClose: () => void;
}

export function CellDetail({ job, row, cell, check, onClose }: Props) {
  const selection = { job, copy: row.copy.id, check: check?.id };
  return (
    <section className="cell-detail" aria-label="Selected cell">
      <header className="inline">
        <p className="wide clipped">
          <span className={`observed ${toneOf(cell)}`}>{observedWords(cell, row)}</span> on {row.copy.id}
          {cell.met !== null && (cell.met ? ', as expected' : ', not as expected')}.{' '}
          <span className="muted">{whyExpected(cell, row, !check)}</span>
        </p>
        <button className="link" onClick={() => go({ screen: 'jobs', ...selection })}>
          Show on the timeline
        </button>
        <button className="bare" aria-label="Close the evidence" onClick={onClose}>
          <Icon name="cross" />
        </button>
      </header>
      {/* A result that arrives while the cell is selected is read at once. */}
      <Evidence key={String(!cell.observed)} {...selection} />
    </section>
  );
}
