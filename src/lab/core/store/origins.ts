// The `origins` table: which race delivered which case.
import type { Store } from './store.ts';

/** A case as a race delivered it. `buggy` is a tree's id. */
export interface DeliveredCase {
  buggy: string;
  caseId: string;
  dir: string;
}

export async function recordOrigin(
  { db }: Store,
  race: string,
  { buggy, caseId, dir }: DeliveredCase,
): Promise<void> {
  await db.query('INSERT INTO origins VALUES (?, ?, ?, ?)', race, buggy, caseId, dir);
}

/** Of the races that delivered this buggy tree, prefers one with the same case, then the same folder, then the newest. */
export async function findDeliveringRace(
  { db }: Store,
  { buggy, caseId, dir }: DeliveredCase,
): Promise<{ race: string; caseId: string } | undefined> {
  const [found] = await db.query<{ race: string; caseId: string }>(
    `SELECT race, case_id AS caseId FROM origins WHERE buggy = ?1 ORDER BY case_id = ?2 DESC, dir = ?3 DESC, rowid DESC`,
    ...[buggy, caseId, dir],
  );
  return found;
}

export const deliveredCases = ({ db }: Store): Promise<Omit<DeliveredCase, 'buggy'>[]> =>
  db.query('SELECT DISTINCT case_id AS caseId, dir FROM origins');
