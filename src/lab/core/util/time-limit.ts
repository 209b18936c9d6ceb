import { createContext, Script } from 'node:vm';
import { InputError } from './errors.ts';

/**
 * Runs synchronous work under a time limit. The work may be interrupted and run again, so it must be safe to repeat.
 */
export type InTime = <T>(work: () => T) => T;

// Only a script's timeout can stop a regular expression that backtracks.
const CALL = new Script('work()');
const context = createContext();

/**
 * Limits the processor time for reading untrusted text, summed over all calls of the returned function. A busy or
 * sleeping machine does not use up the limit: work that got little processor time starts again with a longer timeout.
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
        // The error comes from the script's own context, so `instanceof Error` would be false.
        if ((error as { code?: unknown }).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
        if (usedMs() > leftMs * 0.75) break;
      } finally {
        context.work = undefined;
      }
    }
    throw new InputError(refusal);
  };
}
