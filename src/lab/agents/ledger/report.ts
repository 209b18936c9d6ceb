import type { JobSpend } from '../../../contract/evidence.ts';
import type { LedgerEntry, LedgerReport, Spend } from '../../../contract/ledger.ts';
import type { Usage } from '../../../contract/model.ts';
import { toMicros, toUsd } from '../../../contract/money.ts';
import { compareText, type RunningJob, type Store } from '../../core/index.ts';

export const readJobSpend = ({ db }: Store, job: string): Promise<Spend[]> =>
  db.query<Spend>(
    `SELECT nullif(lane, '') AS lane, model, sum(calls) AS calls, sum(settled) AS settled, sum(reserved) AS reserved
     FROM ledger_totals WHERE job = ? GROUP BY 1, 2 ORDER BY 1, 2`,
    job,
  );

/** Returns the spend of several jobs. Each row names its job. */
export async function readSpendByJob(
  store: Store,
  jobs: readonly string[],
): Promise<(Spend & { job: string })[]> {
  const rows = jobs.map(async (job) => (await readJobSpend(store, job)).map((spend) => ({ ...spend, job })));
  return (await Promise.all(rows)).flat();
}

/** Returns the spend of a job and of the jobs that it resumed. */
export const spendSoFar = ({ store, id, resumedJobs = [] }: RunningJob): Promise<Spend[]> =>
  readSpendByJob(store, [...resumedJobs, id]);

export const totalSpend = (rows: Spend[]): { settledUsd: number; reservedUsd: number } => ({
  settledUsd: toUsd(rows.reduce((sum, { settled }) => sum + settled, 0)),
  reservedUsd: toUsd(rows.reduce((sum, { reserved }) => sum + reserved, 0)),
});

export const spentBy = async (job: RunningJob): Promise<JobSpend> => ({
  ...totalSpend(await spendSoFar(job)),
  job: job.id,
});

type Row = Omit<LedgerEntry, 'reconciled' | 'usage'> & { reconciled: number | null; usage: string | null };

export async function readLedgerEntries(
  { db }: Store,
  { job, entry }: { job?: string; entry?: number } = {},
): Promise<LedgerEntry[]> {
  const filterValue = entry ?? job;
  const rows = await db.query<Row>(
    `SELECT entry AS id, e.at, day, job, nullif(lane, '') AS lane, purpose, model,
       CASE WHEN s.entry THEN 'settled' WHEN d.entry THEN 'uncertain' ELSE 'open' END AS state,
       coalesce(micros, reserved) / 1e6 AS usd, reserved / 1e6 AS reservationUsd,
       reconciled, usage, coalesce(s.note, d.note) AS note
     FROM ledger_entries e LEFT JOIN ledger_doubts d USING (entry) LEFT JOIN ledger_settlements s USING (entry)
     ${filterValue === undefined ? '' : `WHERE ${entry === undefined ? 'job' : 'entry'} = ?`} ORDER BY entry`,
    ...(filterValue === undefined ? [] : [filterValue]),
  );
  return rows.map((row) => ({
    ...row,
    reconciled: Boolean(row.reconciled),
    usage: JSON.parse(row.usage ?? 'null') as Usage | null,
  }));
}

/** Computes the sums from the same read as the entries, so the two agree even while a job is spending. */
export async function readLedger(store: Store, job?: string): Promise<LedgerReport> {
  const entries = await readLedgerEntries(store, { job });
  return {
    ...totalEntries(entries),
    byJob: groupEntries(entries, 'job').map(([job, group]) => ({ job, ...totalEntries(group) })),
    byModel: groupEntries(entries, 'model')
      .sort(([a], [b]) => compareText(a, b))
      .map(([model, group]) => ({ model, ...totalEntries(group) })),
    byDay: groupEntries(entries, 'day').map(([day, group]) => ({ day, ...totalEntries(group) })),
    entries,
  };
}

function groupEntries(entries: LedgerEntry[], by: 'job' | 'model' | 'day'): [string, LedgerEntry[]][] {
  const found = new Map<string, LedgerEntry[]>();
  for (const entry of entries) {
    if (!found.has(entry[by])) found.set(entry[by], []);
    found.get(entry[by])?.push(entry);
  }
  return [...found];
}

function totalEntries(entries: LedgerEntry[]) {
  let [settled, reserved] = [0, 0];
  for (const { state, usd } of entries) {
    if (state === 'settled') settled += toMicros(usd);
    else reserved += toMicros(usd);
  }
  return { calls: entries.length, settledUsd: toUsd(settled), reservedUsd: toUsd(reserved) };
}
