import type { State } from '../../../contract/case.ts';

/**
 * Whether a wrong fix mends as much as its kind claims, given whether it passed each `detects` check. A stub or a
 * partial fix must pass one, and an overreach all. Copies in other states claim nothing here.
 */
export function mendsEnough(state: State, passed: boolean[]): boolean {
  if (state === 'overreach') return passed.every(Boolean);
  return state === 'stub' || state === 'partial' ? passed.some(Boolean) : true;
}
