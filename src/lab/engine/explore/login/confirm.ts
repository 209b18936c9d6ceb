// Confirms a new account with the link or the code that the app mails to it.
import { Flow, isParameter, stepOf, type Leaf, type NamedRequest, type Step } from '../../../source/index.ts';
import { pathOf } from './session.ts';

const CONFIRMS = /verif|confirm|activat/i;
const MIN_CHARS = 8;
const TOKEN = '([^&\\s"\'<>]+)';

/** A step that reads the newest mail to an address. */
export const mailStep = (to: Leaf, pattern: string): Step => ({
  ...stepOf('GET', '/mail'),
  query: { to },
  capture: { from: 'mail', pattern },
});

interface MailedToken {
  pattern: string;
  /** The name of the parameter or field that takes the token. */
  name: string;
  /** The request that following the mail's link makes, given the token. */
  linkRequest?: (token: Flow) => Step;
}

const escaped = (text: string) => text.replace(/[^\w/=-]/g, '\\$&');

function tokenIn(mail: string): MailedToken | undefined {
  const links = (mail.replaceAll('&amp;', '&').match(/https?:\/\/[^\s"'<>]+/g) ?? []).filter((link) =>
    URL.canParse(link),
  );
  for (const link of [...links.filter((each) => CONFIRMS.test(each)), ...links]) {
    const { pathname, search } = new URL(link);
    // Only the link's path and query are used, so the request goes to the copy whatever host the link names.
    const step = stepOf('GET', pathname + search);
    const [name] =
      Object.entries(step.query).find(
        ([, value]) => typeof value === 'string' && /^[^@/]{8,}$/.test(value),
      ) ?? [];
    if (name)
      return {
        pattern: `[?&;]${escaped(name)}=${TOKEN}`,
        name,
        linkRequest: (token) => ({ ...step, query: { ...step.query, [name]: token } }),
      };
    const last = pathname.split('/').at(-1) ?? '';
    if (last.length >= MIN_CHARS && /\d/.test(last))
      return {
        pattern: escaped(pathname.slice(0, -last.length)) + TOKEN,
        name: 'token',
        linkRequest: (token) => ({ ...step, path: step.path.with(-1, token) }),
      };
  }
  return /\b\d{6}\b/.test(mail) ? { pattern: '\\b(\\d{6})\\b', name: 'code' } : undefined;
}

/**
 * Returns ways to confirm an account. Each is a step with this id that reads the mail, and then a request that uses
 * the mail's token.
 */
export function confirmations(mail: string, to: Leaf, routes: NamedRequest[], id: number): [Step, Step][] {
  const mailed = tokenIn(mail);
  if (!mailed) return [];
  const { pattern, name, linkRequest } = mailed;
  const token = new Flow(id, ['token']);
  // The link often leads to a page of the front end, which passes the token on to the API.
  const others = routes
    .filter(({ step }) => CONFIRMS.test(pathOf(step)) && !/send/i.test(pathOf(step)))
    .flatMap(({ step }): Step[] => {
      if (step.path.some(isParameter))
        return [{ ...step, path: step.path.map((segment) => (isParameter(segment) ? token : segment)) }];
      const bodies = step.method === 'GET' ? [] : [{ [name]: token }, { [name]: token, email: to }];
      return [{ ...step, query: { [name]: token } }, ...bodies.map((body) => ({ ...step, body }))];
    });
  return [...(linkRequest ? [linkRequest(token)] : []), ...others].map((step) => [
    mailStep(to, pattern),
    step,
  ]);
}
