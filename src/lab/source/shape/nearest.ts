// Ranks sites by how many words their code shares with a text, such as the description of a wanted bug.
import type { Tree } from '../../core/index.ts';
import type { Site } from './sites.ts';

const CONTEXT_LINES = 3;

/** Returns the first five letters of each word of four or more letters. Words in camelCase are split first. */
export const wordStems = (text: string): Set<string> =>
  new Set(
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/\p{L}{4,}/gu)
      ?.map((word) => word.slice(0, 5)),
  );

/** Returns the sites that share words with the text, closest first. Words of the file name and shape count twice. */
export function sitesNearestTo<T extends Pick<Site, 'file' | 'line' | 'shape'>>(
  text: string,
  tree: Tree,
  sites: T[],
): T[] {
  const wanted = wordStems(text);
  const closeness = ({ file, line, shape }: T) => {
    const lines = String(tree.get(file)?.bytes)
      .split('\n')
      .slice(Math.max(0, line - 1 - CONTEXT_LINES), line + CONTEXT_LINES);
    const shared = (words: string) => [...wordStems(words)].filter((word) => wanted.has(word)).length;
    return 2 * shared(`${file} ${shape}`) + shared(lines.join(' '));
  };
  return sites
    .map((site) => ({ site, score: closeness(site) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ site }) => site);
}

/** Returns all of the items, sorted so that those which share the most words with the text come first. */
export function closest(text: string, items: string[], contentOf?: (item: string) => string): string[] {
  const wanted = wordStems(text);
  const shared = (words: string) => [...wordStems(words)].filter((each) => wanted.has(each)).length;
  return items
    .map((item) => ({ item, score: 3 * shared(item) + shared(contentOf?.(item) ?? '') }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
