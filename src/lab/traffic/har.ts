import { z } from 'zod';
import type { Served } from '../../runner/protocol.cts';
import { InputError } from '../base/errors.ts';

const Pairs = z.array(z.object({ name: z.string(), value: z.string() })).nullish();
const Content = z
  .object({ mimeType: z.string().nullish(), text: z.string().nullish(), encoding: z.string().nullish() })
  .nullish();
const Entry = z.object({
  startedDateTime: z.string().nullish(),
  _resourceType: z.string().nullish(),
  request: z.object({
    method: z.string().regex(/^[a-z-]+$/i),
    url: z.string(),
    headers: Pairs,
    cookies: Pairs,
    bodySize: z.number().nullish(),
    postData: Content,
  }),
  response: z
    .object({ status: z.number().nullish(), headers: Pairs, cookies: Pairs, content: Content })
    .nullish(),
});
type Entry = z.infer<typeof Entry>;
const Har = z.object({ log: z.object({ entries: z.array(Entry) }) });

/** The requests to the origin that has the most API calls, in the order in which they were sent. */
export function readHar(data: unknown, name: string): Served[] {
  const parsed = Har.safeParse(data);
  if (!parsed.success) {
    const where = z.core.toDotPath(parsed.error.issues[0]?.path ?? []);
    throw new InputError(`${name}: \`${where}\` is missing, or not as a HAR has it. Export the file again.`);
  }
  const origins = new Map<string, Entry[]>();
  for (const entry of parsed.data.log.entries.filter(canBeSent)) {
    const { origin } = new URL(entry.request.url);
    const entries = origins.get(origin) ?? [];
    origins.set(origin, entries);
    entries.push(entry);
  }
  const calls = (entries: Entry[]) => entries.filter(isApiCall).length;
  const [chosen = []] = [...origins.values()].sort((a, b) => calls(b) - calls(a) || b.length - a.length);
  return chosen.map(servedOf).sort((a, b) => a.at - b.at);
}

function canBeSent({ request: { url, headers, bodySize, postData } }: Entry): boolean {
  const isBrowsersOwn = headers?.some(({ name }) =>
    /^(access-control-request-method|sec-websocket-key)$/i.test(name),
  );
  const lacksBody = (bodySize ?? 0) > 0 && !postData?.text;
  return /^https?:/i.test(url) && URL.canParse(url) && !isBrowsersOwn && !lacksBody;
}

const isApiCall = ({ _resourceType, request, response }: Entry) =>
  _resourceType === 'xhr' ||
  _resourceType === 'fetch' ||
  [request.postData, response?.content].some((content) => content?.mimeType?.includes('json'));

const bodyOf = (content: z.infer<typeof Content>) =>
  Buffer.from(content?.text ?? '', content?.encoding === 'base64' ? 'base64' : 'utf8').toString('base64');

const cookiesOf = (pairs: z.infer<typeof Pairs>) =>
  (pairs ?? []).map(({ name, value }) => `${name}=${value}`);

function servedOf({ startedDateTime, request, response }: Entry): Served {
  const headers = new Map<string, string>();
  for (const { name, value } of request.headers ?? []) {
    const key = name.toLowerCase();
    // HTTP/2 lists its own fields, and may split the cookies. What the browser had cached, no copy has.
    if (/^:|^if-(none-match|modified-since)$/.test(key)) continue;
    headers.set(
      key,
      headers.has(key) ? `${headers.get(key)}${key === 'cookie' ? '; ' : ', '}${value}` : value,
    );
  }
  if (!headers.has('cookie') && request.cookies?.length)
    headers.set('cookie', cookiesOf(request.cookies).join('; '));

  // Firefox joins these into one header, with line ends.
  const setCookies = (response?.headers ?? []).flatMap(({ name, value }) =>
    name.toLowerCase() === 'set-cookie' ? value.split('\n') : [],
  );
  const status = response?.status ?? 0;
  const { pathname, search } = new URL(request.url);
  return {
    at: Date.parse(startedDateTime ?? '') || 0,
    method: request.method.toUpperCase(),
    url: pathname + search,
    headers: Object.fromEntries(headers),
    body: bodyOf(request.postData),
    ...(status > 0 && {
      reply: {
        status: status === 304 ? 200 : status,
        cookies: setCookies.length ? setCookies : cookiesOf(response?.cookies),
        body: bodyOf(response?.content),
      },
    }),
  };
}
