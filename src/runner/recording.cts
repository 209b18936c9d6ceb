// Records the requests that a suite makes to the app: over a socket, through Fastify's `inject`, or as a Fetch `Request`.
// It hooks only Node's own modules and globals, which Jest's and Vitest's module sandboxes share with the process.
import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import { IncomingMessage, ServerResponse } from 'node:http';
import type { ServedRequest } from './protocol.cts';

type Method = (...args: unknown[]) => unknown;
type Note = (served: ServedRequest) => void;

const BODY_BYTES = 256 * 1024;
/** A suite may fake the clock. */
const now = Date.now;

/** Calls `look` with the first argument of each call of a method. */
export function before<Target extends object>(
  target: Target,
  name: string,
  look: (this: Target, first: unknown) => void,
): void {
  const methods = target as Record<string, Method>;
  const original = methods[name];
  methods[name] = function (...args) {
    look.call(this as Target, args[0]);
    return original?.apply(this, args);
  };
}

const isChunk = (chunk: unknown) => typeof chunk === 'string' || ArrayBuffer.isView(chunk);

function bodyOf(target: object, ...methods: string[]): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  let last: unknown;
  const keep = (chunk: unknown) => {
    // Some wrappers of `end` hand their chunk on to `write`.
    if (bytes > BODY_BYTES || chunk === last || !isChunk(chunk)) return;
    last = chunk;
    bytes += chunks[chunks.push(Buffer.from(chunk as string)) - 1]?.length ?? 0;
  };
  for (const name of methods) before(target, name, keep);
  return () => Buffer.concat(chunks).toString('base64');
}

function recordExchange(request: IncomingMessage, response: ServerResponse, note: Note): void {
  const { method = '', url = '' } = request;
  const head = { at: now(), method, url, headers: { ...request.headers } };
  const [sent, answered] = [bodyOf(request, 'push'), bodyOf(response, 'write', 'end')];
  let given: unknown;
  // Node keeps headers that come with `writeHead` out of `getHeader`.
  const writeHead = response.writeHead.bind(response) as Method;
  Object.assign(response, {
    writeHead(...args: unknown[]) {
      given = Object.entries(Object(args.at(-1)) as object).find(([name]) => /^set-cookie$/i.test(name))?.[1];
      return writeHead(...args);
    },
  });
  response.once('finish', () => {
    const cookies = [given ?? response.getHeader('set-cookie') ?? []].flat().map(String);
    const reply = { status: response.statusCode, cookies, body: answered() };
    note({ ...head, ended: now(), body: sent(), reply });
  });
}

/** Calls `look` with each new instance of a global class. Node loads the Fetch classes at first use, and so does this. */
function onConstruct<Made>(name: 'Request' | 'Response', look: (made: Made, args: unknown[]) => void): void {
  const original = Object.getOwnPropertyDescriptor(globalThis, name);
  if (!original) return;
  const replace = (value: unknown) =>
    void Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  Object.defineProperty(globalThis, name, {
    configurable: true,
    set: replace,
    get() {
      const real = (original.value ?? original.get?.call(globalThis)) as new () => object;
      const watched = new Proxy(real, {
        construct(target, args, derived) {
          const made = Reflect.construct(target, args, derived) as object;
          look(made as Made, args);
          return made;
        },
      });
      replace(watched);
      return watched;
    },
  });
}

const base64 = (body: unknown) =>
  isChunk(body) || body instanceof URLSearchParams
    ? Buffer.from(body instanceof URLSearchParams ? String(body) : (body as string))
        .subarray(0, BODY_BYTES)
        .toString('base64')
    : undefined;

/**
 * A test of a Fetch handler, as Hono's `app.request` is, makes a `Request`, and the app then makes a `Response` in the
 * same asynchronous context. Middleware may make several; each is noted under one id, and the last counts.
 */
function recordFetchHandlers(isServing: () => boolean, note: Note): void {
  const current = new AsyncLocalStorage<ServedRequest | undefined>();
  let count = 0;
  onConstruct<Request>('Request', (request, [input, init]) => {
    // A copy of a request is the app's doing.
    if (isServing() || (typeof input === 'object' && !(input instanceof URL))) return;
    const { pathname, search } = new URL(request.url);
    const body = base64((init as RequestInit | undefined)?.body ?? '');
    const headers = Object.fromEntries(request.headers);
    const head = { id: `${process.pid} ${now()} ${++count}`, at: now(), method: request.method, headers };
    current.enterWith(body === undefined ? undefined : { ...head, url: pathname + search, body });
  });
  onConstruct<Response>('Response', (response, [body]) => {
    const served = current.getStore();
    if (!served || isServing()) return;
    served.reply = {
      status: response.status,
      cookies: response.headers.getSetCookie(),
      body: base64(body) ?? served.reply?.body ?? '',
    };
    note({ ...served, ended: now() });
  });
}

export function recordRequests(note: Note): void {
  let open = 0;
  subscribe('http.server.request.start', (message) => {
    const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
    open++;
    response.once('close', () => open--);
    recordExchange(request, response, note);
  });
  // light-my-request and its kin give a real response a made-up request and socket.
  before(ServerResponse.prototype, 'assignSocket', function () {
    const request = this.req as unknown;
    if (request && !(request instanceof IncomingMessage))
      recordExchange(request as IncomingMessage, this as ServerResponse, note);
  });
  recordFetchHandlers(() => open > 0, note);
}
