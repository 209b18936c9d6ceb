// Extracts from a report's words the marks of its failure that code can look for: statuses, errors and values.
import type { BugSignature } from '../../../contract/evidence.ts';
import { proseTokens, tokens } from '../../engine/index.ts';
import { jsonAt, requestsIn } from './requests.ts';

/** An actual output with none of these marks could describe any failure. */
export interface FailureMarks {
  statuses: number[];
  errors: string[];
  values: string[];
  /** The report says that the result was empty. */
  isEmpty: boolean;
}

const REASON = String.raw`OK|Created|No Content|Bad \w+|Unauthorized|Forbidden|Not Found|Conflict|Unprocessable \w+|Internal Server Error|Service Unavailable`;
const STATUS = new RegExp(
  [
    String.raw`(?:\bHTTP(?:/[\d.]+|Error:)?|\bstatus(?:[ _]?code)?["']?(?: is| of)?:?|\bcode:?|\berror) \x60?([1-5]\d\d)\b`,
    String.raw`\b([1-5]\d\d)\x60?(?= \(?(?:${REASON}|error|status|response))`,
    // A number that is followed by a noun is a count, and no status.
    String.raw`(?:\b(?:an?|with|returns?|gives?|gets?|got|answers?|instead of|be)|^) ?\x60?([45][012]\d|20[014])\b(?![.,]\d|\x60? (?!instead|and|but|with|when|for|every|each|from|on|in|rather)[a-z])`,
  ].join('|'),
  'gim',
);
const ERROR = new RegExp(
  String.raw`(?:\b(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?:|\b[45]\d\d(?: (?:${REASON}))?(?::| -| with the (?:message|error):?)) +(?![[{])([^\n\x60"]+)`,
  'g',
);
/** Messages of the reporter's HTTP client, which the app itself never sends. */
const CLIENT_MESSAGE = /^(\d{3} |Request failed with status|HTTP Error \d)/;
const EMPTY = /\b(empty|nothing|blank|no (results?|rows?|items?|matches|hits|entries))\b/i;

export const statusesIn = (text: string): number[] => [
  ...new Set([...text.matchAll(STATUS)].map((match) => Number(match[1] ?? match[2] ?? match[3]))),
];

/** Splits off the text in fences, backticks or quotes, and JSON. `prose` is the rest. */
export function literalsIn(text: string): { literals: string[]; prose: string } {
  const literals: string[] = [];
  const marks = /```.*\n([^]*?)```|`([^`\n]+)`|["“]([^"”\n]+)["”]|(?<!\w)['‘]([^'’\n]+)['’](?!\w)|[[{]/g;
  let [prose, from] = ['', 0];
  for (let match; (match = marks.exec(text));) {
    const quoted = match.slice(1).find(Boolean);
    const json = quoted ? '' : jsonAt(text.slice(match.index));
    marks.lastIndex += Math.max(0, json.length - 1);
    literals.push((quoted ?? json).trim());
    prose += `${text.slice(from, match.index)} `;
    from = marks.lastIndex;
  }
  return { literals: literals.filter(Boolean), prose: prose + text.slice(from) };
}

export function marksOf({
  actual_output = '',
  inputs = '',
  assertion_that_fails = '',
}: Partial<BugSignature>): FailureMarks {
  // "500 instead of 200" and "2, not 3" also say what did not happen.
  const actual = actual_output.replace(
    /(\b(instead of|rather than|expected|should)|, not)\b(?![^\n]*["`}]$).*/gim,
    '',
  );
  // A later status is mostly there for contrast, as in "other titles give a 201".
  const [status, ...others] = statusesIn(actual);
  const statuses = status ? [status] : [];
  const messages = [...actual_output.matchAll(ERROR)].map(([, message = '']) =>
    message.replace(/(?<![\s.])[\s.]+$/, ''),
  );
  const errors = messages.filter((message) => !CLIENT_MESSAGE.test(message));

  const { literals, prose } = literalsIn(
    actual.replace(/^<? ?HTTP\/[\d.]+ [\w ]*(\n<? ?[\w-]+: .*)*(\n<$)?/gm, ''),
  );
  const isFailure = errors.length > 0 || (status ?? 0) >= 400;
  const numbers = isFailure
    ? []
    : (prose.replace(/\/\S+|^\d+\. /gm, ' ').match(/(?<![\w.])-?\d+(\.\d+)?(?!\w)/g) ?? []);
  const values = [...literals, ...numbers].filter(
    (value) =>
      !messages.some((error) => value.includes(error) || error.includes(value)) &&
      ![status, ...others].includes(Number.parseInt(value)) &&
      !requestsIn(value).length,
  );
  // In "page 2 has 19 rows", the 2 only says where to look.
  const context = proseTokens(`${inputs} ${assertion_that_fails}`);
  const distinctive = values.filter((value) => /^[[{]/.test(value) || !context.includes(tokens(value)));
  const isEmpty = !isFailure && !distinctive.length && EMPTY.test(prose);
  return {
    statuses,
    errors,
    values: distinctive.length || isEmpty || isFailure ? distinctive : values,
    isEmpty,
  };
}

export const isConcrete = ({ statuses, errors, values, isEmpty }: FailureMarks): boolean =>
  isEmpty || statuses.length + errors.length + values.length > 0;
