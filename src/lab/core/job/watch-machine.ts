import { tmpdir } from 'node:os';
import { diskFull, isFull } from '../os/failure.ts';
import { Stopped } from './stop.ts';

const TICK_MS = 250;
/** A clock that jumps this far between two ticks means that the machine slept. */
const SLEEP_GAP_MS = 20_000;

/** Aborts `controller` if the machine sleeps, or if the disk of `dir` or of the temporary folder fills. */
export function watchMachine(
  dir: string,
  controller: AbortController,
  onTick?: () => void,
): { assertUnbroken: () => void; stop: () => void } {
  let lastTick = Date.now();
  function checkMachine(): void {
    if (Date.now() - lastTick > SLEEP_GAP_MS) controller.abort(new Stopped('interrupted'));
    lastTick = Date.now();
    const full = [dir, tmpdir()].find(isFull);
    if (full) controller.abort(diskFull(full));
  }
  const ticker = setInterval(() => {
    checkMachine();
    onTick?.();
  }, TICK_MS);
  return {
    assertUnbroken() {
      checkMachine();
      controller.signal.throwIfAborted();
    },
    stop: () => clearInterval(ticker),
  };
}
