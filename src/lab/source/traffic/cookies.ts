// Reads recorded cookie headers. Loose mode accepts a cookie with no name, as browsers do.
import { Cookie } from 'tough-cookie';

/** The cookies that some `Set-Cookie` lines set. A malformed line is skipped. */
export const parseSetCookies = (lines: string | string[] = []): Cookie[] =>
  [lines].flat().flatMap((line) => Cookie.parse(line, { loose: true }) ?? []);

/** The cookies in a request's `Cookie` header. tough-cookie parses one at a time. */
export const parseCookieHeader = (header: string | string[] | undefined): Cookie[] =>
  parseSetCookies(String(header ?? '').split(';'));
