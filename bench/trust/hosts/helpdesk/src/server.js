import { createServer } from 'node:http';
import { authenticate, requireRole } from './auth.js';
import { ApiError } from './errors.js';
import { matchRoute, readJson, route } from './router.js';
import './routes/comments.js';
import './routes/labels.js';
import './routes/reports.js';
import './routes/search.js';
import './routes/tickets.js';
import './routes/time.js';
import './routes/users.js';
import './routes/views.js';

route('GET /health', null, () => ({ json: { status: 'ok' } }));

async function dispatch(req) {
  const url = new URL(`http://127.0.0.1${req.url}`);
  const { role, handler, params } = matchRoute(req.method, url.pathname);
  const user = role ? authenticate(req.headers.authorization) : null;
  if (role) requireRole(user, role);
  const body = await readJson(req);
  return handler({ user, params, body, query: Object.fromEntries(url.searchParams) });
}

function errorReply(error) {
  if (!(error instanceof ApiError)) {
    console.error(error);
    return { status: 500, json: { error: { code: 'internal', message: 'Something went wrong' } } };
  }
  const { status, code, message, fields } = error;
  return { status, json: { error: { code, message, fields } } };
}

const server = createServer(async (req, res) => {
  const { status = 200, headers, json, text } = await dispatch(req).catch(errorReply);
  if (json) res.setHeader('content-type', 'application/json; charset=utf-8');
  res.writeHead(status, headers).end(json ? JSON.stringify(json) : text);
});

server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => {
  console.log(`Help desk listening on http://127.0.0.1:${server.address().port}`);
});
