import './qualification.css';
import { useMemo, useState } from 'react';
import type { CaseSummary } from '../../../contract/calls.ts';
import { Blank } from '../../ui/Blank.tsx';
import { Notice } from '../../ui/Notice.tsx';
import { CellDetail } from './CellDetail.tsx';
import { matrixOf } from '../../../contract/matrix/matrix.ts';
import { MatrixGrid, type Place } from './MatrixGrid.tsx';
import { Summary } from './Summary.tsx';
import { useJob } from './useJob.ts';

export function QualificationPane({ last }: { last: NonNullable<CaseSummary['last']> }) {
  const { job, events, error } = useJob(last.job);
  const over = job !== null && job.status !== 'running';
  const matrix = useMemo(() => matrixOf(events, over), [events, over]);
  const [place, select] = useState<Place | null>(null);
  const row = matrix.rows.find(({ copy }) => copy.id === place?.copy);
  const cell = place && row?.cells[place.column];

  const trouble = error !== null && <Notice tone="bad">This job cannot be followed. {error}</Notice>;
  if (!job) return trouble;

  return (
    <>
      {trouble}
      <Summary job={job} last={last} matrix={matrix} />
      {matrix.rows.length > 0 ? (
        <>
          <MatrixGrid matrix={matrix} place={place} onSelect={select} />
          {row && cell ? (
            <CellDetail row={row} cell={cell} check={matrix.checks[place.column - 1]} />
          ) : (
            <p className="hint">Select a cell to see what was expected of it, and how it failed.</p>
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
