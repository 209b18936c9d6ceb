import { usdText } from '../../../contract/money.ts';
import type { Query } from '../../core/index.ts';

/** The job and lane that a call is charged to, and their caps in whole micro-dollars. */
export interface Account {
  job: string;
  lane?: string;
  purpose: string;
  jobCap: number;
  laneCap?: number;
  /** Earlier jobs of the same work. Their spend counts against both caps. */
  resumedJobs?: readonly string[];
}

export interface Charge {
  /** A model's name, or a service's. */
  model: string;
  /** The most that the call can cost. */
  micros: number;
  /** `usd_per_day` from the settings. It is required here so that no caller forgets it. */
  dayCap: number | undefined;
}

export type Cap = 'lane' | 'job' | 'day';

/** A cap and the spend that counts against it. `reserved` includes `open`, the reservations of running calls. */
interface CapUsage {
  cap: Cap;
  limit: number;
  settled: number;
  reserved: number;
  open: number;
}

const CAP_NAMES = { lane: "The lane's cap", job: "The job's budget", day: "The day's cap (`usd_per_day`)" };

/** A call was not made, because its worst case does not fit under a cap. */
export class CapReached extends Error {
  readonly cap: Cap;
  /** The message without its subject, for a workflow that has its own name for the cap. */
  readonly shortfall: string;

  constructor({ cap, limit, settled, reserved, open }: CapUsage, micros: number) {
    const held = reserved - open;
    const uncertain = held
      ? `, ${usdText(held)} is held for calls of unknown cost (see \`bugwalk ledger\`)`
      : '';
    const shortfall =
      `of ${usdText(limit)} has no room for a call that may cost ${usdText(micros)}: ` +
      `${usdText(settled)} is spent${uncertain}.`;
    super(`${CAP_NAMES[cap]} ${shortfall}`);
    this.cap = cap;
    this.shortfall = shortfall;
  }
}

/** A call cost more than its reservation, so reservations can no longer guarantee the job's caps. */
export class Overrun extends Error {
  constructor(what = 'An earlier call cost more than was reserved for it') {
    super(
      `${what}. It is recorded in full, and this job makes no more calls. ` +
        "Check the model's prices in settings.yaml, and that its provider obeys the output limit.",
    );
  }
}

/**
 * Returns whether the charge fits now. False means that it may fit once the running calls settle. Throws if it
 * cannot fit.
 */
export async function hasRoom(query: Query, account: Account, charge: Charge, day: string): Promise<boolean> {
  const { job, lane = '', jobCap, laneCap, resumedJobs = [] } = account;
  if ((await query('SELECT 1 FROM ledger_totals WHERE job = ? AND overruns', job)).length)
    throw new Overrun();
  if (charge.micros === 0) return true;

  const jobs = [...resumedJobs, job];
  const inJobs = `job IN (${jobs.map(() => '?').join(', ')})`;
  // Check the widest cap first: a caller that is told of the lane's cap assumes that other lanes may continue.
  const scopes: [Cap, number | undefined, where: string, ...values: string[]][] = [
    ['day', charge.dayCap, 'day = ?', day],
    ['job', jobCap, inJobs, ...jobs],
    ['lane', laneCap, `${inJobs} AND lane = ?`, ...jobs, lane],
  ];
  let fitsNow = true;
  for (const [cap, limit, where, ...values] of scopes) {
    if (limit === undefined) continue;
    // CROSS JOIN makes SQLite start from the few open entries.
    const [sums = { settled: 0, reserved: 0, open: 0 }] = await query<Omit<CapUsage, 'cap' | 'limit'>>(
      `SELECT total(settled) AS settled, total(reserved) AS reserved,
         (SELECT total(reserved) FROM ledger_open CROSS JOIN ledger_entries USING (entry) WHERE ${where}) AS open
       FROM ledger_totals WHERE ${where}`,
      ...[...values, ...values],
    );
    const wanted = sums.settled + sums.reserved + charge.micros;
    // The test is negated so that a limit of NaN refuses the call.
    if (!(wanted - sums.open <= limit)) throw new CapReached({ cap, limit, ...sums }, charge.micros);
    fitsNow &&= wanted <= limit;
  }
  return fitsNow;
}
