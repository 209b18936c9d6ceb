// Whether a failed check sent what the report sent, and got what it got.
import { isDeepStrictEqual } from 'node:util';
import type { Signature } from '../../contract/evidence.ts';
import type { Exchange } from '../../contract/observations.ts';
import { assertedIn, NOTHING } from '../qualify/asserted.ts';
import { tokens } from '../qualify/declared.ts';
import { bodyOf, isAsset, type Seen } from '../qualify/observe.ts';
import { isIdSegment, parseJson } from '../traffic/script.ts';
import { jsonAt, requestsIn, type Request } from './requests.ts';

/** What code can look for. An actual output with none of these could be any failure. */
export interface Marks {
  statuses: number[];
  errors: string[];
  values: string[];
}

const STATUS =
  /(?:\bHTTP(?:\/[\d.]+)?|\bstatus(?: ?code)?["']?(?: is| of)?:?|\bcode:?|\berror) `?([1-5]\d\d)\b|\b([1-5]\d\d)`?(?= \(?(?:OK|Created|No Content|Bad |Unauthorized|Forbidden|Not Found|Conflict|Unprocessable|Internal|Service Unav|[Ee]rror|status|response))|\b(?:an?|with|returns?|gives?|gets?|got|answers?|instead of|be|^) ?`?([45][012]\d|20[014])\b(?![.,]\d|`? (?!instead|and|but|with|when|for|every|each|from|on|in|rather)[a-z])/gm;
const EMPTY = /\b(empty|nothing|blank|no (results?|rows?|items?|matches|hits|entries))\b/i;
const EMPTY_VALUES = ['[]', '{}', '0', '""', 'null', 'undefined', NOTHING];

export const statusesIn = (text: string): number[] => [
  ...new Set([...text.matchAll(STATUS)].map((match) => Number(match[1] ?? match[2] ?? match[3]))),
];

/** Text in fences, backticks or quotes, and JSON. */
export function literalsIn(text: string): string[] {
  const found: string[] = [];
  const marks = /```.*\n([^]*?)```|`([^`\n]+)`|["“]([^"”\n]+)["”]|(?<!\w)['‘]([^'’\n]+)['’](?!\w)|[[{]/g;
  for (let match; (match = marks.exec(text));) {
    const quoted = match.slice(1).find(Boolean);
    const json = quoted ? '' : jsonAt(text.slice(match.index));
    marks.lastIndex += Math.max(0, json.length - 1);
    // A fence may hold a whole HTTP reply.
    found.push((quoted ?? json).replace(/^\s*<? ?HTTP\/[\d.]+ .*(\n<? ?[\w-]+: .*)*/, '').trim());
  }
  return found.filter(Boolean);
}

export function marksOf(actual: string): Marks {
  // "500 instead of 200" and "2, not 3" also say what did not happen.
  const said = actual.replace(
    /(\b(instead of|rather than|expected|should)|, not)\b(?![^\n]*["`}]$).*/gim,
    '',
  );
  const errors = [...said.matchAll(/\b(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?: ([^\n`"]+)/g)].map(
    ([, message = '']) => message.replace(/[\s.]+$/, ''),
  );
  const statuses = statusesIn(said);
  const isOther = (value: string) =>
    !errors.some((error) => value.includes(error) || error.includes(value)) &&
    !statuses.includes(Number.parseInt(value)) &&
    !requestsIn(value).length;
  const literals = literalsIn(said).filter(isOther);
  const prose = said.replace(/```[^]*?```|`.*?`|\/\S+|^\d+\. /gm, ' ');
  const isFailure = errors.length > 0 || statuses.some((status) => status >= 400);
  const loose = isFailure ? [] : (prose.match(/(?<![\w.])-?\d+(\.\d+)?(?!\w)/g) ?? []).filter(isOther);
  const values = [
    ...literals,
    ...(literals.length ? [] : loose),
    ...(!isFailure && EMPTY.test(prose) ? EMPTY_VALUES : []),
  ];
  return { statuses, errors, values };
}

export const isConcrete = ({ statuses, errors, values }: Marks): boolean =>
  statuses.length + errors.length + values.length > 0;

const replyText = ({ reply }: Exchange) => (reply ? bodyOf(reply) : '');
const short = (text: string) => (text.length > 300 ? `${text.slice(0, 300)}…` : text);

/** Why this failure is not the reported one, or nothing if it is. */
export function otherSymptom(seen: Seen, { statuses, errors, values }: Marks): string | undefined {
  const asserted = assertedIn(seen);
  if (!asserted)
    return `it ends without comparing two values: ${short(seen.errors[0]?.message.split('\n')[0] ?? seen.outcome)}`;
  const exchanges = seen.traffic.filter((each) => !isAsset(each));
  const last = exchanges.at(-1);
  const reply = last ? replyText(last) : '';
  const got = `The last reply is ${last?.reply?.status ?? 'missing'} ${short(reply)}`.trim();

  if (statuses.length && !statuses.includes(last?.reply?.status ?? 0))
    return `the report has the status ${statuses.join(' or ')}. ${got}`;
  const output = tokens(`${reply} ${seen.log} ${asserted.observed}`.replace(/\.(?!\w)/g, ' '));
  if (errors.length && !errors.some((error) => output.includes(tokens(error.replace(/\.(?!\w)/g, ' ')))))
    return `neither the reply nor the app's log has "${errors[0]}". ${got}`;

  const observed = tokens(asserted.observed);
  const shows = (value: string) => {
    const wanted = tokens(value);
    if (!wanted.trim() || !observed.trim() || EMPTY_VALUES.includes(value))
      return value === asserted.observed;
    // A short value could be anywhere in a reply, so the assertion itself must have received it.
    return (
      observed.includes(wanted) ||
      wanted.includes(observed) ||
      (value.length >= 12 && tokens(reply).includes(wanted))
    );
  };
  if (values.length && !values.some(shows))
    return `it receives ${short(asserted.observed)}, and the report has ${short(values[0] ?? '')}. ${got}`;
  return undefined;
}

/** The reporter's ids are not in a new app, so one that an earlier reply gave may stand in. */
function isSent(request: Request, exchange: Exchange, earlier: string): boolean {
  const [wanted, sent] = [request, exchange].map(
    ({ url }) => new URL(url.replace(/^\/+/, '/'), 'http://app'),
  ) as [URL, URL];
  const [a = [], b = []] = [wanted, sent].map(({ pathname }) => pathname.split('/'));
  const isSame = (segment: string, other = '') =>
    segment === other || (isIdSegment(segment) && tokens(earlier).includes(tokens(other)));
  const pairs = ({ searchParams }: URL) => [...searchParams].sort();
  const value = (body: string) => parseJson(body) ?? body;
  const headers = Object.entries(request.headers).filter(
    ([name]) => !/^(authorization|cookie|user-agent)$|token|key/.test(name),
  );
  return (
    request.method === exchange.method &&
    a.length === b.length &&
    a.every((segment, index) => isSame(segment, b[index])) &&
    isDeepStrictEqual(pairs(wanted), pairs(sent)) &&
    (!request.body || isDeepStrictEqual(value(request.body), value(bodyOf(exchange.request)))) &&
    headers.every(([name, text]) => exchange.request.headers[name] === text)
  );
}

/** Why the check's inputs are not the report's, or nothing if they are. `code` is the check's source. */
export function otherInputs({ traffic }: Seen, { inputs }: Signature, code: string): string | undefined {
  const requests = requestsIn(inputs);
  let from = 0;
  for (const request of requests) {
    const before = (index: number) => traffic.slice(0, index).map(replyText).join('\n');
    const at = traffic.findIndex((each, index) => index >= from && isSent(request, each, before(index)));
    if (at < 0)
      return `it does not send exactly this, in the report's order: ${short(`${request.method} ${request.url} ${request.body}`.trim())}`;
    from = at + 1;
  }
  if (requests.length) return undefined;
  if (!traffic.length) return 'it sends the app nothing';
  const sent = traffic.map(
    ({ url, request }) => `${[...new URLSearchParams(url)].flat().join(' ')} ${bodyOf(request)}`,
  );
  // A button's label is in the check, and in no request.
  const lacking = literalsIn(inputs).find(
    (value) => !tokens(`${sent.join(' ')} ${code}`).includes(tokens(value)),
  );
  return lacking && `it does not use the report's input ${short(lacking)}`;
}
