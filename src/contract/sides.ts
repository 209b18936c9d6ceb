// Apart from timeline.ts, so that the screens can use it without loading zod.
import type { State } from './case.ts';
import type { Track } from './timeline.ts';

/** The states that a quick run has, and that evidence is laid out by. */
export const SIDES = ['clean', 'buggy', 'fixed'] as const;

/** The copy that stands for a state: the first that ran its checks to the end, or else the first that is to. */
export function copyFor(tracks: Track[], state: State): Track | undefined {
  const able = tracks.filter(({ planned }) => planned?.state === state && planned.rounds > 0);
  return able.find(({ status }) => status === 'ran') ?? able[0];
}
