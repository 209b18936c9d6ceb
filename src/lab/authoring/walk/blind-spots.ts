import { hasReached } from '../../../contract/funnel.ts';
import type { Candidate } from '../../../contract/walk.ts';
import { findEntries, readEntries, type Store } from '../../core/index.ts';
import { sitesNearestTo, type Host } from '../../source/index.ts';

const MAX_BLIND_SPOTS = 8;

/**
 * Returns the blind spots that the last five walks of this exact host found, limited to those whose code shares the
 * most words with the text.
 */
export async function blindSpotsNear(store: Store, host: Host, text: string): Promise<Candidate[]> {
  const walks = (await findEntries(store, 'walk', 'walk_planned', { host: host.id })).reverse().slice(0, 5);
  const spots = new Map<string, Candidate>();
  for (const { job } of walks) {
    for (const entry of await readEntries(store, job))
      for (const each of entry.type === 'candidates' ? entry.candidates : [])
        if (hasReached(each, 'survived')) spots.set(each.id, each);
  }
  return sitesNearestTo(text, host.tree, [...spots.values()]).slice(0, MAX_BLIND_SPOTS);
}
