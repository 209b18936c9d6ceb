// Finds where a report names the mechanism that a bug breaks. A user sees only what goes wrong.
import type { FileChange } from './changes.ts';

/** Words that a report may use for a mechanism, and a sign of that mechanism in code. None is a usual word of a product. */
const MECHANISMS: [words: RegExp, code: RegExp][] = [
  [/\b(?:cach(?:e[ds]?|ing)|invalidat\w+|memoi[sz]\w+)\b/i, /cache|invalidat|memoi[sz]/i],
  [/\b(?:mutex|semaphore|race condition)\b/i, /mutex|semaphore|lock\b|transaction|await/i],
  [/\b(?:await(?:ed)?|unhandled rejection)\b/i, /\bawait\b/],
  [/\b(?:regexp?|regular expression)s?\b/i, /RegExp|\bre\.\w+\(|\/[gimsuy]*(?:\.test\(|[,)])/],
  [/\b(?:SQL|(?:where|order by|group by) clause)\b/i, /\b(?:SELECT|WHERE|ORDER BY|GROUP BY|JOIN)\b/],
  [/\boff[- ]by[- ]one\b/i, /[<>]|[-+] ?1\b/],
  [/\b(?:falsy|truthy|null check)\b/i, /\?\?|\|\||\b(?:null|undefined|None)\b/],
];

/**
 * Returns the report's words for mechanisms that the changed file has. Requests and values are left alone, and so are
 * words in `visible`, the addresses that users call: an app may well have a `/cache`.
 */
export function namedMechanisms(
  report: string,
  { path, before, after }: FileChange,
  visible: string,
): string[] {
  const prose = report.replace(/(`+)([^]*?)\1/g, (_, __, span: string) => (/^\w+$/.test(span) ? span : ' '));
  return MECHANISMS.flatMap(([words, sign]) => {
    const [word] = words.exec(prose) ?? [];
    return word && sign.test(`${path}\n${before}\n${after}`) && !words.test(visible) ? [word] : [];
  });
}
