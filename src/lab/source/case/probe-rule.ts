import type { State } from '../../../contract/case.ts';

/**
 * Whether a probe fixes as much of the bug as its kind requires. `passed` has one entry for each result of a `detects`
 * check. A `stub` or `partial` probe must pass at least one, and an `overreach` probe must pass all. For any other
 * state, the answer is true.
 */
export function mendsEnough(state: State, passed: boolean[]): boolean {
  if (state === 'overreach') return passed.every(Boolean);
  return state === 'stub' || state === 'partial' ? passed.some(Boolean) : true;
}
