// Loaded into every Node process of a copy whose sites are switches. It screens candidates; no verdict rests on it.
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logged, Served, Switches } from './protocol.cts';

const {
  on: given = [],
  days,
  watch,
  mend,
  log,
} = JSON.parse(process.env.BUGWALK_SWITCHES ?? '{}') as Switches;
let on = given;
/** A suite may fake the clock. */
const now = Date.now;

const BODY_BYTES = 256 * 1024;
/** Node's clients refuse a reply whose headers pass 16 KiB. */
const HEADER_CHARS = 7000;
const MOST_VALUES = 13;

const note = (line: Logged) => log && appendFileSync(log, `${JSON.stringify(line)}\n`);

let reached = new Set<number>();
let values = new Map<string, Set<string>>();
const lastNoted = new Map<number, number>();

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
  else if (typeof value === 'object' && depth < 2 && !ArrayBuffer.isView(value)) {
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
    note({ at: now(), site });
  }
  if (site !== watch) return on.includes(site);
  let isMended = false;
  for (const [name, variable] of Object.entries(variables())) {
    for (const [code, value] of readings(name, variable)) {
      const seen = values.get(code) ?? new Set();
      if (seen.size < MOST_VALUES) values.set(code, seen.add(value));
      isMended ||= code === mend?.expression && mend.values.includes(value);
    }
  }
  return on.includes(site) && !isMended;
}
Object.assign(process, { bugwalk: isOn });

type Method = (...args: unknown[]) => unknown;

function before(target: object, name: string, look: (first: unknown) => void): void {
  const methods = target as Record<string, Method>;
  const original = methods[name];
  methods[name] = function (...args) {
    look(args[0]);
    return original?.apply(this, args);
  };
}

function bodyOf(target: object, ...methods: string[]): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  let last: unknown;
  const keep = (chunk: unknown) => {
    // Some wrappers of `end` hand their chunk on to `write`.
    if (bytes > BODY_BYTES || chunk === last || !(typeof chunk === 'string' || ArrayBuffer.isView(chunk)))
      return;
    last = chunk;
    bytes += chunks[chunks.push(Buffer.from(chunk as string)) - 1]?.length ?? 0;
  };
  for (const name of methods) before(target, name, keep);
  return () => Buffer.concat(chunks).toString('base64');
}

function record(request: IncomingMessage, response: ServerResponse): void {
  const { method = '', url = '' } = request;
  const head = { at: now(), method, url, headers: { ...request.headers } };
  const [sent, answered] = [bodyOf(request, 'push'), bodyOf(response, 'write', 'end')];
  response.once('finish', () => {
    const cookies = [response.getHeader('set-cookie') ?? []].flat().map(String);
    const served: Served = {
      ...head,
      ended: now(),
      body: sent(),
      reply: { status: response.statusCode, cookies, body: answered() },
    };
    note(served);
  });
}

function valuesHeader(): string {
  let room = HEADER_CHARS;
  const fitting = [...values]
    .map(([code, seen]) => ({
      entry: [code, [...seen]],
      size: Buffer.byteLength(JSON.stringify([code, ...seen])),
    }))
    .filter(({ size }) => size < 600 && (room -= size) > 0);
  return Buffer.from(JSON.stringify(fitting.map(({ entry }) => entry))).toString('base64');
}

subscribe('http.server.request.start', (message) => {
  const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
  if (log) return record(request, response);
  const named = request.headers['x-bugwalk-on'];
  on = named ? [Number(named)] : given;
  reached = new Set();
  values = new Map();
  before(response, 'writeHead', () => {
    if (response.headersSent) return;
    response.setHeader('x-bugwalk-reached', [...reached].slice(0, 1000).join());
    if (values.size) response.setHeader('x-bugwalk-values', valuesHeader());
  });
});

if (days) {
  const later = () => now() + days * 86_400_000;
  Date.now = later;
  globalThis.Date = new Proxy(Date, {
    construct: (real, args, made) => Reflect.construct(real, args.length ? args : [later()], made) as object,
  });
}
