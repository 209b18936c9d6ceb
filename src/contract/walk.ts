import { z } from 'zod';

/** In order. A candidate has reached one, and all before it. */
export const WalkStage = z.enum(['sites', 'built', 'survived', 'witnessed', 'qualified']);
export type WalkStage = z.infer<typeof WalkStage>;

export const DROPS = {
  untidy: 'cannot be planted without leaving a trace',
  never_run: 'in a file that Node never ran',
  caught: 'caught by the suite',
  unreached: 'no request reaches it',
  no_witness: 'no request shows a difference',
  few_witnesses: 'fewer than three stable witnesses',
  duplicate: 'too like an earlier case',
  no_probes: 'no value at the site tells its witnesses apart',
  gives_away: 'the case would give the bug away',
  refused: 'refused at admission',
} as const;
export const Drop = z.enum(Object.keys(DROPS) as (keyof typeof DROPS)[]);
export type Drop = z.infer<typeof Drop>;

/** A site on its way to becoming a case. */
export const Candidate = z.object({
  id: z.string(),
  shape: z.string(),
  file: z.string(),
  line: z.number(),
  stage: WalkStage,
  dropped: Drop.optional(),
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

export type Funnel = Record<WalkStage, number> & { dropped: Partial<Record<Drop, number>> };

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

export const hasReached = ({ stage }: Candidate, wanted: WalkStage): boolean =>
  WalkStage.options.indexOf(stage) >= WalkStage.options.indexOf(wanted);

export function funnelOf(candidates: Candidate[]): Funnel {
  const dropped: Funnel['dropped'] = {};
  for (const each of candidates) if (each.dropped) dropped[each.dropped] = (dropped[each.dropped] ?? 0) + 1;
  const counts = WalkStage.options.map((stage) => [
    stage,
    candidates.filter((each) => hasReached(each, stage)).length,
  ]);
  return { ...(Object.fromEntries(counts) as Record<WalkStage, number>), dropped };
}
