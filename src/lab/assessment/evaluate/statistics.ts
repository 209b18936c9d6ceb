// Nothing here does any I/O.
import type { Estimate } from '../../../contract/evaluation.ts';

/** The normal quantile of a two-sided 95% interval. */
const Z = 1.959963984540054;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number | null => (values.length ? sum(values) / values.length : null);

/** Wilson's score interval (1927) for a share that was seen in `n` trials. It holds near 0 and 1, and for small `n`. */
export function wilson(share: number, n: number): Estimate {
  const centre = share + (Z * Z) / (2 * n);
  const reach = Z * Math.sqrt((share * (1 - share)) / n + (Z * Z) / (4 * n * n));
  const scale = 1 + (Z * Z) / n;
  return {
    value: share,
    low: share === 0 ? 0 : (centre - reach) / scale,
    high: share === 1 ? 1 : (centre + reach) / scale,
  };
}

/** The unbiased estimate of Chen et al. (2021): the chance that `k` of these `n` attempts hold one of the `c` good ones. */
export function passAt(n: number, c: number, k: number): number {
  if (k === 1) return c / n;
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, n - c - drawn) / (n - drawn);
  return 1 - allFail;
}

/** On one case, pass@k is 1 - (1 - p)^k, which rises with p. So the bounds of p give its own. */
export function passOnCase(n: number, c: number, k: number): Estimate {
  const value = passAt(n, c, k);
  const { low, high } = wilson(c / n, n);
  const inK = (p: number) => (k === 1 ? p : 1 - (1 - p) ** k);
  return { value, low: Math.min(value, inK(low)), high: Math.max(value, inK(high)) };
}

/**
 * Attempts on one case are not independent, so the unit is the case. No values between 0 and 1 vary more than
 * 0s and 1s with the same mean, so Wilson's interval errs on the wide side.
 */
export const overCases = (values: number[]): Estimate => wilson(sum(values) / values.length, values.length);
