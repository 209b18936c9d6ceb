import { createServer } from 'node:http';
import { badRequest, createRouter, HttpError } from './router.js';
import { bookingRoutes } from './routes/bookings.js';
import { customerRoutes } from './routes/customers.js';
import { discountRoutes } from './routes/discounts.js';
import { reportRoutes } from './routes/reports.js';
import { roomRoutes } from './routes/rooms.js';
import { createStore } from './store.js';

const MAX_BODY_BYTES = 64 * 1024;

async function readBody(req) {
  const chunks = [];
  let size = 0;
  for await (const chunk of req) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new HttpError(413, 'The body is too large');
  if (size === 0) return {};

  let body;
  try {
    body = JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    throw badRequest('The body is not valid JSON');
  }
  if (body === null || typeof body !== 'object' || Array.isArray(body)) {
    throw badRequest('The body must be a JSON object');
  }
  return body;
}

function readQuery(url) {
  const entries = [...url.searchParams].map(([key, value]) => [key, value.trim()]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ''));
}

function send(res, { status = 200, headers = {}, json, text }) {
  if (json === undefined) {
    res.writeHead(status, headers).end(text);
    return;
  }
  res.writeHead(status, { 'content-type': 'application/json; charset=utf-8', ...headers });
  res.end(JSON.stringify(json));
}

export function createApp(store = createStore()) {
  const router = createRouter();
  router.get('/health', () => ({ json: { status: 'ok' } }));
  roomRoutes(router, store);
  customerRoutes(router, store);
  discountRoutes(router, store);
  bookingRoutes(router, store);
  reportRoutes(router, store);

  return createServer(async (req, res) => {
    try {
      const url = new URL(`http://localhost${req.url}`);
      const { handler, params } = router.resolve(req.method, url.pathname);
      send(res, handler({ params, query: readQuery(url), body: await readBody(req) }));
    } catch (error) {
      if (error instanceof HttpError) {
        send(res, { status: error.status, json: { error: error.message } });
      } else {
        console.error(error);
        send(res, { status: 500, json: { error: 'Internal server error' } });
      }
    }
  });
}
