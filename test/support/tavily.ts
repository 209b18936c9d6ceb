// A stand-in for Tavily's /search, with the replies that its API reference documents.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export const TAVILY_KEY = 'tvly-dev-0123456789abcdef';

const refusal = (status: number, error: string) => ({ status, body: { detail: { error } } });
export const RATE_LIMITED = refusal(
  429,
  'Your request has been blocked due to excessive requests. Please reduce rate of requests.',
);
export const QUOTA_SPENT = refusal(
  432,
  "This request exceeds your plan's set usage limit. Please upgrade your plan or contact support@tavily.com",
);
export const MALFORMED = { status: 200, body: '{"query": "x", "results": [{"url": ' };

export const found = (...results: { url: string; title: string; content?: string }[]) => ({
  status: 200,
  body: {
    query: '',
    images: [],
    results: results.map((result) => ({ content: '', score: 0.8, raw_content: null, ...result })),
    response_time: 1.2,
    usage: { credits: 1 },
    request_id: '123e4567-e89b-12d3-a456-426614174111',
  },
});

export type TavilyReply = { status: number; body: unknown };

/** Gives the replies in turn, and then repeats the last. */
export async function startTavily(...replies: TavilyReply[]) {
  const queries: { query: string; exact_match?: boolean }[] = [];
  const server = createServer(async (request, response) => {
    queries.push((await json(request)) as (typeof queries)[number]);
    const { status, body } =
      request.url === '/search' && request.headers.authorization === `Bearer ${TAVILY_KEY}`
        ? replies[Math.min(queries.length, replies.length) - 1]!
        : refusal(401, 'Unauthorized: missing or invalid API key.');
    response
      .writeHead(status, { 'content-type': 'application/json' })
      .end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    queries,
    close: () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
