import type { Sandbox, SpawnOptions } from './sandbox.ts';

export const TIMED_OUT = Symbol('timed out');

/** Waits for a promise, but no longer than `ms`. Throws the signal's reason when it aborts. */
export function within<T>(
  promise: Promise<T>,
  ms: number,
  signal: AbortSignal,
): Promise<T | typeof TIMED_OUT> {
  let cleanUp = () => {};
  return new Promise<T | typeof TIMED_OUT>((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    const timer = setTimeout(resolve, ms, TIMED_OUT);
    signal.addEventListener('abort', abort);
    cleanUp = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    };
    promise.then(resolve, reject);
    if (signal.aborted) abort();
  }).finally(() => cleanUp());
}

export interface CommandResult {
  code: number | typeof TIMED_OUT;
  output: Buffer;
}

interface RunLimits {
  limitMs: number;
  signal: AbortSignal;
  /** Called once the command has started, with a function that returns the output so far. */
  watch?: (output: () => Buffer) => void;
}

/** Runs a command until it exits or times out, and then kills everything that it started. */
export async function runCommand(
  sandbox: Sandbox,
  command: string,
  { watch, ...options }: RunLimits & SpawnOptions,
): Promise<CommandResult> {
  options.signal.throwIfAborted();
  const running = sandbox.spawn(command, options);
  watch?.(() => running.output());
  running.endInput();
  const code = await within(running.exit, options.limitMs, options.signal).finally(() => running.kill());
  return { code, output: running.output() };
}
