import type { Origin } from '../bundle/certificate.ts';
import { spendOf, toUsd, type Spend } from '../ledger/ledger.ts';
import { readEntries, readJob } from '../store/journal.ts';
import type { Store } from '../store/store.ts';

/** A case as a race delivered it. `buggy` is a tree's id. */
interface Delivered {
  buggy: string;
  caseId: string;
  dir: string;
}

export async function recordOrigin(
  { db }: Store,
  race: string,
  { buggy, caseId, dir }: Delivered,
): Promise<void> {
  await db.query('INSERT INTO origins VALUES (?, ?, ?, ?)', race, buggy, caseId, dir);
}

/** The race that made this bug, whether the case has since been moved or edited. All its lanes' spend counts. */
export async function originOf(store: Store, { buggy, caseId, dir }: Delivered): Promise<Origin | undefined> {
  const [found] = await store.db.query<{ race: string; caseId: string }>(
    `SELECT race, case_id AS caseId FROM origins WHERE buggy = ?1 ORDER BY case_id = ?2 DESC, dir = ?3 DESC, rowid DESC`,
    ...[buggy, caseId, dir],
  );
  if (!found) return undefined;
  const job = await readJob(store, found.race);
  const entries = await readEntries(store, found.race);
  const spend = await spendOf(store, found.race);
  const agents = entries.filter((entry) => entry.type === 'agent_started');
  const tries = entries.filter((entry) => entry.type === 'try_ended');
  const winner = entries
    .filter((entry) => entry.type === 'lane_ended')
    .find(({ ending }) => ending === 'won')?.lane;
  const sum = (rows: Spend[], key: 'calls' | 'settled' | 'reserved') =>
    rows.reduce((total, row) => total + row[key], 0);

  return {
    models: [...new Set(spend.map(({ model }) => model))].map((name) => {
      const own = agents.filter(({ model }) => model === name);
      const rows = spend.filter(({ model }) => model === name);
      const roles = [...new Set(own.filter(({ lane }) => lane === winner).map(({ role }) => role))];
      return {
        name,
        id: own[0]?.modelId,
        roles,
        calls: sum(rows, 'calls'),
        usd: toUsd(sum(rows, 'settled')),
      };
    }),
    spendUsd: toUsd(sum(spend, 'settled')),
    race: {
      lanes: entries.filter(({ type }) => type === 'lane_started').length,
      totalMs: Math.max(0, (entries.at(-1)?.at ?? 0) - job.startedAt),
      tries: tries
        .filter(({ lane }) => lane === winner)
        .map(({ stage, reasons, score, ms }) => ({
          stage,
          reasons: reasons.map(({ code }) => code),
          score: score.total,
          ms: Math.max(0, ms),
        })),
      uncertainUsd: toUsd(sum(spend, 'reserved')),
      edited: found.caseId !== caseId,
    },
  };
}
