import type { WalkSettings } from '../../contract/walk-views.ts';

export const EMPTY = {
  host: '',
  count: '5',
  seed: '1',
  combine: false,
  only: '',
  traffic: [] as string[],
  stryker: '',
  out: '',
};
export type Draft = typeof EMPTY;

export function settingsOf({ host, count, seed, combine, only, traffic, stryker, out }: Draft): WalkSettings {
  if (!/^\d+$/.test(count) || Number(count) > 10_000)
    throw new Error('Ask for a whole number of cases, up to 10,000.');
  const globs = only.split('\n').flatMap((line) => line.trim() || []);
  return {
    host,
    count: Number(count),
    seed: seed.trim() || EMPTY.seed,
    combine,
    only: globs.length ? globs : undefined,
    traffic,
    stryker: stryker || undefined,
    out: out || undefined,
  };
}
