import type { LedgerEntry, LedgerReport } from '../../../contract/ledger.ts';
import { toMicros } from '../../../contract/money.ts';
import {
  csvLines,
  markOrphansUncertain,
  readLedger,
  readLedgerEntries,
  readSpendByJob,
  reconcile,
  totalSpend,
} from '../../agents/index.ts';
import { jobsOfSameWork, readJob, saveFile, type Store } from '../../core/index.ts';

/** The whole ledger, or one job's part. A call whose process has died shows as uncertain, not as open. */
export async function readCurrentLedger(store: Store, job?: string): Promise<LedgerReport> {
  await markOrphansUncertain(store);
  const report = await readLedger(store, job);
  // This throws for an unknown job, which would otherwise look like one that cost nothing.
  if (job !== undefined && !report.calls) await readJob(store, job);
  return report;
}

/** Includes the spend of the jobs that this job resumed, which counts against the same caps. */
export async function spendByLane(
  store: Store,
  job: string,
): Promise<{ lane: string; settledUsd: number; reservedUsd: number }[]> {
  const spend = await readSpendByJob(store, await jobsOfSameWork(store, job));
  return [...new Set(spend.flatMap(({ lane }) => lane ?? []))].map((lane) => ({
    lane,
    ...totalSpend(spend.filter((row) => row.lane === lane)),
  }));
}

/** Settles an uncertain entry at what the provider billed, and returns the entry as it now is. */
export async function reconcileEntry(
  store: Store,
  entry: number,
  usd: number,
  note?: string,
): Promise<LedgerEntry | undefined> {
  await reconcile(store, entry, toMicros(usd), note || undefined);
  return (await readLedgerEntries(store, { entry }))[0];
}

/** Writes every entry of a report as CSV, and returns the file's full path. */
export const saveLedgerCsv = ({ entries }: LedgerReport, out: string, replace?: boolean): Promise<string> =>
  saveFile(out, `${csvLines(entries).join('\r\n')}\r\n`, replace);
