// Paid jobs other than a race that helped to make a case. Its certificate counts what they spent.
import { keyOf } from '../util/hash.ts';
import type { Store } from './store.ts';

export interface Contribution {
  job: string;
  role: 'designer' | 'intent reader' | 'report writer' | 'reproducer' | 'search';
  /** The provider's name for the job's model. */
  modelId: string | null;
}

/** Keys for what a job contributed to: a bug, or a pinned check. Both survive a move of the case and edits to its other files. */
export const bugContributionKey = (host: string, buggy: string): string => keyOf('bug', host, buggy);
export const pinContributionKey = (pinned: Record<string, string>): string =>
  keyOf('pin', Object.values(pinned).sort());

export async function contribute(
  { db }: Store,
  key: string,
  { job, role, modelId }: Contribution,
): Promise<void> {
  await db.query('INSERT OR IGNORE INTO contributions VALUES (?, ?, ?, ?)', key, job, role, modelId);
}

export const contributionsTo = ({ db }: Store, ...keys: string[]): Promise<Contribution[]> =>
  db.query<Contribution>(
    `SELECT DISTINCT job, role, model_id AS modelId FROM contributions
     WHERE subject IN (SELECT value FROM json_each(?)) ORDER BY rowid`,
    JSON.stringify(keys),
  );

/** Credits the contributions under one key to another too, such as a spec's to the bug that a race made of it. */
export async function copyContributions(store: Store, from: string, to: string): Promise<void> {
  for (const each of await contributionsTo(store, from)) await contribute(store, to, each);
}
