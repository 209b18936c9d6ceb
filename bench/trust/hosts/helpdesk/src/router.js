import { ApiError, notFound } from './errors.js';

const MAX_BODY_BYTES = 64 * 1024;
const routes = [];

/** Registers a handler. `role` is the lowest role let in, or null for a public route. */
export function route(signature, role, handler) {
  const [method, path] = signature.split(' ');
  const pattern = new RegExp(`^${path.replace(/:(\w+)/g, '(?<$1>[1-9]\\d*)')}$`);
  routes.push({ method, pattern, role, handler });
}

export function matchRoute(method, path) {
  const candidates = routes.filter(({ pattern }) => pattern.test(path));
  if (candidates.length === 0) throw notFound('Route');
  const found = candidates.find((candidate) => candidate.method === method);
  if (!found) throw new ApiError(405, 'method_not_allowed', `${method} is not allowed here`);
  const groups = Object.entries(found.pattern.exec(path).groups ?? {});
  return { ...found, params: Object.fromEntries(groups.map(([key, id]) => [key, Number(id)])) };
}

export async function readJson(req) {
  const chunks = [];
  let size = 0;
  for await (const chunk of req) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new ApiError(413, 'too_large', 'The body is too large');
  if (size === 0) return {};
  try {
    return JSON.parse(Buffer.concat(chunks).toString('utf8'));
  } catch {
    throw new ApiError(400, 'bad_json', 'The body is not valid JSON');
  }
}
