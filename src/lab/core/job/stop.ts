// Why a job's work ended early.

const STOP_WORDS = {
  cancelled: { cause: 'The job was cancelled.', advice: 'Start it again to get a result.' },
  interrupted: {
    cause: 'The machine slept or stalled during the job, so its results cannot be trusted.',
    advice: 'Start it again.',
  },
};

/** The reason that the signal of a stopped job carries. */
export class Stopped extends Error {
  /** The message without its advice, for work that is resumed and not started again. */
  readonly explanation: string;

  constructor(readonly code: keyof typeof STOP_WORDS) {
    const { cause, advice } = STOP_WORDS[code];
    super(`${cause} ${advice}`);
    this.explanation = cause;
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
