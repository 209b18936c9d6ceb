import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface RequestBody {
  model: string;
  messages: {
    role: string;
    content: string;
    tool_call_id?: string;
    tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  }[];
  tools?: { function: { name: string; description: string; parameters: object } }[];
  max_tokens?: number;
  max_completion_tokens?: number;
}

export interface Completion {
  content?: string;
  /** Arguments that are text are sent as they stand, so they may be malformed. */
  calls?: [name: string, args: unknown][];
  /** As OpenAI spells it. By default 100 tokens in and 20 out; `null` leaves it out. */
  usage?: object | null;
  finish?: string;
}

export type Fault =
  /** Any status and body. A body that is not text is sent as JSON. */
  | { status: number; body?: unknown; headers?: Record<string, string> }
  /** `drop` closes the connection, `cut` does so half-way through a reply, and `hang` never answers. */
  | { fault: 'drop' | 'cut' | 'hang' };

export type Step = Completion | Fault;
export type Script = (
  body: RequestBody,
  raw: { request: IncomingMessage; response: ServerResponse },
) => Step | Promise<Step>;

let callIds = 0;

function completion(model: string, { content, calls = [], usage, finish }: Completion) {
  const tool_calls = calls.map(([name, args]) => ({
    id: `call_${++callIds}`,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));
  const message = { role: 'assistant', content: content ?? null, ...(calls.length > 0 && { tool_calls }) };
  return {
    id: 'chatcmpl-scripted',
    object: 'chat.completion',
    model,
    choices: [{ index: 0, message, finish_reason: finish ?? (calls.length ? 'tool_calls' : 'stop') }],
    ...(usage !== null && {
      usage: usage ?? { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 },
    }),
  };
}

function answer(response: ServerResponse, model: string, step: Step): void {
  if (response.headersSent) return;
  if ('fault' in step) {
    if (step.fault === 'drop') response.destroy();
    if (step.fault === 'cut') response.writeHead(200).write('{"choices": [', () => response.destroy());
    return;
  }
  const {
    status,
    body = { error: { message: 'A scripted fault' } },
    headers,
  } = 'status' in step ? step : { status: 200, body: completion(model, step), headers: {} };
  const isText = typeof body === 'string';
  response
    .writeHead(status, { 'content-type': isText ? 'text/html' : 'application/json', ...headers })
    .end(isText ? body : JSON.stringify(body));
}

/** An OpenAI-compatible server on loopback. `url` is its `base_url`; `requests` and `headers` are what it got. */
export async function startProvider(script: Script) {
  const requests: RequestBody[] = [];
  const headers: IncomingMessage['headers'][] = [];
  const server = createServer(async (request, response) => {
    try {
      if (request.url !== '/v1/chat/completions')
        return answer(response, '', { status: 404, body: 'Not Found' });
      const body = (await json(request)) as RequestBody;
      requests.push(body);
      headers.push(request.headers);
      answer(response, body.model, await script(body, { request, response }));
    } catch (error) {
      // A status that is not retried, so that a mistake in a script shows at once.
      answer(response, '', { status: 400, body: { error: { message: `The script threw: ${error}` } } });
    }
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    headers,
    close: () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

/** A script that takes the steps in turn, and then repeats the last. */
export function inTurn(...steps: [Step, ...Step[]]): Script {
  let next = 0;
  return () => steps[Math.min(next++, steps.length - 1)]!;
}
