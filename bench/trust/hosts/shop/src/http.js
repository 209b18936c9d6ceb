const MAX_BODY_BYTES = 64 * 1024;

class HttpError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

class Reply {
  constructor(status, body) {
    this.status = status;
    this.body = body;
  }
}

export const badRequest = (message) => new HttpError(400, message);
export const notFound = (what) => new HttpError(404, `${what} not found`);
export const conflict = (message) => new HttpError(409, message);
export const created = (body) => new Reply(201, body);
export const noContent = () => new Reply(204);

async function readBody(req) {
  const chunks = [];
  let size = 0;
  for await (const chunk of req) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new HttpError(413, 'Body is too large');
  if (size === 0) return {};

  let body;
  try {
    body = JSON.parse(Buffer.concat(chunks).toString('utf8'));
  } catch {
    throw badRequest('Body is not valid JSON');
  }
  if (body === null || typeof body !== 'object' || Array.isArray(body)) {
    throw badRequest('Body must be a JSON object');
  }
  return body;
}

function parseTarget(target) {
  try {
    const url = new URL(target, 'http://127.0.0.1');
    const parts = url.pathname.split('/').filter(Boolean).map(decodeURIComponent);
    return { parts, query: Object.fromEntries(url.searchParams) };
  } catch {
    throw badRequest('Malformed URL');
  }
}

function matchPath(pattern, parts) {
  if (pattern.length !== parts.length) return null;
  const params = {};
  for (const [index, segment] of pattern.entries()) {
    if (segment.startsWith(':')) params[segment.slice(1)] = parts[index];
    else if (segment !== parts[index]) return null;
  }
  return params;
}

function send(res, status, body) {
  if (body === undefined) return res.writeHead(status).end();
  res.writeHead(status, { 'content-type': 'application/json; charset=utf-8' });
  return res.end(JSON.stringify(body));
}

/** Handlers receive { params, query, body } and return the JSON to send. */
export function createRouter() {
  const routes = [];
  const add = (method) => (path, handler) => {
    routes.push({ method, pattern: path.split('/').filter(Boolean), handler });
  };

  async function dispatch(req) {
    const { parts, query } = parseTarget(req.url);
    let pathExists = false;
    for (const route of routes) {
      const params = matchPath(route.pattern, parts);
      if (!params) continue;
      if (route.method === req.method) {
        return route.handler({ params, query, body: await readBody(req) });
      }
      pathExists = true;
    }
    throw pathExists ? new HttpError(405, 'Method not allowed') : notFound('Route');
  }

  async function handle(req, res) {
    try {
      const result = await dispatch(req);
      if (result instanceof Reply) send(res, result.status, result.body);
      else send(res, 200, result);
    } catch (error) {
      if (error instanceof HttpError) {
        send(res, error.status, { error: error.message });
      } else {
        console.error(error);
        send(res, 500, { error: 'Internal server error' });
      }
    }
  }

  return {
    get: add('GET'),
    post: add('POST'),
    put: add('PUT'),
    patch: add('PATCH'),
    delete: add('DELETE'),
    handle,
  };
}
