import { toMicros } from '../../../contract/money.ts';

const SCALE = 10n ** 9n;

/** What tokens cost, summed exactly and then rounded up. Dollars a million are micro-dollars a token. */
export function microsFor(...parts: [tokens: number, usdPerMillion: number][]): number {
  const scaled = parts.reduce(
    (sum, [tokens, price]) => sum + BigInt(tokens) * BigInt(toMicros(price * 1000)),
    0n,
  );
  return Number((scaled + SCALE - 1n) / SCALE);
}
