import { useMemo } from 'react';
import { matrixOf } from '../../../contract/matrix/matrix.ts';
import { useJob } from '../../lab/useJob.ts';

export function useMatrix(id: string) {
  const { job, events, error } = useJob(id);
  const over = job !== null && job.status !== 'running';
  return { job, error, over, matrix: useMemo(() => matrixOf(events, over), [events, over]) };
}
