import { Baseline, HostTimings } from '../../../contract/host.ts';
import { keyOf } from '../../core/index.ts';
import type { Bench } from '../copy/bench.ts';

/** A baseline and its timings hold for one host on one kind of machine. */
export const baselineKey = ({ host, backend }: Bench): string =>
  keyOf(host.id, backend.fingerprint, backend.hasBrowser);

export async function keptBaseline(bench: Bench): Promise<Baseline | undefined> {
  const [row] = await bench.job.store.db.query<{ baseline: string }>(
    'SELECT baseline FROM baselines WHERE key = ?',
    baselineKey(bench),
  );
  const baseline = row && Baseline.parse(JSON.parse(row.baseline));
  // An older baseline, which did not record changes to packages and test data, is taken again.
  return baseline?.rewritten && baseline;
}

export async function keepBaseline(bench: Bench, baseline: Baseline): Promise<void> {
  await bench.job.store.db.query(
    'REPLACE INTO baselines VALUES (?, ?)',
    baselineKey(bench),
    JSON.stringify(baseline),
  );
}

export async function keptTimings(bench: Bench): Promise<HostTimings | undefined> {
  const [row] = await bench.job.store.db.query<{ pace: string }>(
    'SELECT pace FROM paces WHERE key = ?',
    baselineKey(bench),
  );
  return row && HostTimings.parse(JSON.parse(row.pace));
}

export async function keepTimings(bench: Bench, timings: HostTimings): Promise<void> {
  await bench.job.store.db.query(
    'REPLACE INTO paces VALUES (?, ?)',
    baselineKey(bench),
    JSON.stringify(timings),
  );
}
