// In YAML, a `#` after a space begins a comment, so `title: Order #12 is lost` reads as "Order". This module keeps or
// refuses such truncated values.
import { isPair, isScalar, parseDocument, visit, type Document, type Scalar } from 'yaml';
import { decodeText } from './decode.ts';
import { InputError } from './errors.ts';
import { clipped } from './text.ts';

/** Keys whose values are sentences for people. Keeping the rest of the line does no harm there. */
const PROSE_KEYS = new Set([
  ...['title', 'kind', 'inputs', 'precondition', 'assertion_that_fails', 'actual_output', 'expected_because'],
  ...['behavior', 'where', 'why_tests_miss', 'checks', 'grading_rule', 'summary', 'message'],
]);
/** Keys whose values quote what an app or a check says. */
const QUOTING_KEYS = new Set(['check', 'fails_with', 'received', 'ready_log', 'password']);

/** A `#` that is part of a sentence: `#12`, `#save`, `# 12` or `# of`. A real comment has a space after the `#`. */
const HASH_IN_SENTENCE = /^#([^\s#]| \d+\b| of\b)/;

interface CutValue {
  scalar: Scalar;
  /** The nearest key, and those above it. */
  keys: string[];
  /** From the `#` to the line's end. */
  rest: string;
  /** The value together with `rest`. */
  whole: string;
  offset: number;
}

/** The unquoted values that a comment follows on their line. */
function findCutValues(document: Document, text: string): CutValue[] {
  const cuts: CutValue[] = [];
  const comment = /([ \t]*)(#.*)/y;
  visit(document, {
    Scalar(role, scalar, above) {
      if (role === 'key' || scalar.type !== 'PLAIN' || !scalar.range) return;
      const offset = (comment.lastIndex = scalar.range[1]);
      const [, gap, rest] = comment.exec(text) ?? [];
      if (!rest) return;
      const keys = above.filter(isPair).map(({ key }) => (isScalar(key) ? String(key.value) : ''));
      const whole = `${scalar.source ?? ''}${gap}${rest}`.trim();
      cuts.push({ scalar, keys: keys.reverse(), rest, whole, offset });
    },
  });
  return cuts;
}

const isProse = ({ keys: [key = '', parent] }: CutValue) =>
  (PROSE_KEYS.has(key) && parent !== 'env') || (key === 'env' && parent === 'signature');

export function keepProseWhole(document: Document, text: string): void {
  for (const cut of findCutValues(document, text))
    if (isProse(cut) && HASH_IN_SENTENCE.test(cut.rest)) cut.scalar.value = cut.whole;
}

/**
 * Refuses a possibly truncated value where a guess would be unsafe: a value that is compared, or a title. Use it only
 * for files that the user can edit. The files in an export or a journal were proved as YAML reads them.
 */
export function refuseCutValues(bytes: Buffer, label: string): void {
  const text = decodeText(bytes);
  if (!/^ *[^#\s].*[ \t]#/m.test(text)) return;
  const cut = findCutValues(parseDocument(text, { logLevel: 'error' }), text).find((each) => {
    const [key = '', parent] = each.keys;
    const isEmpty = !each.scalar.source;
    // The rest of a title's line may be a remark that gives the bug away, so it is neither kept nor dropped.
    if (isProse(each)) return key === 'title' && !isEmpty && !HASH_IN_SENTENCE.test(each.rest);
    return (QUOTING_KEYS.has(key) || (parent === 'env' && isEmpty)) && HASH_IN_SENTENCE.test(each.rest);
  });
  if (!cut) return;
  throw new InputError(
    `${label}:${text.slice(0, cut.offset).split('\n').length}: \`${clipped(cut.whole, 200)}\` would be cut at its #, which begins a comment. Put quotes around the value, with any comment after them.`,
  );
}
