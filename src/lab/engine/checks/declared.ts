// Matches a failed check against what its case declares in `detects`.
import { parse } from 'yaml';
import type { CaseFile, Check, Detects } from '../../../contract/case.ts';
import type { CheckResult } from '../../../contract/observations.ts';
import { compareText } from '../../core/index.ts';
import { isAssertion, readComparison, withoutReceivedLabel } from './comparison.ts';

/** Whether an entry of `detects` names this check. The entry gives a title, with or without the describe blocks and file before it. */
export const declares = ({ check }: Detects, { id, title }: Pick<Check, 'id' | 'title'>): boolean => {
  const plain = (name: string) => name.trim().normalize().replaceAll(' > ', ' › ');
  const path = ` › ${plain(id)}`;
  const wanted = plain(check);
  return plain(title) === wanted || (wanted.length > plain(title).length && path.endsWith(` › ${wanted}`));
};

/**
 * Returns why a failed check did not fail as its case declares, or undefined if it did.
 * `onClean` are the 5xx statuses that the same check gets from clean code.
 */
export function whyUndeclared(
  result: CheckResult,
  declared: Detects,
  signature: CaseFile['signature'],
  onClean: number[],
): string | undefined {
  if (!result.errors.length || !result.errors.every(isAssertion))
    return 'it ends in an error, not in a failed assertion';

  const named = result.errors.filter(({ message }) =>
    collapseSpaces(message).includes(collapseSpaces(declared.fails_with)),
  );
  if (!named.length) return `its message does not hold "${declared.fails_with}"`;

  const { received } = declared;
  if (received !== undefined && !named.some(({ message }) => showsReceived(message, received))) {
    return `it does not receive ${received}`;
  }

  // `fails_with` may well say what should not happen. `actual_output` says what does.
  const actual = signature.actual_output.replace(/\b(no|not|never|without|nor)\b[^.,;:]*/gi, '');
  const words = [declared.fails_with, received, actual].join('. ');
  const status = result.serverErrors.find(
    (each) => !onClean.includes(each) && !mentionPattern(each).test(words),
  );
  if (status === undefined) return undefined;
  return status
    ? `the app answers ${status}, which neither \`received\` nor \`actual_output\` mentions`
    : 'the app drops a connection, and `actual_output` mentions no crash or lost connection';
}

/** The words that may follow a status, as in "500 error". Any other word makes the number a count, as in "500 items". */
const AFTER_STATUS =
  'errors?|internal|server|status|response|reply|page|bad|service|gateway|not|instead|rather|and|but|with|for|on|in|at|from|when|if|because|is|to';

const mentionPattern = (status: number) =>
  status
    ? new RegExp(`(?<![\\d.,])${status}(?![.,]?\\d)(?! +(?!(${AFTER_STATUS})\\b)[a-z])|5xx|server error`, 'i')
    : /crash|connection|ECONN|hang(s|ing)? up|(app|server|process) (dies|exits)/i;

const collapseSpaces = (text: string) => text.normalize().replace(/\s+/g, ' ');

/** Whether the value that the assertion received is, or holds, the declared one. Layout and quotes do not count. */
function showsReceived(message: string, received: string): boolean {
  const { parts, hasGaps } = receivedParts(message);
  const seen = parts.map(tokens);
  const plain = withoutReceivedLabel(received);
  return [plain, withSortedKeys(plain)]
    .map(tokens)
    .some((form) => seen.some((part) => part.includes(form)) || (hasGaps && holdsInOrder(form, seen)));
}

function holdsInOrder(whole: string, parts: string[]): boolean {
  let from = 0;
  return parts.every((part) => {
    const at = whole.indexOf(part, from);
    from = at + part.length - 1;
    return at >= 0;
  });
}

/** What a message prints of the received value. A long diff leaves gaps where the two values agree. */
function receivedParts(message: string): { parts: string[]; hasGaps?: boolean } {
  const comparison = readComparison(message);
  if (comparison.kind === 'values') return { parts: comparison.received };
  if (comparison.kind === 'status')
    return { parts: [comparison.statusLine, comparison.responseText].filter((part) => part !== undefined) };
  const parts = comparison.hunks
    .map((hunk) => hunk.flatMap(({ side, text }) => (side === 'expected' ? [] : text)).join('\n'))
    .filter(Boolean);
  return { parts, hasGaps: comparison.hunks.length > 1 && parts.length > 0 };
}

/** Words, numbers and signs with a space around each, so that 2 is no part of 12. */
export function tokens(text: string): string {
  const found = text
    .normalize()
    .replace(/\\(?=["'\\])/g, '')
    .match(/[\p{L}\p{M}\p{N}_.-]+|[^\s,"']/gu);
  return ` ${found?.join(' ') ?? ''} `;
}

/** As `tokens`, for sentences, whose full stops are no part of a word or a number. */
export const proseTokens = (text: string): string => tokens(text.replace(/\.(?!\w)/g, ' '));

/** Playwright prints an object's keys sorted, so a declared value is tried that way too. */
function withSortedKeys(text: string): string {
  const sorted = (_: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)))
      : value;
  try {
    return /^\s*[[{]/.test(text) ? JSON.stringify(parse(text, { logLevel: 'error' }), sorted) : text;
  } catch {
    return text;
  }
}
