// Decides whether a failed check sent the report's inputs, and got the report's symptom.
import { isDeepStrictEqual } from 'node:util';
import type { BugSignature } from '../../../contract/evidence.ts';
import type { Exchange } from '../../../contract/observations.ts';
import {
  assertedIn,
  bodyText,
  isAsset,
  NOTHING,
  proseTokens,
  tokens,
  type ObservedCheck,
} from '../../engine/index.ts';
import { isIdSegment, isRecord, tryParseJson, type Json } from '../../source/index.ts';
import { literalsIn, type FailureMarks } from './marks.ts';
import { besideRequests, reportedJson, requestsIn, type ReportedRequest } from './requests.ts';

const EMPTY_VALUES = ['[]', '{}', '0', '""', 'null', NOTHING];
const ID_OR_TIME = /^([\da-f-]{16,}|\d{4}-\d\d-\d\dT[\d:]+\.\d+Z)$/i;

const replyText = ({ reply }: Exchange) => (reply ? bodyText(reply) : '');
const short = (text: string) => (text.length > 300 ? `${text.slice(0, 300)}…` : text);
const lastExchange = ({ traffic }: ObservedCheck) => traffic.findLast((each) => !isAsset(each));

/** Whether the reply has all that the report's JSON has. Ids and timestamps may differ. */
function matchesReported(reported: Json, got: Json | undefined, key = ''): boolean {
  if (Array.isArray(reported))
    return (
      Array.isArray(got) &&
      got.length === reported.length &&
      reported.every((item, at) => matchesReported(item, got[at]))
    );
  if (isRecord(reported)) {
    const entries = Object.entries(reported);
    if (!isRecord(got)) return false;
    return entries.length
      ? entries.every(([name, value]) => matchesReported(value, got[name], name))
      : !Object.keys(got).length;
  }
  const varies = /^_?id$/.test(key) || (typeof reported === 'string' && ID_OR_TIME.test(reported));
  return reported === got || (varies && typeof reported === typeof got);
}

/** Returns why this failure is not the reported one, or undefined if it is. */
export function otherSymptom(
  seen: ObservedCheck,
  { statuses, errors, values, isEmpty }: FailureMarks,
): string | undefined {
  const { observed } = assertedIn(seen) ?? {};
  if (observed === undefined)
    return `it ends without comparing two values: ${short(seen.errors[0]?.message.split('\n')[0] ?? seen.outcome)}`;
  const last = lastExchange(seen);
  const [status = 0, reply] = [last?.reply?.status, last ? replyText(last) : ''];
  const got = `The last reply is ${status || 'missing'} ${short(reply)}`.trim();
  const butReported = (value: string) =>
    `it receives ${short(observed)}, and the report has ${short(value)}. ${got}`;

  if (statuses.length && !statuses.includes(status))
    return `the report has the status ${statuses.join(' or ')}. ${got}`;
  const output = proseTokens(`${reply} ${seen.log} ${observed}`);
  if (errors.length && !errors.some((error) => output.includes(proseTokens(error))))
    return `neither the reply nor the app's log has "${errors[0]}". ${got}`;
  if (isEmpty) return EMPTY_VALUES.includes(observed) ? undefined : butReported('nothing');

  const isWhole = (value: string) =>
    /^[[{]/.test(value) && matchesReported(reportedJson(value) ?? value, tryParseJson(reply));
  const isReceived = (value: string) =>
    isWhole(value) ||
    (EMPTY_VALUES.includes(value) ? observed === value : proseTokens(observed).includes(proseTokens(value)));
  // A field's name only says where to look. A short value could be anywhere in a reply, so the assertion must have
  // received one of the values.
  const wanted = values.filter((value) => !reply.includes(`"${value}":`));
  const lacking = wanted.find((value) => !isReceived(value) && !output.includes(proseTokens(value)));
  if (lacking) return butReported(lacking);
  const isShown = status >= 400 && statuses.length > 0;
  if (isShown || errors.length || wanted.some(isReceived)) return undefined;
  return !values.length && observed === String(status) ? undefined : butReported(values[0] ?? String(status));
}

const urlOf = ({ url }: Pick<ReportedRequest, 'url'>) => new URL(url.replace(/^\/+/, '/'), 'http://app');
const isLogin = (header: string) => /^(authorization|cookie)$|token|key/.test(header);

/** The reporter's ids do not exist in a new app, so an id from an earlier reply may replace one. */
function isSent(
  request: ReportedRequest,
  exchange: Exchange,
  isFromEarlierReply: (id: string) => boolean,
): boolean {
  const [a = [], b = []] = [request, exchange].map((each) => urlOf(each).pathname.split('/'));
  const isSame = (segment: string, other = '') =>
    segment === other || (isIdSegment(segment) && isFromEarlierReply(other));
  const [wanted, sent] = [request, exchange].map((each) => [...urlOf(each).searchParams].sort());
  const value = (body: string) => reportedJson(body) ?? body;
  const headers = Object.entries(request.headers).filter(([name]) => !isLogin(name) && name !== 'user-agent');
  return (
    request.method === exchange.method &&
    a.length === b.length &&
    a.every((segment, index) => isSame(segment, b[index])) &&
    isDeepStrictEqual(wanted, sent) &&
    (!request.body || isDeepStrictEqual(value(request.body), value(bodyText(exchange.request)))) &&
    headers.every(([name, text]) => exchange.request.headers[name] === text)
  );
}

/** Returns why the check's inputs are not the report's, or undefined if they are. `code` is the check's source. */
export function otherInputs(seen: ObservedCheck, { inputs }: BugSignature, code: string): string | undefined {
  const { traffic } = seen;
  const last = lastExchange(seen);
  if (!last) return 'it sends the app nothing';
  const givenBefore = (index: number) => (id: string) =>
    traffic.slice(0, index).some((each) => tokens(replyText(each)).includes(tokens(id)));
  const requests = requestsIn(inputs);
  let from = 0;
  for (const request of requests) {
    const at = traffic.findIndex((each, index) => index >= from && isSent(request, each, givenBefore(index)));
    if (at < 0)
      return `it does not send exactly this, in the report's order: ${short(`${request.method} ${request.url} ${request.body}`.trim())}`;
    from = at + 1;
  }

  // Any new app is right to refuse the reporter's ids and logins.
  const status = last.reply?.status;
  const ids = urlOf(last)
    .pathname.split('/')
    .filter((segment) => segment && isIdSegment(segment));
  const unknown = status === 404 && ids.find((id) => !givenBefore(traffic.indexOf(last))(id));
  if (unknown)
    return `it gets a 404 for ${unknown}, which no earlier reply gave. Make or list that thing first`;
  const logins = requests.flatMap(({ headers }) => Object.entries(headers).filter(([name]) => isLogin(name)));
  if (
    (status === 401 || status === 403) &&
    logins.some(([name, value]) => last.request.headers[name] === value)
  )
    return `it gets a ${status} for the report's login, which this app never gave. Log in first`;

  const sent = traffic.map(
    ({ url, request }) => `${[...new URLSearchParams(url)].flat().join(' ')} ${bodyText(request)}`,
  );
  // A button's label is in the check, and in no request.
  const used = tokens(`${sent.join(' ')} ${code}`);
  const lacking = literalsIn(besideRequests(inputs)).literals.find((value) => !used.includes(tokens(value)));
  return lacking && `it does not use the report's input ${short(lacking)}`;
}
