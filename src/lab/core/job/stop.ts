// Why a job's work ended early.

/** The reason that the signal of a stopped job carries. */
export class Stopped extends Error {
  constructor(readonly code: 'cancelled' | 'interrupted') {
    super(
      code === 'cancelled'
        ? 'The job was cancelled. Start it again to get a result.'
        : 'The machine slept or stalled during the job, so its results cannot be trusted. Start it again.',
    );
  }
}

interface Stoppable {
  readonly signal: AbortSignal;
}

/**
 * Returns the real cause of an error that a job's work threw. Aborting a job kills its processes and containers, so
 * any error that follows is only a side effect, and the signal's reason is the cause.
 */
export const failureCause = ({ signal }: Stoppable, thrown: unknown): unknown =>
  signal.aborted ? signal.reason : thrown;

type ErrorClass = abstract new (...args: never[]) => Error;

/** Returns the real cause of `thrown` if it is a stop or one of the `expected` errors. Throws any other cause. */
export function stopOrFailure<Expected extends ErrorClass[]>(
  job: Stoppable,
  thrown: unknown,
  ...expected: Expected
): Stopped | InstanceType<Expected[number]> {
  const cause = failureCause(job, thrown);
  if (cause instanceof Stopped || expected.some((type) => cause instanceof type))
    return cause as Stopped | InstanceType<Expected[number]>;
  throw cause;
}
