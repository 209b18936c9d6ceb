// The arguments and results of the Walk screen's calls.
import { z } from 'zod';
import type { Job } from './events.ts';

const path = z.string().min(1);

export const WalkSettings = z.strictObject({
  host: path,
  count: z.number().int().min(0).max(10_000),
  seed: z.string().min(1),
  combine: z.boolean(),
  only: z.array(path).min(1).optional(),
  traffic: z.array(path),
  stryker: path.optional(),
  /** By default the host's folder in the workspace's `walked`. */
  out: path.optional(),
});
export type WalkSettings = z.infer<typeof WalkSettings>;

export interface WalkRow extends Pick<Job, 'id' | 'startedAt'> {
  host: string;
  /** Its outcome, or else its job's status. */
  standing: string;
  cases: number | null;
}

/** A person's decision on a walked case. */
export const Decision = z.enum(['undecided', 'kept', 'dropped']);
export type Decision = z.infer<typeof Decision>;

export interface WalkedCase {
  /** Where the walk wrote it. */
  dir: string;
  /** Where it is now. Null if it was moved or deleted by hand. */
  at: string | null;
  decision: Decision;
  title: string;
  expectedBecause: string;
  /** Whether nothing shows that the clean behavior is the right one. */
  unconfirmed: boolean;
  report: string;
  bug: string;
}

export interface MarkedSource {
  text: string;
  /** The sites that the current shapes find in the file, by id. `becomes` holds the lines after the change. */
  sites: Record<string, { summary: string; becomes: string } | undefined>;
}
