// The stages of a walk. The screens run this file, so it has no schemas: zod needs `eval`, which they forbid.

/** In order. A candidate has reached one, and all before it. */
export const STAGES = ['sites', 'built', 'survived', 'witnessed', 'qualified'] as const;
export type WalkStage = (typeof STAGES)[number];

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
export type Drop = keyof typeof DROPS;
export const DROP_CODES = Object.keys(DROPS) as Drop[];

export type Funnel = Record<WalkStage, number> & { dropped: Partial<Record<Drop, number>> };

interface Standing {
  stage: WalkStage;
  dropped?: Drop;
}

export const hasReached = ({ stage }: Standing, wanted: WalkStage): boolean =>
  STAGES.indexOf(stage) >= STAGES.indexOf(wanted);

export function funnelOf(candidates: Standing[]): Funnel {
  const dropped: Funnel['dropped'] = {};
  for (const each of candidates) if (each.dropped) dropped[each.dropped] = (dropped[each.dropped] ?? 0) + 1;
  const counts = STAGES.map((stage) => [stage, candidates.filter((each) => hasReached(each, stage)).length]);
  return { ...(Object.fromEntries(counts) as Record<WalkStage, number>), dropped };
}
