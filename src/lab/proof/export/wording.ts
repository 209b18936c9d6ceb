// Whether web searches found a report's wording, stored by the hash of the report's exact text.
import { Wording } from '../../../contract/evidence.ts';
import { sha256, type Store } from '../../core/index.ts';

const WEIGHT: Record<Wording['outcome'], number> = { not_checked: 0, clear: 1, match: 2 };

export async function wordingOf({ db }: Store, report: string): Promise<Wording | undefined> {
  const sql = 'SELECT wording FROM wordings WHERE report_hash = ?';
  const [row] = await db.query<{ wording: string }>(sql, sha256(report));
  return row && Wording.parse(JSON.parse(row.wording));
}

/** A later search never replaces a match, and a failed search never replaces a result. */
export async function keepWording(store: Store, report: string, wording: Wording): Promise<void> {
  const earlier = await wordingOf(store, report);
  if (earlier && WEIGHT[earlier.outcome] > WEIGHT[wording.outcome]) return;
  await store.db.query('REPLACE INTO wordings VALUES (?, ?)', sha256(report), JSON.stringify(wording));
}
