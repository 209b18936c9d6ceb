import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { parsedSoFar } from './syntax.ts';

/** A syntax tree takes about 40 bytes per character of source. */
const CHARACTERS_BETWEEN_COLLECTIONS = 1_000_000;

let collect: (() => void) | undefined;
let collectedAt = 0;

/**
 * Call this often in a loop that parses. It lets signals and timers run, and frees syntax trees. Those are outside V8's
 * heap, so they do not trigger garbage collection, and Node frees them only on a later turn of the event loop.
 */
export async function pause(signal?: AbortSignal): Promise<void> {
  if (parsedSoFar() - collectedAt > CHARACTERS_BETWEEN_COLLECTIONS) {
    collectedAt = parsedSoFar();
    if (!collect) setFlagsFromString('--expose-gc');
    (collect ??= runInNewContext('gc') as () => void)();
  }
  await setImmediate();
  signal?.throwIfAborted();
}
