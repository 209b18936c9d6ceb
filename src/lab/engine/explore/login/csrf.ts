// Finds where an app hands out its token against cross-site request forgery.
import {
  leavesOf,
  nameAt,
  parseSetCookies,
  stepOf,
  type Answer,
  type NamedRequest,
  type Path,
  type Step,
} from '../../../source/index.ts';
import type { Send } from '../replayer.ts';
import { LOGIN_PATH, pathOf } from './session.ts';

const CSRF = /[cx]srf/i;
const MAX_PAGES = 6;

export interface Csrf {
  /** The request whose reply has the token. */
  step: Step;
  path: Path;
  header: string;
  /** The hidden field of a form that holds the token. */
  field?: string;
}

function tokenSource(step: Step, { json, text, headers }: Answer): Omit<Csrf, 'header'> | undefined {
  const isNamed = (path: Path) =>
    CSRF.test(nameAt(path)) || (CSRF.test(pathOf(step)) && /token/i.test(nameAt(path)));
  const [path] = leavesOf(json).find(([at, leaf]) => typeof leaf === 'string' && isNamed(at)) ?? [];
  if (path) return { step, path };

  const [, tag, field] =
    /<(input|meta)\b[^>]*\bname=["']([\w-]*(?:[cx]srf|authenticity)[\w-]*)["']/i.exec(text) ?? [];
  if (field) {
    const pattern = `<${tag}(?=[^>]*name=["']${field}["'])[^>]*(?:value|content)=["']([^"']+)`;
    const capture = { from: 'page' as const, pattern };
    return { step: { ...step, capture }, path: ['token'], ...(tag === 'input' && { field }) };
  }
  // An HttpOnly cookie holds the secret behind the token, and not the token itself.
  const cookie = parseSetCookies(headers['set-cookie']).find(
    ({ key, httpOnly }) => !httpOnly && CSRF.test(key),
  )?.key;
  return cookie
    ? { step: { ...step, capture: { from: 'cookie', pattern: cookie } }, path: ['token'] }
    : undefined;
}

/** `code` is the app's source. Returns undefined without sending anything unless the source mentions such a token. */
export async function findCsrf(send: Send, routes: NamedRequest[], code: string): Promise<Csrf | undefined> {
  if (!/[cx]srf|csurf/i.test(code)) return undefined;
  const reads = routes.map(({ step }) => step).filter(({ method }) => method === 'GET');
  const pages = [
    ...reads.filter((step) => CSRF.test(pathOf(step))),
    ...reads.filter((step) => LOGIN_PATH.test(pathOf(step))),
    stepOf('GET', '/'),
    ...reads,
  ];
  for (const page of pages.slice(0, MAX_PAGES)) {
    const [answer] = await send([page]);
    const source = answer && tokenSource(page, answer);
    if (!source) continue;
    const usual = source.step.capture?.pattern === 'XSRF-TOKEN' ? 'x-xsrf-token' : 'x-csrf-token';
    return { ...source, header: /\bx-[cx]srf-?token\b/i.exec(code)?.[0].toLowerCase() ?? usual };
  }
  return undefined;
}
