// Finds the sites of a whole host, with progress notes and cancellation.
import { plural, type Tree } from '../../core/index.ts';
import { pause } from './pause.ts';
import { MAX_SYNTAX_DEPTH, searchedFiles, searchFile, type ShapeMatcher, type Site } from './sites.ts';

const PAUSE_EVERY_MS = 50;
const NOTE_EVERY_MS = 3000;

export interface SearchProgress {
  signal?: AbortSignal;
  note: (text: string) => void;
}

/** Returns the same sites as `findSites`. Throws the signal's reason when it aborts. */
export async function searchSites(
  { signal, note }: SearchProgress,
  tree: Tree,
  isSource: (path: string) => boolean,
  shapes: ShapeMatcher[],
): Promise<Site[]> {
  const files = searchedFiles(tree, isSource);
  const sites: Site[] = [];
  let [pausedAt, notedAt] = [performance.now(), performance.now()];
  signal?.throwIfAborted();

  for (const [done, path] of files.entries()) {
    for (const found of searchFile(tree, path, shapes)) {
      if (found.type === 'file') for (const site of found.sites) sites.push(site);
      if (found.type === 'too_deep')
        note(
          `Skipping ${found.file}: the code at line ${found.line} is nested over ${MAX_SYNTAX_DEPTH} deep.`,
        );
      if (performance.now() - pausedAt < PAUSE_EVERY_MS) continue;
      await pause(signal);
      pausedAt = performance.now();
      if (pausedAt - notedAt < NOTE_EVERY_MS) continue;
      notedAt = pausedAt;
      note(`Finding sites: ${sites.length} in ${done} of ${plural(files.length, 'file')}, now in ${path}`);
    }
  }
  return sites;
}
