import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { test as base } from '@playwright/test';

export interface SlowRequest {
  method: 'POST' | 'PATCH';
  path: string;
  data: object;
  headers?: Record<string, string>;
}

export interface SlowReply {
  status: number;
  body: string;
}

/**
 * An app may rightly make other requests queue behind the held one. They would then never be answered,
 * so after this long the body is sent anyway, and the checks accept either order.
 */
const PATIENCE_MS = 2000;

/** Sends the headers, and resolves once the app has begun on the request and asks for its body. */
async function hold(baseURL: string | undefined, { method, path, data, headers }: SlowRequest) {
  const body = JSON.stringify(data);
  const outgoing = httpRequest(new URL(path, baseURL), {
    method,
    agent: false,
    headers: {
      ...headers,
      expect: '100-continue',
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(body),
    },
  });
  const response = once(outgoing, 'response') as Promise<[IncomingMessage]>;
  await Promise.race([once(outgoing, 'continue'), response]);

  return async function release(): Promise<SlowReply> {
    outgoing.end(body);
    const [incoming] = await response;
    return { status: incoming.statusCode ?? 0, body: await text(incoming) };
  };
}

interface Fixtures {
  /** Starts `slow`, runs `meanwhile` to its end, and only then lets the body of `slow` arrive. */
  overlap: <Result>(slow: SlowRequest, meanwhile: () => Promise<Result>) => Promise<[SlowReply, Result]>;
  /** Sends the headers and the body apart, with nothing in between. */
  sendSlowly: (slow: SlowRequest) => Promise<SlowReply>;
}

export const test = base.extend<Fixtures>({
  overlap: async ({ baseURL }, use) => {
    await use(async (slow, meanwhile) => {
      const release = await hold(baseURL, slow);
      const other = meanwhile();
      await Promise.race([Promise.allSettled([other]), setTimeout(PATIENCE_MS, null, { ref: false })]);
      return Promise.all([release(), other]);
    });
  },

  sendSlowly: async ({ baseURL }, use) => {
    await use(async (slow) => {
      const release = await hold(baseURL, slow);
      return release();
    });
  },
});
