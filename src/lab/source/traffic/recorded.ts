// Turns recorded requests into scripts, by finding the values that flow from one reply into a later request.
import { unescape } from 'node:querystring';
import { unzipSync } from 'node:zlib';
import type { Exchange } from '../../../contract/observations.ts';
import { parseCookieHeader, parseSetCookies } from './cookies.ts';
import { subjectsOf } from './join.ts';
import {
  Flow,
  inputsOf,
  isIdSegment,
  isLeaf,
  isWrite,
  keeping,
  keyOfScript,
  leavesOf,
  mapInputs,
  nameAt,
  renumbered,
  routeOf,
  stepOf,
  tryParseJson,
  valueAt,
  type Json,
  type Leaf,
  type Path,
  type Script,
  type Step,
} from './script.ts';
import { leafText } from './send.ts';

/** A script, and the status that each of its steps had when it was recorded. */
export interface Recording {
  script: Script;
  statuses: (number | undefined)[];
}

const ID_KEY = /(^|_)(id|uuid|slug|token|key|cursor|jwt)$|[a-z]{4}id$|[a-z](Id|ID|Token|Key|Cursor)$/;
const REPLAYED_HEADERS =
  /^(authorization|if-(none-)?match|range|prefer|idempotency-key|x-(?!bugwalk|forwarded).*)$/;
const ASSET = /\.(m?js|css|map|svg|png|jpe?g|gif|webp|ico|woff2?|ttf)$|^\/_next\//;
/** An equal value of at least this length is not a coincidence. */
const MIN_UNIQUE_LENGTH = 8;
const MAX_WRITES = 12;

function parseJsonBody(base64: string): Json | undefined {
  const bytes = Buffer.from(base64, 'base64');
  try {
    return tryParseJson(String(bytes[0] === 0x1f ? unzipSync(bytes) : bytes));
  } catch {
    return undefined;
  }
}

export const stem = (word: string): string =>
  word
    .replace(/_?ids?$/i, '')
    .replace(/(ies|y|e?s|e)$/, '')
    .toLowerCase();
export const nounsOf = ({ path }: Step): string[] =>
  path.flatMap((each) => (isIdSegment(each) ? [] : stem(each as string)));

/** Whether a field's name is that of a thing's own id: `id`, or `bookingid` for a booking. */
export const isIdOf = (noun: string, name: string): boolean =>
  /^_?id$/.test(name) || (/id$/i.test(name) && stem(name) === noun);

/** A key for the account in a request's body, if the body has a password and an email address or a user name. */
function accountIn({ body }: Step): string | undefined {
  const valueOf = (name: RegExp) => leavesOf(body).find(([path]) => name.test(nameAt(path)))?.[1];
  const parts = [valueOf(/^e-?mail$/i) ?? valueOf(/^(user_?name|login)$/i), valueOf(/^password$/i)];
  return parts.every((part) => typeof part === 'string') ? JSON.stringify(parts) : undefined;
}

function stepFrom({ method, url, request: { headers, body } }: Exchange, id: number): Step | undefined {
  const isForm =
    !!body && /x-www-form-urlencoded/.test(String(headers['content-type'])) && !parseJsonBody(body);
  const json = isForm
    ? Object.fromEntries(new URLSearchParams(String(Buffer.from(body, 'base64'))))
    : parseJsonBody(body);
  if ((body && isLeaf(json ?? null)) || !url.startsWith('/') || ASSET.test(url.split('?')[0] ?? ''))
    return undefined;
  const own = Object.entries(headers).filter(
    ([name, value]) =>
      REPLAYED_HEADERS.test(name) ||
      (name === 'accept' && !/json|\*\/\*/.test(String(value))) ||
      (name === 'user-agent' && !/playwright|^node|undici|headless/i.test(String(value))),
  );
  return {
    ...stepOf(method, url, id),
    headers: Object.fromEntries(own.map(([name, value]) => [name, String(value)])),
    ...(body && { body: json }),
    ...(isForm && { isForm }),
  };
}

