// The stages of a walk. The screens import this file, so it has no schemas: zod needs `eval`, which their content
// security policy forbids.

/** In order. A candidate at one stage has passed all the earlier ones. */
export const WALK_STAGES = ['sites', 'built', 'survived', 'witnessed', 'qualified'] as const;
export type WalkStage = (typeof WALK_STAGES)[number];

export const DROPS = {
  untidy: 'cannot be planted without leaving a trace',
  never_run: 'in a file that neither the suite nor the started app loads',
  caught: 'caught by the suite',
  unreached: 'no request reaches it',
  untied: 'runs as the app loads, and no request is known to use it',
  no_witness: 'no request shows a difference',
  few_witnesses: 'fewer than three stable witnesses',
  duplicate: 'too like an earlier case',
  no_probes: 'nothing tells its witnesses apart, so no wrong fix can be made',
  unfair: 'its report cannot state what a fix must do',
  gives_away: 'the case would give the bug away',
  refused: 'refused at admission',
} as const;
export type Drop = keyof typeof DROPS;
export const DROP_CODES = Object.keys(DROPS) as Drop[];

export type Funnel = Record<WalkStage, number> & {
  dropped: Partial<Record<Drop, number>>;
  /** The stages for which some site has not yet been tried. Their counts could still rise. */
  unfinished: WalkStage[];
};

interface FunnelPosition {
  stage: WalkStage;
  dropped?: Drop;
}

export const hasReached = ({ stage }: FunnelPosition, wanted: WalkStage): boolean =>
  WALK_STAGES.indexOf(stage) >= WALK_STAGES.indexOf(wanted);

export function funnelOf(candidates: FunnelPosition[]): Funnel {
  const dropped: Funnel['dropped'] = {};
  for (const each of candidates) if (each.dropped) dropped[each.dropped] = (dropped[each.dropped] ?? 0) + 1;
  const counts = WALK_STAGES.map((stage) => [
    stage,
    candidates.filter((each) => hasReached(each, stage)).length,
  ]);
  // A site that no request reaches may be dropped before the suite has run on it.
  const isUnscreened = ({ stage, dropped }: FunnelPosition) =>
    stage === 'built' && dropped !== 'caught' && dropped !== 'never_run';
  const unfinished = WALK_STAGES.filter((stage) =>
    candidates.some(
      (each) => (!each.dropped && !hasReached(each, stage)) || (stage === 'survived' && isUnscreened(each)),
    ),
  );
  return { ...(Object.fromEntries(counts) as Record<WalkStage, number>), dropped, unfinished };
}

/** `12 survived`, `12 survived so far`, or `survived: not finished`: a stage that has not finished shows no zero. */
export function stageText(funnel: Funnel, stage: WalkStage): string {
  if (!funnel.unfinished.includes(stage)) return `${funnel[stage]} ${stage}`;
  return funnel[stage] ? `${funnel[stage]} ${stage} so far` : `${stage}: not finished`;
}
