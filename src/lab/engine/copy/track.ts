import type { JobEvent } from '../../../contract/events.ts';
import type { CopyJob } from './bench.ts';

export type CopyEnding = Pick<Extract<JobEvent, { type: 'copy_ended' }>, 'status' | 'observations'>;

/**
 * Journals a copy's start and end, which give it a track on the timeline. `work` calls `onStart` once the copy has a
 * core. If `work` throws, the copy has failed, or was dropped if the job's signal has aborted.
 */
export async function trackCopy<T>(
  job: CopyJob,
  copy: string,
  work: (onStart: () => void) => Promise<T>,
  endingFor?: (result: T) => Promise<CopyEnding>,
): Promise<T> {
  let ending: CopyEnding | undefined;
  try {
    const result = await work(() => job.emit({ type: 'copy_started', copy }));
    ending = (await endingFor?.(result)) ?? { status: 'ran' };
    return result;
  } finally {
    job.emit({
      type: 'copy_ended',
      copy,
      ...(ending ?? { status: job.signal.aborted ? 'dropped' : 'failed' }),
    });
  }
}
