import { inFolder, lease } from '../../core/index.ts';
import type { Backend } from '../sandbox/sandbox.ts';
import type { CopyJob } from './bench.ts';

/** Runs `work` once one of the machine's cores is free. All jobs of the workspace share the cores, across processes. */
export async function onCore<T>(
  { job, backend }: { job: CopyJob; backend: Pick<Backend, 'capacity'> },
  jobs: number | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const cores = Array.from({ length: Math.max(jobs ?? 0, backend.capacity) }, (_, core) =>
    inFolder(job.store.dir, `core ${core}`),
  );
  const release = await lease(cores, job.signal).finally(job.onQueue?.());
  try {
    return await work();
  } finally {
    release();
  }
}
