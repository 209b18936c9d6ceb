import { codeOf, InputError, MachineError, messageOf, Stopped } from '../lab/api/index.ts';

/** Only a fault in Bugwalk itself gets a stack trace. System errors name their own cause. */
export function describeFailure(error: unknown): { message: string; exitCode: number } {
  const isExpected =
    error instanceof InputError ||
    error instanceof MachineError ||
    error instanceof Stopped ||
    /^(E[A-Z]+|SQLITE_\w+)$/.test(codeOf(error) ?? '');
  return {
    message: isExpected || !(error instanceof Error) ? messageOf(error) : String(error.stack),
    exitCode: error instanceof InputError ? 2 : 3,
  };
}
