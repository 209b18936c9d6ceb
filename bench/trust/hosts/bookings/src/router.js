export class HttpError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const badRequest = (message) => new HttpError(400, message);
export const notFound = (message) => new HttpError(404, message);
export const conflict = (message) => new HttpError(409, message);

const segments = (path) => path.split('/').filter(Boolean);

function matchPath(pattern, parts) {
  if (pattern.length !== parts.length) return null;
  const params = {};
  for (const [index, piece] of pattern.entries()) {
    if (piece.startsWith(':')) params[piece.slice(1)] = parts[index];
    else if (piece !== parts[index]) return null;
  }
  return params;
}

export function createRouter() {
  const routes = [];
  const add = (method) => (path, handler) => routes.push({ method, pattern: segments(path), handler });

  function resolve(method, path) {
    const parts = segments(path);
    let pathExists = false;
    for (const route of routes) {
      const params = matchPath(route.pattern, parts);
      if (!params) continue;
      if (route.method === method) return { handler: route.handler, params };
      pathExists = true;
    }
    throw pathExists ? new HttpError(405, 'Method not allowed') : notFound('No such route');
  }

  return { get: add('GET'), post: add('POST'), patch: add('PATCH'), delete: add('DELETE'), resolve };
}
