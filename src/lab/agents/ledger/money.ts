/** Whole micro-dollars, rounded up. The digits past the fifteenth are binary noise, which must not round. */
export const toMicros = (usd: number): number => Math.ceil(Number((usd * 1e6).toPrecision(15)));

export const toUsd = (micros: number): number => micros / 1e6;

/** `$3.00`, `$0.0125`: every digit that counts. */
export const usdText = (micros: number): string =>
  `$${toUsd(micros)
    .toFixed(6)
    .replace(/0{1,4}$/, '')}`;

const SCALE = 10n ** 9n;

/** What tokens cost, summed exactly and then rounded up. Dollars a million are micro-dollars a token. */
export function microsFor(...parts: [tokens: number, usdPerMillion: number][]): number {
  const scaled = parts.reduce(
    (sum, [tokens, price]) => sum + BigInt(tokens) * BigInt(toMicros(price * 1000)),
    0n,
  );
  return Number((scaled + SCALE - 1n) / SCALE);
}
