// Amounts are counted in whole micro-dollars, so that sums are exact.

/**
 * Converts to whole micro-dollars, rounding up. Digits past the fifteenth are floating-point noise, which must not
 * cause rounding.
 */
export const toMicros = (usd: number): number => Math.ceil(Number((usd * 1e6).toPrecision(15)));

export const toUsd = (micros: number): number => micros / 1e6;

/** Formats dollars with every significant digit, such as `$3.00` or `$0.0125`. */
export const formatUsd = (usd: number): string => `$${usd.toFixed(6).replace(/0{1,4}$/, '')}`;

/** As `formatUsd`, for an amount in micro-dollars. */
export const usdText = (micros: number): string => formatUsd(toUsd(micros));
