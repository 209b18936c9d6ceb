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
/** A mechanism may be named a few lines from the change, as a cache is where it is made. */
const NEARBY_LINES = 8;

/**
 * Returns the report's words for mechanisms that the changed code has. Words in code spans are left alone, and so are
 * those in `visible`, the addresses that users call: an app may well have a `/cache`.
 */
export function namedMechanisms(
  report: string,
  { path, before, blocks }: FileChange,
  visible: string,
): string[] {
  const prose = report.replace(/(`+)[^]*?\1/g, ' ');
  const lines = before.split('\n');
  const code = blocks
    .flatMap(({ oldAt, removed, added }) => [
      ...lines.slice(Math.max(0, oldAt - NEARBY_LINES), oldAt + removed.length + NEARBY_LINES),
      ...added,
    ])
    .join('\n');
  return MECHANISMS.flatMap(([words, sign]) => {
    const [word] = words.exec(prose) ?? [];
    return word && sign.test(`${path}\n${code}`) && !words.test(visible) ? [word] : [];
  });
}
