// Keeps two jobs from doing the same work at once.
import { lease, tryLease, type Leasable, type Release } from '../os/lease.ts';
import { InputError } from '../util/errors.ts';

/** A job's result becomes visible a moment before its lease ends, so a job that follows it waits this long. */
const GRACE_MS = 3000;

/** Takes the lease on a piece of work, or throws an `InputError` with `whenRunning` if another job holds it. */
export async function claimWork(work: Leasable, whenRunning: string): Promise<Release> {
  const timeout = AbortSignal.timeout(GRACE_MS);
  return lease([work], timeout).catch((error: unknown) => {
    throw error === timeout.reason ? new InputError(whenRunning) : error;
  });
}

/** As `claimWork`, but a `fresh` start is never refused: it takes the lease only if that is free. */
export const claimWorkUnlessFresh = (
  work: Leasable,
  whenRunning: string,
  fresh = false,
): Promise<Release | undefined> => (fresh ? tryLease(work) : claimWork(work, whenRunning));
