import { badRequest, HttpError } from './errors.js';
import { isObject } from './validation.js';

const MAX_BODY_BYTES = 64 * 1024;

/** Reads a JSON object from the request. An empty body counts as an empty object. */
export async function readJson(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new HttpError(413, 'The body is larger than 64 KiB');

  const text = Buffer.concat(chunks).toString('utf8').trim();
  const body = text === '' ? {} : parseJson(text);
  if (!isObject(body)) throw badRequest('The body must be a JSON object');
  return body;
}

function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw badRequest('The body is not valid JSON');
  }
}

export function json(value, status = 200, headers = {}) {
  return {
    status,
    headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
    body: JSON.stringify(value),
  };
}

export function noContent() {
  return { status: 204 };
}

export function send(response, { status = 200, headers = {}, body }) {
  response.statusCode = status;
  response.setHeader('cache-control', 'no-store');
  response.setHeader('x-content-type-options', 'nosniff');
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  response.end(body);
}
