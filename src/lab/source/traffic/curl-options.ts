// Works out the requests that curl would send for its arguments.
import { parseArgs, type ParseArgsConfig } from 'node:util';
import type { ServedRequest } from '../../../runner/protocol.cts';
import { httpMessage } from './message.ts';

/** A marker on both sides of the name of a shell variable that has no value. */
export const UNSET = '\uFDD0';

/** The options that take a value, with their letters. Most change nothing that the app sees. */
const OPTIONS_WITH_VALUES = `request:X header:H data:d data-raw data-binary data-ascii data-urlencode json url url-query cookie:b
  user-agent:A referer:e form:F form-string upload-file:T user:u oauth2-bearer aws-sigv4 cookie-jar:c output:o
  output-dir dump-header:D write-out:w max-time:m connect-timeout retry retry-delay retry-max-time max-redirs
  limit-rate proxy:x proxy-user:U noproxy resolve connect-to unix-socket interface cacert capath cert:E key
  range:r config:K stderr trace trace-ascii`;
const OPTIONS: ParseArgsConfig['options'] = {
  get: { type: 'boolean', short: 'G' },
  head: { type: 'boolean', short: 'I' },
};
for (const [name = '', short] of OPTIONS_WITH_VALUES.split(/\s+/).map((each) => each.split(':')))
  OPTIONS[name] = { type: 'string', ...(short && { short }) };

const HEADERS: Record<string, string> = { cookie: 'cookie', 'user-agent': 'user-agent', referer: 'referer' };
/** A scheme, a path, or a name that has a port, a dot or a path. */
const ADDRESS = /^(https?:\/\/|\/|localhost\b|[\w.-]*:\d+|[\w-]+[./]|\[)/i;

/** Returns one request for each URL. An upload gives none. */
export function curlRequests(args: string[]): ServedRequest[] {
  const { tokens, values } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  if (values.form || values['form-string'] || values['upload-file']) return [];
  if (values.config) throw new Error('--config names a file, and none is read. Write its options here.');
  const addresses: string[] = [];
  const query: string[] = [];
  const data: string[] = [];
  const headers = new Map<string, string>();

  for (const token of tokens) {
    if (token.kind === 'positional') addresses.push(token.value);
    if (token.kind !== 'option' || OPTIONS?.[token.name]?.type !== 'string') continue;
    const { name, rawName, value } = token;
    if (value === undefined) throw new Error(`${rawName} has no value. Give it one.`);
    const isEncoded = name === 'data-urlencode' || name === 'url-query';
    if (/^(header|json|data(?!-raw)|url-query)/.test(name) && (isEncoded ? /^[^=]*@/ : /^@/).test(value))
      throw new Error(`${rawName} names a file with @, and none is read. Write its text here.`);
    if (name === 'url') addresses.push(value);
    else if (name === 'url-query') query.push(encoded(requireNoUnset(value)));
    else if (/^(json|data)/.test(name))
      data.push(isEncoded ? encoded(requireNoUnset(value)) : requireNoUnset(value));
    else {
      const [, key, text] =
        name === 'header' ? (/^([^:\s]+):\s*(.*)$/s.exec(value) ?? []) : ['', HEADERS[name], value];
      if (key && text && !text.includes(UNSET)) headers.set(key.toLowerCase(), text.trim());
    }
  }
  if (!addresses.length) throw new Error('This command has no address. Add one.');

  if (values.get) query.push(...data.splice(0));
  if (data.length && !headers.has('content-type'))
    headers.set('content-type', values.json ? 'application/json' : 'application/x-www-form-urlencoded');
  const implied = values.head ? 'HEAD' : data.length ? 'POST' : 'GET';
  return addresses.map((address) => ({
    at: 0,
    method: typeof values.request === 'string' ? requireNoUnset(values.request).toUpperCase() : implied,
    url: pathAndQuery(address, query),
    request: httpMessage(Object.fromEntries(headers), Buffer.from(data.join(values.json ? '' : '&'))),
  }));
}

function requireNoUnset(text: string): string {
  const [, variable] = text.split(UNSET);
  if (variable) throw new Error(`$${variable} has no value in this file. Write the value itself.`);
  return text;
}

function encoded(pair: string): string {
  const at = pair.indexOf('=') + 1;
  return (at > 1 ? pair.slice(0, at) : '') + encodeURIComponent(pair.slice(at));
}

function pathAndQuery(address: string, query: string[]): string {
  // The origin is left out, so a variable may stand in it.
  const [, origin = '', rest = ''] = /^((?:https?:\/\/)?[^/?#]*)(.*)$/is.exec(address) ?? [];
  if (!origin.includes(UNSET) && !ADDRESS.test(address))
    throw new Error(
      `\`${address.slice(0, 40)}\` is not an HTTP address. Use plain quotes, and remove any option that it belongs to.`,
    );
  const { pathname, search } = new URL(`http://app${requireNoUnset(rest)}`);
  const pairs = [search.slice(1), ...query].filter(Boolean);
  return pairs.length ? `${pathname}?${pairs.join('&')}` : pathname;
}
