import './qualification.css';
import { useState } from 'react';
import { Blank } from '../../ui/Blank.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { CellDetail } from './CellDetail.tsx';
import { MatrixGrid, type CellPosition } from './MatrixGrid.tsx';
import { Summary, type ShownRun } from './Summary.tsx';
import { useMatrix } from './useMatrix.ts';

/** Shows any job that runs checks: its outcome, its matrix, and the evidence of the selected cell. */
export function QualificationPane({ run }: { run: ShownRun & { job: string } }) {
  const { job, error, over, matrix } = useMatrix(run.job);
  const [place, select] = useState<CellPosition | null>(null);
  const row = matrix.rows.find(({ copy }) => copy.id === place?.copy);
  const cell = place && row?.cells[place.column];

  const errorNotice = error !== null && <Notice tone="bad">This job cannot be followed. {error}</Notice>;
  if (!job) return errorNotice;

  return (
    <>
      {errorNotice}
      <Summary job={job} run={run} matrix={matrix} />
      {matrix.rows.length > 0 ? (
        <>
          <MatrixGrid matrix={matrix} place={place} onSelect={select} />
          {row && cell ? (
            <CellDetail
              job={job.id}
              row={row}
              cell={cell}
              check={matrix.checks[place.column - 1]}
              onClose={() => select(null)}
            />
          ) : (
            <p className="hint">Select a cell to see its evidence.</p>
          )}
        </>
      ) : over ? (
        <Blank icon="grid" title="No copy of the case ran" />
      ) : (
        <Blank icon="spinner" title="Preparing">
          {matrix.baseline && (
            <p>The suite runs on clean code first, to learn which of its tests can be relied on.</p>
          )}
          <p>{matrix.notes.findLast(({ level }) => level === 'info')?.text}</p>
        </Blank>
      )}
    </>
  );
}
