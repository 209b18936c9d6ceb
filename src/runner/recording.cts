// Records the requests that a suite makes to the app: over a socket, through Fastify's `inject`, or as a Fetch `Request`.
// It hooks only Node's own modules and globals, which Jest's and Vitest's module sandboxes share with the process.
import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import { IncomingMessage, ServerResponse } from 'node:http';
import type { HttpMessage } from '../contract/observations.ts';
import { recordMessage } from './message.cts';
import type { ServedRequest } from './protocol.cts';

type Method = (...args: unknown[]) => unknown;
type Note = (served: ServedRequest) => void;

const MAX_BODY_BYTES = 256 * 1024;
/** Kept from the start, since a suite may fake the clock. */
const now = Date.now;

/** Calls `observe` with the first argument of each call of a method. */
export function beforeEachCall<Target extends object>(
  target: Target,
  name: string,
  observe: (this: Target, first: unknown) => void,
): void {
  const methods = target as Record<string, Method>;
  const original = methods[name];
  methods[name] = function (...args) {
    observe.call(this as Target, args[0]);
    return original?.apply(this, args);
  };
}

const isChunk = (chunk: unknown) => typeof chunk === 'string' || ArrayBuffer.isView(chunk);

/** Records a message whose body passes through these methods of `target`. */
function recordStream(headers: HttpMessage['headers'], target: object, ...methods: string[]): HttpMessage {
  const { message, add } = recordMessage(headers, MAX_BODY_BYTES);
  let last: unknown;
  const addOnce = (chunk: unknown) => {
    // Some wrappers of `end` hand their chunk on to `write`.
    if (chunk === last || !isChunk(chunk)) return;
    last = chunk;
    add(Buffer.from(chunk as string));
  };
  for (const name of methods) beforeEachCall(target, name, addOnce);
  return message;
}

/** Records a message whose body is given whole. Returns undefined for a body that only the app may read, such as a stream. */
function recordWhole(headers: HttpMessage['headers'], body: unknown): HttpMessage | undefined {
  if (!isChunk(body) && !(body instanceof URLSearchParams)) return undefined;
  const { message, add } = recordMessage(headers, MAX_BODY_BYTES);
  add(Buffer.from(body instanceof URLSearchParams ? String(body) : (body as string)));
  return message;
}

/** Of a reply's headers, only its cookies are needed to turn a suite's requests into scripts. */
const cookieHeaders = (cookies: string[]): HttpMessage['headers'] => ({ 'set-cookie': cookies });

function recordExchange(request: IncomingMessage, response: ServerResponse, note: Note): void {
  const { method = '', url = '' } = request;
  const head = { at: now(), method, url, request: recordStream({ ...request.headers }, request, 'push') };
  const reply = recordStream({}, response, 'write', 'end');
  let cookiesInHead: unknown;
  // Node keeps headers that come with `writeHead` out of `getHeader`.
  const writeHead = response.writeHead.bind(response) as Method;
  Object.assign(response, {
    writeHead(...args: unknown[]) {
      const headers = Object.entries(Object(args.at(-1)) as object);
      cookiesInHead = headers.find(([name]) => /^set-cookie$/i.test(name))?.[1];
      return writeHead(...args);
    },
  });
  response.once('finish', () => {
    const cookies = [cookiesInHead ?? response.getHeader('set-cookie') ?? []].flat().map(String);
    note({
      ...head,
      ended: now(),
      reply: { ...reply, headers: cookieHeaders(cookies), status: response.statusCode },
    });
  });
}

/**
 * Calls `observe` with each new instance of a global class. Node loads the Fetch classes at first use, so they are
 * wrapped only then.
 */
function onConstruct<Made>(
  name: 'Request' | 'Response',
  observe: (made: Made, args: unknown[]) => void,
): void {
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
          observe(made as Made, args);
          return made;
        },
      });
      replace(watched);
      return watched;
    },
  });
}

/**
 * A test of a Fetch handler, as Hono's `app.request` is, makes a `Request`, and the app then makes a `Response` in the
 * same asynchronous context. Middleware may make several; each is noted under one id, and the last counts.
 */
function recordFetchHandlers(isServing: () => boolean, note: Note): void {
  const current = new AsyncLocalStorage<ServedRequest | undefined>();
  let count = 0;
  onConstruct<Request>('Request', (request, [input, init]) => {
    // A request that is made while serving, or from another request, comes from the app and not from a test.
    if (isServing() || (typeof input === 'object' && !(input instanceof URL))) return;
    const { pathname, search } = new URL(request.url);
    const sent = recordWhole(
      Object.fromEntries(request.headers),
      (init as RequestInit | undefined)?.body ?? '',
    );
    const head = { id: `${process.pid} ${now()} ${++count}`, at: now(), method: request.method };
    current.enterWith(sent && { ...head, url: pathname + search, request: sent });
  });
  onConstruct<Response>('Response', (response, [body]) => {
    const served = current.getStore();
    if (!served || isServing()) return;
    const headers = cookieHeaders(response.headers.getSetCookie());
    // Middleware that wraps a response passes its body on as a stream, so the body of the earlier one stands.
    const reply = recordWhole(headers, body) ?? { body: '', bytes: 0, ...served.reply, headers };
    served.reply = { ...reply, status: response.status };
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
  // light-my-request and similar libraries give a real response a made-up request and socket.
  beforeEachCall(ServerResponse.prototype, 'assignSocket', function () {
    const request = this.req as unknown;
    if (request && !(request instanceof IncomingMessage))
      recordExchange(request as IncomingMessage, this as ServerResponse, note);
  });
  recordFetchHandlers(() => open > 0, note);
}
