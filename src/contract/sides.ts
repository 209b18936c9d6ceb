// Separate from timeline.ts, so that the screens can import it without loading zod.
import type { State } from './case.ts';
import type { Track } from './timeline.ts';

/** The states of a quick run. Evidence is shown side by side in this order. */
export const SIDES = ['clean', 'buggy', 'fixed'] as const;

/**
 * Returns the copy that represents a state: the first that finished its checks, or else the first that is planned to
 * run them.
 */
export function copyFor(tracks: Track[], state: State): Track | undefined {
  const withRounds = tracks.filter(({ planned }) => planned?.state === state && planned.rounds > 0);
  return withRounds.find(({ status }) => status === 'ran') ?? withRounds[0];
}
