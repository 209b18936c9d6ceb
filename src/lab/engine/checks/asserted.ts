import type { CheckResult } from '../../../contract/observations.ts';
import { isAssertion, readComparison, type DiffLine } from './comparison.ts';

/** The two sides of a failed assertion, each on one line, for a report. */
export interface Asserted {
  expected: string;
  observed: string;
}

/** A longer value is cut down to the lines in which the two sides differ. */
const MAX_WHOLE_CHARACTERS = 160;
export const NOTHING = 'nothing';

/** Returns undefined unless the check failed by comparing two values. */
export function assertedIn({ errors }: Pick<CheckResult, 'errors'>): Asserted | undefined {
  if (!errors[0] || !errors.every(isAssertion)) return undefined;
  const comparison = readComparison(errors[0].message);
  if (comparison.kind === 'diff') return sidesOfDiff(comparison.hunks);
  if (comparison.kind === 'status') {
    const status = /(?<=^← )\d+/.exec(comparison.statusLine ?? '')?.[0];
    return status ? { expected: comparison.isNegated ? '4xx' : '2xx', observed: status } : undefined;
  }
  const expected = comparison.expected?.trim();
  const received = comparison.received.map((value) => value.split('\n')[0]?.trim()).find(Boolean);
  // A negated matcher may print the value only once, as the one that was ruled out.
  const observed = received ?? /^not (.+)/.exec(expected ?? '')?.[1];
  return expected && observed ? { expected, observed } : undefined;
}

function sidesOfDiff(hunks: DiffLine[][]): Asserted {
  const oneLine = (...sides: DiffLine['side'][]) =>
    hunks
      .flat()
      .filter(({ side }) => sides.includes(side))
      .map(({ text }) => text.trim())
      .join(' ')
      .replace(/(?<=[[{]) |,? (?=[\]}])|,$/g, '');
  const whole = { expected: oneLine('expected', 'both'), observed: oneLine('received', 'both') };
  if (hunks.length === 1 && Object.values(whole).every((text) => text.length <= MAX_WHOLE_CHARACTERS))
    return whole;
  return { expected: oneLine('expected') || NOTHING, observed: oneLine('received') || NOTHING };
}
