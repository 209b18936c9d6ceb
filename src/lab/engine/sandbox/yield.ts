import { setImmediate } from 'node:timers/promises';

const MAX_BLOCKING_MS = 20;
let lastYield = 0;

/** A larger file, such as a build's cache, would block for too long. */
export const MAX_SYNC_BYTES = 4 * 2 ** 20;

/** For loops over many files. Synchronous calls are several times faster there, but must let signals and timers run. */
export async function yieldOccasionally(): Promise<void> {
  if (performance.now() - lastYield < MAX_BLOCKING_MS) return;
  await setImmediate();
  lastYield = performance.now();
}
