import type { CheckResult } from '../../../contract/observations.ts';
import { isAssertion } from './declared.ts';

/** The two sides of a failed assertion, each on one line. */
export interface Asserted {
  expected: string;
  observed: string;
}

/** A longer value is cut down to the lines in which the two differ. */
const SHORT = 160;
export const NOTHING = 'nothing';

/** Nothing, unless the check failed by comparing two values. */
export function assertedIn({ errors }: Pick<CheckResult, 'errors'>): Asserted | undefined {
  if (!errors[0] || !errors.every(isAssertion)) return undefined;
  const message = errors[0].message.split(/\nCall [lL]og:/)[0] ?? '';
  const status = /\.toBeOK\(/.test(message) && errors[0].message.match(/(?<=^← )\d+/gm)?.at(-1);
  if (status) return { expected: /\.not\.toBeOK/.test(message) ? '4xx' : '2xx', observed: status };

  const diff = /^\+ (?:Received\b|actual - expected).*\n([^]*)/m.exec(message)?.[1];
  if (diff !== undefined) return fromDiff(diff);
  const side = (name: string) =>
    new RegExp(`^${name}(?! (?:difference|precision))[^:\\n]*: +(.+)`, 'm').exec(message)?.[1]?.trim();
  const [, left, right] = /\n\n(.*?) !==? (.*?)\s*$/.exec(message) ?? [];
  const expected = side('Expected') ?? right;
  // A negated matcher prints the value once, since it is the very one that was ruled out.
  const observed = side('Received') ?? left ?? /^not (.+)/.exec(expected ?? '')?.[1];
  return expected && observed ? { expected, observed } : undefined;
}

function fromDiff(diff: string): Asserted {
  const sideOf = (marks: RegExp) =>
    diff
      .split('\n')
      .filter((line) => marks.test(line) && !/^ +\^$/.test(line))
      .map((line) => line.slice(2).trim())
      .join(' ')
      .replace(/\b(?:Array|Object) (?=[[{])|(?<=[[{]) |,? (?=[\]}])|,$/g, '');
  const whole = { expected: sideOf(/^[- ] /), observed: sideOf(/^[+ ] /) };
  if (!/^(@@ |\.\.\.)/m.test(diff) && Object.values(whole).every((text) => text.length <= SHORT))
    return whole;
  return { expected: sideOf(/^- /) || NOTHING, observed: sideOf(/^\+ /) || NOTHING };
}
