import { inFolder, lease, tryLease } from '../../core/index.ts';
import type { Backend } from '../sandbox/sandbox.ts';
import type { CopyJob } from './bench.ts';

interface CoreUser {
  job: CopyJob;
  backend: Pick<Backend, 'capacity'>;
}

const coresOf = ({ job, backend }: CoreUser, jobs = 0) =>
  Array.from({ length: Math.max(jobs, backend.capacity) }, (_, core) =>
    inFolder(job.store.dir, `core ${core}`),
  );

/** Runs `work` once one of the machine's cores is free. All jobs of the workspace share the cores, across processes. */
export async function onCore<T>(
  user: CoreUser,
  jobs: number | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const release = await lease(coresOf(user, jobs), user.job.signal).finally(user.job.onQueue?.());
  try {
    return await work();
  } finally {
    release();
  }
}

/** How many copies could start at this moment, up to `jobs`. */
export async function countFreeCores(user: CoreUser, jobs?: number): Promise<number> {
  let free = 0;
  for (const core of coresOf(user, jobs)) {
    const release = await tryLease(core);
    release?.();
    if (release) free++;
  }
  return Math.min(free, jobs ?? free);
}
