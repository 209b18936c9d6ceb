import { createContext, Script } from 'node:vm';
import { InputError } from './errors.ts';

/** Runs work that does not wait for anything. It may be cut off and run again, so it must be safe to repeat. */
export type InTime = <T>(work: () => T) => T;

// Only a script's timeout can stop a regular expression that backtracks.
const CALL = new Script('work()');
const context = createContext();

/**
 * A limit on the processor time that reading someone's text may take, over all calls of the answer. A busy or
 * sleeping machine does not use it up: work that got little of the processor starts again, with longer to run.
 */
export function timeLimit(seconds: number, refusal: string): InTime {
  let leftMs = seconds * 1000;
  return <T>(work: () => T): T => {
    for (let timeout = Math.ceil(leftMs); leftMs > 0; timeout *= 2) {
      const start = process.cpuUsage();
      const usedMs = () => {
        const { user, system } = process.cpuUsage(start);
        return (user + system) / 1000;
      };
      try {
        context.work = work;
        const result = CALL.runInContext(context, { timeout, displayErrors: false }) as T;
        leftMs -= usedMs();
        return result;
      } catch (error) {
        // This error is of the script's own context, and so no instance of our Error.
        if ((error as { code?: unknown }).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
        if (usedMs() > leftMs * 0.75) break;
      } finally {
        context.work = undefined;
      }
    }
    throw new InputError(refusal);
  };
}
