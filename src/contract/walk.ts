import { z } from 'zod';
import { DROP_CODES, STAGES, type Funnel } from './funnel.ts';

/** A site on its way to becoming a case. */
export const Candidate = z.object({
  id: z.string(),
  shape: z.string(),
  file: z.string(),
  line: z.number(),
  stage: z.enum(STAGES),
  dropped: z.enum(DROP_CODES).optional(),
  /** The test that caught it, the reasons of its admission, and so on. */
  detail: z.string().optional(),
  /** Whether any test ran its code. */
  covered: z.boolean().optional(),
  /** What its first witness shows. Two cases with the same are duplicates. */
  symptom: z.string().optional(),
  /** Its case, once qualified. */
  dir: z.string().optional(),
});
export type Candidate = z.infer<typeof Candidate>;

/** Counts of different requests. */
export const Traffic = z.object({
  recorded: z.number(),
  /** Those of them that get the same status from the started app. */
  replayed: z.number(),
  /** Made from the source, the docs and replies. */
  composed: z.number(),
  routes: z.number(),
});
export type Traffic = z.infer<typeof Traffic>;

export interface Walk {
  /** `exhausted` means that no candidate is left. */
  outcome: 'complete' | 'exhausted' | 'cancelled' | 'interrupted';
  /** Why there are fewer cases than were asked for. */
  reason?: string;
  cases: { dir: string; shape: string }[];
  funnel: Funnel;
  traffic?: Traffic;
  blindSpots: Pick<Candidate, 'file' | 'line' | 'shape' | 'covered'>[];
  candidates: Candidate[];
  job: string;
}
