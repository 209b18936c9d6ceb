import { badRequest, HttpError, notFound } from './errors.js';

const segmentsOf = (path) => path.split('/').filter(Boolean);

export function createRouter() {
  const routes = [];
  const add = (method) => (path, handler) => routes.push({ method, pattern: segmentsOf(path), handler });

  function match(method, path) {
    const segments = segmentsOf(path).map(decode);
    const candidates = routes.filter((route) => fits(route.pattern, segments));
    if (candidates.length === 0) throw notFound('That address');

    const route = candidates.find((candidate) => candidate.method === method);
    if (!route) throw new HttpError(405, `${method} is not allowed here`);
    return { handler: route.handler, params: paramsOf(route.pattern, segments) };
  }

  return { get: add('GET'), post: add('POST'), patch: add('PATCH'), delete: add('DELETE'), match };
}

function fits(pattern, segments) {
  return (
    pattern.length === segments.length &&
    pattern.every((part, index) => part.startsWith(':') || part === segments[index])
  );
}

function paramsOf(pattern, segments) {
  const params = {};
  pattern.forEach((part, index) => {
    if (part.startsWith(':')) params[part.slice(1)] = segments[index];
  });
  return params;
}

function decode(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw badRequest('The address is malformed');
  }
}
