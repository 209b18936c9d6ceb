// Loaded into every Node process of a copy whose sites are switches. It screens candidates; no verdict rests on it.
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Described, Logged, Switches } from './protocol.cts';
import { beforeEachCall, recordRequests } from './recording.cts';
import type * as Routes from './routes.cts';

const {
  on: initiallyOn = [],
  days,
  watch,
  mend,
  log,
  describe,
} = JSON.parse(process.env.BUGWALK_SWITCHES ?? '{}') as Switches;
let on = initiallyOn;
/** Kept from the start, since a suite may fake the clock. */
const now = Date.now;

/** Node's clients refuse a reply whose headers pass 16 KiB. */
const MAX_HEADER_CHARS = 7000;
const MAX_VALUES = 13;

const appendToLog = (line: Logged) => log && appendFileSync(log, `${JSON.stringify(line)}\n`);

let reached = new Set<number>();
let values = new Map<string, Set<string>>();
/** The sites that ran before the first request. */
let atLoad: Set<number> | undefined;
const loadedFiles = new Set<number>();
const lastNoted = new Map<number, number>();

const isRequest = (value: object): value is Partial<Record<'body' | 'query' | 'params' | 'url', unknown>> =>
  'headers' in value && 'method' in value && 'socket' in value;

/** The plain values in and under a variable, each with the code that reads it. */
function* readings(code: string, value: unknown, depth = 0): Generator<[string, string]> {
  if (value instanceof URLSearchParams || value instanceof URL)
    yield* readings(`String(${code})`, String(value));
  else if (value instanceof Date) yield* readings(`Number(${code})`, Number(value));
  else if (value === undefined) yield [code, 'undefined'];
  else if (
    value === null ||
    typeof value === 'boolean' ||
    Number.isFinite(value) ||
    typeof value === 'string'
  )
    yield [code, JSON.stringify(value)];
  else if (typeof value === 'object' && depth < 2 && isRequest(value)) {
    // Its first keys are a stream's, and say nothing.
    for (const key of ['body', 'query', 'params', 'url'] as const)
      if (value[key] !== undefined) yield* readings(`Object(${code}).${key}`, value[key]);
  } else if (typeof value === 'object' && depth < 2 && !ArrayBuffer.isView(value)) {
    if (Array.isArray(value)) yield [`Object(${code}).length`, String(value.length)];
    for (const key of Object.keys(value).slice(0, Array.isArray(value) ? 3 : 20)) {
      const member = /^[a-z]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
      const own: unknown = Object.getOwnPropertyDescriptor(value, key)?.value;
      if (own !== undefined) yield* readings(`Object(${code})${member}`, own, depth + 1);
    }
  }
}

function isOn(site: number, variables: () => Record<string, unknown>): boolean {
  reached.add(site);
  if (log && now() - (lastNoted.get(site) ?? 0) > 3) {
    lastNoted.set(site, now());
    appendToLog({ at: now(), site });
  }
  if (site !== watch) return on.includes(site);
  const read = new Map(Object.entries(variables()).flatMap(([name, value]) => [...readings(name, value)]));
  for (const [code, value] of read) {
    const seen = values.get(code) ?? new Set();
    if (seen.size < MAX_VALUES) values.set(code, seen.add(value));
  }
  const isMended = mend?.values.includes(read.get(mend.expression) ?? 'undefined');
  return on.includes(site) && !isMended;
}

/** A file is identified by the number of its first site. */
function onLoaded(file: number): void {
  if (loadedFiles.size < loadedFiles.add(file).size) appendToLog({ at: now(), loaded: file });
}
Object.assign(process, { bugwalk: isOn, bugwalkLoaded: onLoaded });

function valuesHeader(): string {
  let room = MAX_HEADER_CHARS;
  const fitting = [...values]
    .map(([code, seen]) => ({
      entry: [code, [...seen]],
      size: Buffer.byteLength(JSON.stringify([code, ...seen])),
    }))
    .filter(({ size }) => size < 600 && (room -= size) > 0);
  return Buffer.from(JSON.stringify(fitting.map(({ entry }) => entry))).toString('base64');
}

// Loaded only when the app is to describe itself, since it hooks the module loader.
const routes = describe ? (require('./routes.cjs') as typeof Routes) : undefined;

function writeDescription(): void {
  if (!describe || !routes) return;
  const described: Described = {
    routes: routes.runningRoutes(),
    atLoad: [...(atLoad ?? [])],
    files: [...loadedFiles],
  };
  appendFileSync(describe, `${JSON.stringify(described)}\n`);
}

if (log) recordRequests(appendToLog);

subscribe('http.server.request.start', (message) => {
  if (log) return;
  const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
  atLoad ??= reached;
  if (request.url?.endsWith('?bugwalk-describe')) writeDescription();
  const named = request.headers['x-bugwalk-on'];
  on = named ? String(named).split(',').map(Number) : initiallyOn;
  // What ran at load may bear on any request.
  reached = new Set(watch !== undefined && atLoad.has(watch) ? [watch] : []);
  values = new Map();
  beforeEachCall(response, 'writeHead', () => {
    if (response.headersSent) return;
    response.setHeader('x-bugwalk-reached', [...reached].slice(0, 1000).join());
    if (values.size) response.setHeader('x-bugwalk-values', valuesHeader());
  });
});

if (days) {
  const shiftedNow = () => now() + days * 86_400_000;
  Date.now = shiftedNow;
  globalThis.Date = new Proxy(Date, {
    construct: (real, args, made) =>
      Reflect.construct(real, args.length ? args : [shiftedNow()], made) as object,
  });
}
