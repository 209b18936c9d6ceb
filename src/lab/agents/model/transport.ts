import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { codeOf, messageOf } from '../../core/index.ts';
import type { Model } from './model.ts';
import type { Body } from './request.ts';

export interface ProviderResponse {
  status: number;
  headers: IncomingMessage['headers'];
  text: string;
}

/** The outcome of one request. If there is no `answer`, `failure` says why. */
export interface ProviderExchange {
  /** False only if no byte of the request can have left this machine. */
  connected: boolean;
  answer?: ProviderResponse;
  failure?: string;
}

const MAX_REPLY_BYTES = 16 << 20;

/** Makes exactly one request. It never throws for what the network or the provider does. */
export async function send(
  model: Model,
  key: string | undefined,
  body: Body,
  signal: AbortSignal,
): Promise<ProviderExchange> {
  const exchange: ProviderExchange = { connected: false };
  // The client leaves a listener on the signal that it gets, so each call has its own.
  const call = new AbortController();
  const stop = () => call.abort();
  const timer = setTimeout(() => {
    exchange.failure = `no reply within ${model.timeoutMs / 1000} s, the model's \`timeout_seconds\``;
    stop();
  }, model.timeoutMs);
  signal.addEventListener('abort', stop);
  try {
    // Loaded here, because it would slow the start of every command.
    const { OpenAI } = await import('openai');
    signal.throwIfAborted();
    const client = new OpenAI({
      baseURL: model.baseUrl,
      apiKey: 'set by fetchOnce',
      maxRetries: 0,
      timeout: model.timeoutMs + 1000,
      logLevel: 'off',
      fetch: fetchOnce(exchange, key),
    });
    await client.chat.completions.create(body, { signal: call.signal }).asResponse();
  } catch (error) {
    // The client's error for a status drops any body that is not shaped like OpenAI's, so `answer` is read instead.
    exchange.failure ??= messageOf(error);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }
  return exchange;
}

/**
 * Stands in for Node's `fetch`, which gives up on a slow model after five minutes, follows redirects, and does
 * not tell whether a failed request was sent. It drops the client's headers, some of which come from OPENAI_*
 * variables that were meant for another address.
 */
const fetchOnce =
  (exchange: ProviderExchange, key: string | undefined) =>
  async (address: string | URL | Request, { method, body, signal }: RequestInit = {}): Promise<Response> => {
    const url = new URL(address instanceof Request ? address.url : address);
    const isTls = url.protocol === 'https:';
    const headers = {
      accept: 'application/json',
      'content-type': 'application/json',
      'user-agent': 'bugwalk',
      // A kept connection that the server has closed meanwhile would look like a lost reply.
      connection: 'close',
      ...(key && { authorization: `Bearer ${key}` }),
    };
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        (isTls ? httpsRequest : httpRequest)(url, { method, headers, signal: signal ?? undefined }, resolve)
          .on('socket', (socket) => {
            if (!socket.connecting && !socket.destroyed) exchange.connected = true;
            socket.once(isTls ? 'secureConnect' : 'connect', () => (exchange.connected = true));
          })
          .on('error', reject)
          .end(body);
      });
      exchange.connected = true;
      const text = await readBody(response);
      exchange.answer = { status: response.statusCode ?? 0, headers: response.headers, text };
      return new Response(text, { status: response.statusCode });
    } catch (error) {
      exchange.failure ??= messageOf(error) || codeOf(error);
      throw error;
    }
  };

async function readBody(response: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) throw new Error('the reply was over 16 MiB');
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
