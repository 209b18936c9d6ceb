import { codeOf, InputError, MachineError, messageOf, Stopped } from '../lab/api/index.ts';

/** An error's message and exit code. Only a bug in Bugwalk gets a stack trace: a system error names its own cause. */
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
