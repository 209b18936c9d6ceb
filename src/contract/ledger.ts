import { z } from 'zod';
import { Usage } from './model.ts';

export const LedgerEntry = z.object({
  id: z.number(),
  /** When it was reserved, in milliseconds since 1970. */
  at: z.number(),
  /** The UTC day that it counts towards. */
  day: z.string(),
  job: z.string(),
  lane: z.string().nullable(),
  purpose: z.string(),
  model: z.string(),
  /** `open` while the call is under way. An `uncertain` one is `settled` once a person has reconciled it. */
  state: z.enum(['open', 'settled', 'uncertain']),
  /** The amount counted against budgets: the cost once settled, and until then the reservation. */
  usd: z.number(),
  reservationUsd: z.number(),
  reconciled: z.boolean(),
  usage: Usage.nullable(),
  note: z.string().nullable(),
});
export type LedgerEntry = z.infer<typeof LedgerEntry>;

/** `reservedUsd` covers open and uncertain entries. */
const sums = { calls: z.number(), settledUsd: z.number(), reservedUsd: z.number() };

export const LedgerReport = z.object({
  ...sums,
  byJob: z.array(z.object({ job: z.string(), ...sums })),
  byModel: z.array(z.object({ model: z.string(), ...sums })),
  byDay: z.array(z.object({ day: z.string(), ...sums })),
  entries: z.array(LedgerEntry),
});
export type LedgerReport = z.infer<typeof LedgerReport>;

/** What one job spent on one model in one lane, in micro-dollars. `reserved` covers open and uncertain entries. */
export interface Spend {
  lane: string | null;
  model: string;
  calls: number;
  settled: number;
  reserved: number;
}

/** The `model` of a ledger entry for a web search. */
export const SEARCH_SERVICE = 'tavily';