/** The requests that can be replayed. A step's id is its position in `served`, from 1. */
export function recordedSteps(served: Exchange[]): Script {
  const steps: Script = [];
  const valueSources = new Map<string, { step: Step; path: Path }[]>();
  const cookies = new Map<string, number>();
  /** The first request that succeeded with each account, which may be its sign-up. */
  const accounts = new Map<string | undefined, Step>();

  /** The last request that was answered with "201 Created", and the last noun of each such request's path. */
  let lastCreation: Step | undefined;
  /** By a collection's noun and a value, the reference that a write to it had: a cart's item may go by its product's id. */
  const keys = new Map<string, Flow>();
  const createdNouns = new Set<string | undefined>();

  /** A checkout makes an order. So an id of a kind that no request is named for may be that of the last new row. */
  const isMadeByAction = ({ step, path }: { step: Step; path: Path }, noun: string) =>
    step === lastCreation &&
    /\/:id\/[^/]*[^s]$/.test(routeOf(step)) &&
    String(path) === 'id' &&
    !createdNouns.has(noun);

  function asFlow(step: Step, leaf: Leaf, at: Path): Leaf {
    if (typeof leaf !== 'string' && typeof leaf !== 'number') return leaf;
    const [, prefix = '', text = ''] = /^(Bearer |Token )?(.*)$/is.exec(String(leaf)) ?? [];
    const known = valueSources.get(text) ?? [];
    const name = at[0] === 'path' ? step.path[Number(at[1]) - 1] : nameAt(at);
    const hint = typeof name === 'string' ? stem(name) : '';
    const hints = hint ? [hint] : nounsOf(step);
    const source =
      text.length >= MIN_UNIQUE_LENGTH
        ? known[0]
        : (known.findLast(
            (each) =>
              isWrite(each.step) &&
              isIdOf(nounsOf(each.step).at(-1) ?? '', nameAt(each.path)) &&
              hints.includes(nounsOf(each.step).at(-1) ?? ''),
          ) ??
          known.find(
            (each) => at[0] === 'path' && !nounsOf(each.step).includes(hint) && isMadeByAction(each, hint),
          ));
    if (source) return new Flow(source.step.id, source.path, prefix);
    return (at[0] === 'path' && keys.get(`${hint} ${text}`)) || leaf;
  }

  for (const [index, exchange] of served.entries()) {
    const literal = stepFrom(exchange, index + 1);
    if (!literal) continue;
    const step = mapInputs(literal, (leaf, at) => asFlow(literal, leaf, at));
    const sentCookies = parseCookieHeader(exchange.request.headers.cookie);
    const after = sentCookies.flatMap((cookie) => cookies.get(unescape(cookie.cookieString())) ?? []);
    // A client may make a cookie out of a token in a reply.
    for (const { key, value } of after.length ? [] : sentCookies) {
      const [source] = key && value.length >= MIN_UNIQUE_LENGTH ? (valueSources.get(value) ?? []) : [];
      if (source) step.headers.cookie = new Flow(source.step.id, source.path, `${key}=`);
    }
    const account = accountIn(literal);
    const signUp = accounts.get(account);
    if (signUp && routeOf(signUp) !== routeOf(step)) after.push(signUp.id);
    if (after.length) step.after = [...new Set(after)];
    steps.push(step);

    if (!exchange.reply || exchange.reply.status >= 400) continue;
    if (exchange.reply.status === 201) createdNouns.add(nounsOf((lastCreation = step)).at(-1));
    const replyId = valueAt(parseJsonBody(exchange.reply.body), ['id']);
    const hasNoNewId = replyId === undefined || literal.path.includes(leafText(replyId as Leaf));
    for (const [path, leaf] of step.method === 'POST' && hasNoNewId ? leavesOf(step.body) : [])
      if (leaf instanceof Flow)
        keys.set(`${nounsOf(step).at(-1)} ${leafText(valueAt(literal.body as Json, path) as Leaf)}`, leaf);
    if (account && !signUp) accounts.set(account, step);
    for (const cookie of parseSetCookies(exchange.reply.headers['set-cookie']))
      cookies.set(unescape(cookie.cookieString()), step.id);
    const sent = new Set(
      inputsOf(literal).flatMap(([, leaf]) => (typeof leaf === 'object' ? [] : String(leaf))),
    );
    for (const [path, leaf] of leavesOf(parseJsonBody(exchange.reply.body)).slice(0, 500)) {
      if (typeof leaf === 'object' || !ID_KEY.test(nameAt(path))) continue;
      const text = String(leaf);
      if (text.length >= MIN_UNIQUE_LENGTH ? sent.has(text) : step.method !== 'POST' || path.length > 2)
        continue;
      valueSources.set(text, [...(valueSources.get(text) ?? []), { step, path }]);
    }
  }
  return steps;
}

/** One script for each distinct request: the writes that created its data, and then the request itself. */
export function scriptsOf(served: Exchange[]): Recording[] {
  const steps = recordedSteps(served);
  const statusOf = ({ id }: Step) => served[id - 1]?.reply?.status;
  const subjects = new Map<number, Set<number>>();
  const recordings = new Map<string, Recording>();
  for (const [index, step] of steps.entries()) {
    const own = new Set(subjectsOf(step).flatMap((id) => [id, ...(subjects.get(id) ?? [])]));
    subjects.set(step.id, own);
    const earlier = steps.slice(Math.max(0, index - 300), index);
    const writes = earlier
      .filter((each) => isWrite(each) && (statusOf(each) ?? 0) < 400)
      .filter((each) => [...(subjects.get(each.id) ?? [])].some((id) => own.has(id)))
      .slice(-MAX_WRITES);
    const script = keeping(steps.slice(0, index + 1), (each) => each === step || writes.includes(each));
    const recording = { script: renumbered(script), statuses: script.map(statusOf) };
    if (!recordings.has(keyOfScript(script))) recordings.set(keyOfScript(script), recording);
  }
  return [...recordings.values()];
}
