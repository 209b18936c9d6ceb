// Reads the message of a failed assertion, as Playwright's `expect` and Node's `assert` print it. Verdicts rest on this.
import type { CheckResult } from '../../../contract/observations.ts';

/** The line with which Playwright names a failed matcher. */
const MATCHER = /^(Error: )?expect\(.*\)\.\w/m;

/**
 * Whether an error comes from comparing a value. `toPass`, `poll` and `resolves` also fail, under the author's
 * own message, when the code inside them throws.
 */
export const isAssertion = ({ assertion, message }: CheckResult['errors'][number]): boolean =>
  assertion &&
  (message.startsWith('AssertionError') ||
    (MATCHER.test(message) && !/^Received promise rejected instead of resolved/m.test(message)));

export interface DiffLine {
  side: 'expected' | 'received' | 'both';
  text: string;
}

/** What a message prints of the two values that were compared. */
export type PrintedComparison =
  /** `toBeOK`, which prints the last reply's status line, such as `← 404 Not Found`. */
  | { kind: 'status'; isNegated: boolean; statusLine?: string; responseText?: string }
  /** A long diff has several hunks, and leaves out the lines between them, where the two values agree. */
  | { kind: 'diff'; hunks: DiffLine[][] }
  /** Some matchers print the received value in several fields. */
  | { kind: 'values'; expected?: string; received: string[] };

export const readComparison = (message: string): PrintedComparison =>
  message.startsWith('AssertionError') ? readAssert(message) : readExpect(message);

/** Removes the label, such as `Received string:`, that an author may have copied from a message along with the value. */
export const withoutReceivedLabel = (text: string): string => text.replace(/^Received[^:\n]*:/, '');

function readExpect(message: string): PrintedComparison {
  // The author's own words come before the matcher's line.
  const fromMatcher = message.slice(message.search(MATCHER));
  if (/^.*\.toBeOK\(/.test(fromMatcher)) {
    return {
      kind: 'status',
      isNegated: /^.*\.not\.toBeOK/.test(fromMatcher),
      statusLine: fromMatcher.match(/^← .*/gm)?.at(-1),
      responseText: fromMatcher.split('\nResponse text:')[1],
    };
  }
  const [beforeLog = ''] = fromMatcher.split(/\nCall [lL]og:/);
  // An expected string may span lines that look like the fields below.
  const body = beforeLog.replace(/^Expected[^:\n]*: +"([^"\\]|\\.)*"/gm, '');
  const diff = /^\+ Received\b.*\n([^]*)/m.exec(body)?.[1];
  if (diff !== undefined) return readDiff(diff, /^@@ .*/m);

  const expected = /^Expected(?! (?:difference|precision))[^:\n]*: +(.+)/m.exec(beforeLog)?.[1];
  const received = body
    .split(/^(?=Expected\b|Received\b|Timeout:)/m)
    .flatMap((field) => /^Received(?! difference)[^:\n]*:([^]*)/.exec(field)?.[1] ?? []);
  // These matchers print the value once, since the received value is the very one that was ruled out.
  const ruledOut = /^.*\.not\.to(?:Be|Equal|StrictEqual)\([^]*\nExpected: not ([^]*)/.exec(body)?.[1];
  return {
    kind: 'values',
    expected,
    received: received.length || ruledOut === undefined ? received : [ruledOut],
  };
}

function readAssert(message: string): PrintedComparison {
  const diff = /^\+ actual - expected.*\n([^]*)/m.exec(message)?.[1];
  if (diff !== undefined) return readDiff(diff, /^\.\.\..*/m);
  const [, actual, expected] =
    /\n\n(.*?) !==? (.*)\s*$/.exec(message) ??
    /\n\n([^]*)\n\nshould loosely deep-equal\n/.exec(message) ??
    /\. Input:\n([^]*)/.exec(message) ??
    [];
  return { kind: 'values', expected, received: actual === undefined ? [] : [actual] };
}

const SIDES: Record<string, DiffLine['side']> = { '- ': 'expected', '+ ': 'received', '  ': 'both' };

function readDiff(diff: string, gap: RegExp): PrintedComparison {
  const hunks = diff.split(gap).map((hunk) =>
    hunk.split('\n').flatMap((line) => {
      const side = SIDES[line.slice(0, 2)];
      // Node points at the first difference with a caret on a line of its own.
      const isPointer = /^ +\^$/.test(line);
      return side && !isPointer ? { side, text: line.slice(2).replace(/\b(Array|Object) (?=[[{])/, '') } : [];
    }),
  );
  return { kind: 'diff', hunks };
}
