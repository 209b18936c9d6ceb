// The life of a ledger entry: it is reserved, and then settled or left uncertain. paid-call.ts runs these steps.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Usage } from '../../../contract/model.ts';
import { usdText } from '../../../contract/money.ts';
import { InputError, orphansAmong, thisProcess, type Owner, type Store } from '../../core/index.ts';
import { hasRoom, Overrun, type Account, type Charge } from './caps.ts';

export interface Reservation {
  entry: number;
  micros: number;
}

/** What a call really cost. */
export interface Settlement {
  micros: number;
  usage?: Usage;
  note?: string;
}

const POLL_MS = 100;

/**
 * Reserves the charge against the caps. If only the reservations of running calls block it, waits for them to
 * settle.
 */
export async function reserve(
  store: Store,
  account: Account,
  charge: Charge,
  signal: AbortSignal,
): Promise<Reservation> {
  const { pid, started } = await thisProcess(store.dir);
  for (;;) {
    signal.throwIfAborted();
    const [row] = await store.db.durableTransaction(async (query) => {
      const now = new Date();
      const day = now.toISOString().slice(0, 10);
      if (!(await hasRoom(query, account, charge, day))) return [];
      return query<{ entry: number }>(
        'INSERT INTO ledger_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING entry',
        ...[now.getTime(), day, account.job, account.lane ?? '', account.purpose],
        ...[charge.model, charge.micros, pid, started],
      );
    });
    if (row) return { entry: row.entry, micros: charge.micros };
    await markOrphansUncertain(store);
    await sleep(POLL_MS);
  }
}

/** Records what the call cost, once. A cost above the reservation is recorded too, and then throws `Overrun`. */
export async function settleCall(
  { db }: Store,
  reservation: Reservation,
  { micros, usage, note }: Settlement,
): Promise<void> {
  await db.durableTransaction((query) =>
    query(
      'INSERT INTO ledger_settlements VALUES (?, ?, ?, 0, ?, ?)',
      ...[reservation.entry, Date.now(), micros, usage ? JSON.stringify(usage) : null, note ?? null],
    ),
  );
  if (micros <= reservation.micros) return;
  throw new Overrun(
    `The provider billed ${usdText(micros)} for a call that should have cost ${usdText(reservation.micros)} at most`,
  );
}

/** Marks a call that may have been billed. Its entry keeps the whole reservation until a person reconciles it. */
export async function leaveUncertain(
  { db }: Store,
  { entry }: { entry: number },
  why: string,
): Promise<void> {
  await db.durableTransaction((query) =>
    query(
      'INSERT INTO ledger_doubts SELECT entry, ?, ? FROM ledger_open WHERE entry = ?',
      Date.now(),
      why,
      entry,
    ),
  );
}

/** Marks the open entries whose process or job has ended as uncertain, since nothing will settle them. */
export async function markOrphansUncertain(store: Store): Promise<void> {
  const open = await store.db.query<Owner & { entry: number; jobEnded: number | null }>(
    `SELECT entry, e.owner_pid AS pid, e.owner_started AS started, jobs.status != 'running' AS jobEnded
     FROM ledger_open CROSS JOIN ledger_entries e USING (entry) LEFT JOIN jobs ON jobs.id = e.job`,
  );
  const orphans = await orphansAmong(store.dir, open);
  for (const orphan of open.filter((row) => row.jobEnded || orphans.includes(row)))
    await leaveUncertain(store, orphan, 'The lab stopped during the call.');
}

/** Settles an uncertain entry at what a person read on the provider's bill. */
export function reconcile({ db }: Store, entry: number, micros: number, note?: string): Promise<void> {
  return db.durableTransaction(async (query) => {
    const [row] = await query<{ doubted: number; cost: number | null }>(
      `SELECT d.entry IS NOT NULL AS doubted, s.micros AS cost FROM ledger_entries
       LEFT JOIN ledger_doubts d USING (entry) LEFT JOIN ledger_settlements s USING (entry) WHERE entry = ?`,
      entry,
    );
    if (!row)
      throw new InputError(`The ledger has no entry ${entry}. \`bugwalk ledger\` lists the uncertain ones.`);
    if (row.cost !== null)
      throw new InputError(`Entry ${entry} is already settled, at ${usdText(row.cost)}, and cannot change.`);
    if (!row.doubted)
      throw new InputError(`The call of entry ${entry} is still under way. Wait for it to end.`);
    await query(
      'INSERT INTO ledger_settlements VALUES (?, ?, ?, 1, NULL, ?)',
      ...[entry, Date.now(), micros, note ?? null],
    );
  });
}
