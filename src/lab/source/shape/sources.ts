// Records the real-world fixes that shapes were made from, or confirmed on.
import type { PatternSource } from '../../../contract/case.ts';
import type { Store } from '../../core/index.ts';
import type { Shape } from './shapes.ts';

export const recordSources = ({ db }: Store, sources: PatternSource[]): Promise<void> =>
  db.transaction(async (query) => {
    for (const { shape, repository, commit, licence } of sources)
      await query(
        'INSERT OR IGNORE INTO shape_sources VALUES (?, ?, ?, ?)',
        shape,
        repository,
        commit,
        licence,
      );
  });

/** Returns the source named in the shape's own file, then the others in the order in which they were found. */
export async function sourcesOf({ db }: Store, { id, source }: Shape): Promise<PatternSource[]> {
  const found = await db.query<PatternSource>(
    'SELECT shape, repository, commit_id AS "commit", licence FROM shape_sources WHERE shape = ? ORDER BY rowid',
    id,
  );
  return source
    ? [{ shape: id, ...source }, ...found.filter(({ commit }) => commit !== source.commit)]
    : found;
}
