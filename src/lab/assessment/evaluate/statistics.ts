// Pure statistics for solve rates.
import type { Estimate } from '../../../contract/evaluation.ts';

/** The normal quantile of a two-sided 95% interval. */
const Z = 1.959963984540054;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]): number | null => (values.length ? sum(values) / values.length : null);

/** Wilson's score interval (1927) for a share that was seen in `n` trials. It holds near 0 and 1, and for small `n`. */
export function wilson(share: number, n: number): Estimate {
  const centre = share + (Z * Z) / (2 * n);
  const halfWidth = Z * Math.sqrt((share * (1 - share)) / n + (Z * Z) / (4 * n * n));
  const scale = 1 + (Z * Z) / n;
  return {
    value: share,
    low: share === 0 ? 0 : (centre - halfWidth) / scale,
    high: share === 1 ? 1 : (centre + halfWidth) / scale,
  };
}

/**
 * pass@k, by the unbiased estimator of Chen et al. (2021): the chance that `k` of the `n` attempts include one of
 * the `c` that passed.
 */
export function passAt(n: number, c: number, k: number): number {
  if (k === 1) return c / n;
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, n - c - drawn) / (n - drawn);
  return 1 - allFail;
}

/** On one case, pass@k is 1 - (1 - p)^k, which rises with p, so its bounds follow from the bounds of p. */
export function passOnCase(n: number, c: number, k: number): Estimate {
  const value = passAt(n, c, k);
  const { low, high } = wilson(c / n, n);
  const passAtK = (p: number) => (k === 1 ? p : 1 - (1 - p) ** k);
  return { value, low: Math.min(value, passAtK(low)), high: Math.max(value, passAtK(high)) };
}

/**
 * Attempts on one case are not independent, so the unit is the case. No values between 0 and 1 vary more than
 * 0s and 1s with the same mean, so Wilson's interval errs on the wide side.
 */
export const overCases = (values: number[]): Estimate => wilson(sum(values) / values.length, values.length);
