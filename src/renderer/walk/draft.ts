import type { WalkSettings } from '../../contract/walk-views.ts';

export const EMPTY_WALK = {
  host: '',
  count: '5',
  seed: '1',
  combine: false,
  only: '',
  traffic: [] as string[],
  stryker: '',
  out: '',
};
export type WalkDraft = typeof EMPTY_WALK;

export function walkSettings({
  host,
  count,
  seed,
  combine,
  only,
  traffic,
  stryker,
  out,
}: WalkDraft): WalkSettings {
  if (!/^\d+$/.test(count) || Number(count) > 10_000)
    throw new Error('Ask for a whole number of cases, up to 10,000.');
  const globs = only.split('\n').flatMap((line) => line.trim() || []);
  return {
    host,
    count: Number(count),
    seed: seed.trim() || EMPTY_WALK.seed,
    combine,
    only: globs.length ? globs : undefined,
    traffic,
    stryker: stryker || undefined,
    out: out || undefined,
  };
}
