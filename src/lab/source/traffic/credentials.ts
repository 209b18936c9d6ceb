// Removes credentials from recorded traffic. Cases are shared, and their checks contain every value that they send.
import type { ServedRequest } from '../../../runner/protocol.cts';
import { parseCookieHeader, parseSetCookies } from './cookies.ts';
import { leavesOf, nameAt, tryParseJson } from './script.ts';

const SECRET_HEADER =
  /auth(?!or(?!i[sz]ation))|api-?key|token|secret|passw|session|signature|credential|jwt|[cx]srf|^x-.*-key$/;
const SECRET_PARAMETER =
  /^((api|access|auth|private|client|session)[-_]?(key|token|secret)|token|jwt|secret)$/i;
/** A script takes such a field from the live reply, so the recorded value is written nowhere. */
const REPLAYED_FIELD = /(^|_)(id|token|key|jwt)$|[a-z](Id|ID|Token|Key)$/;
const MIN_TOKEN_LENGTH = 8;

/** Removes each credential that did not come from an earlier reply in the same traffic. */
export function withoutCredentials(served: ServedRequest[]): ServedRequest[] {
  const tokens = new Set<string>();
  const cookies = new Set<string>();

  return served.map((exchange) => {
    const { cookie = '', ...others } = exchange.request.headers;
    const headers = Object.fromEntries(
      Object.entries(others).filter(
        ([name, value]) =>
          name === 'x-idempotency-key' ||
          !SECRET_HEADER.test(name) ||
          tokens.has(String(value).replace(/^(Bearer|Token) /, '')),
      ),
    );
    const given = parseCookieHeader(cookie)
      .map((each) => each.cookieString())
      .filter((pair) => cookies.has(pair));
    if (given.length) headers.cookie = given.join('; ');

    const [path = '', query = ''] = exchange.url.split(/\?(.*)/s);
    const isShareable = (pair: string) =>
      [...new URLSearchParams(pair)].every(
        ([name, value]) => !SECRET_PARAMETER.test(name) || tokens.has(value),
      );
    const search = query.split('&').filter(isShareable).join('&');

    const { reply } = exchange;
    if (reply && reply.status < 400) {
      for (const each of parseSetCookies(reply.headers['set-cookie'])) cookies.add(each.cookieString());
      for (const [at, leaf] of leavesOf(tryParseJson(String(Buffer.from(reply.body, 'base64'))))) {
        if (typeof leaf === 'string' && leaf.length >= MIN_TOKEN_LENGTH && REPLAYED_FIELD.test(nameAt(at)))
          tokens.add(leaf);
      }
    }
    return {
      ...exchange,
      url: search ? `${path}?${search}` : path,
      request: { ...exchange.request, headers },
    };
  });
}
