import { hasReached } from '../../../contract/funnel.ts';
import type { Candidate } from '../../../contract/walk.ts';
import { readEntries, type Store } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';

const MOST = 8;
const CONTEXT_LINES = 3;

/** The stems of a text's longer words, in code too. */
export const wordsOf = (text: string): Set<string> =>
  new Set(
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/\p{L}{4,}/gu)
      ?.map((word) => word.slice(0, 5)),
  );

/** The blind spots that walks of this very host have found, and that are closest in their words to a text. */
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
  return nearestTo(text, host, [...spots.values()]).slice(0, MOST);
}

/** The sites that share words with a text, the closest first. */
export function nearestTo<T extends Pick<Candidate, 'file' | 'line' | 'shape'>>(
  text: string,
  host: Host,
  sites: T[],
): T[] {
  const wanted = wordsOf(text);
  const closeness = ({ file, line, shape }: T) => {
    const lines = String(host.tree.get(file)?.bytes)
      .split('\n')
      .slice(Math.max(0, line - 1 - CONTEXT_LINES), line + CONTEXT_LINES);
    const shared = (words: string) => [...wordsOf(words)].filter((word) => wanted.has(word)).length;
    return 2 * shared(`${file} ${shape}`) + shared(lines.join(' '));
  };
  return sites
    .map((site) => ({ site, score: closeness(site) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ site }) => site);
}
