import { hasReached } from '../../../contract/funnel.ts';
import type { Candidate } from '../../../contract/walk.ts';
import { readEntries, type Store } from '../../core/index.ts';
import { sitesNearestTo, type Host } from '../../source/index.ts';

const MAX_BLIND_SPOTS = 8;

/**
 * Returns the blind spots that the last five walks of this exact host found, limited to those whose code shares the
 * most words with the text.
 */
export async function blindSpotsNear(store: Store, host: Host, text: string): Promise<Candidate[]> {
  const walks = await store.db.query<{ job: string }>(
    `SELECT job FROM jobs JOIN events ON job = jobs.id AND type = 'walk_planned'
     WHERE kind = 'walk' AND event ->> 'host' = ? ORDER BY jobs.rowid DESC LIMIT 5`,
    host.id,
  );
  const spots = new Map<string, Candidate>();
  for (const { job } of walks) {
    for (const entry of await readEntries(store, job))
      for (const each of entry.type === 'candidates' ? entry.candidates : [])
        if (hasReached(each, 'survived')) spots.set(each.id, each);
  }
  return sitesNearestTo(text, host.tree, [...spots.values()]).slice(0, MAX_BLIND_SPOTS);
}
