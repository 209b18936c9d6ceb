// Amounts are counted in whole micro-dollars, so that sums are exact.

/** Whole micro-dollars, rounded up. The digits past the fifteenth are binary noise, which must not round. */
export const toMicros = (usd: number): number => Math.ceil(Number((usd * 1e6).toPrecision(15)));

export const toUsd = (micros: number): number => micros / 1e6;

/** `$3.00`, `$0.0125`: every digit that counts. */
export const usdText = (micros: number): string =>
  `$${toUsd(micros)
    .toFixed(6)
    .replace(/0{1,4}$/, '')}`;
