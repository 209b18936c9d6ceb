import { realpath } from 'node:fs/promises';
import { dirname, resolve, sep } from 'node:path';
import { z } from 'zod';
import type { ServedRequest } from '../../../runner/protocol.cts';
import { clipped, InputError, LIMITS, plural, readLimited, someOf } from '../../core/index.ts';
import { httpMessage } from './message.ts';

const Pairs = z.array(z.object({ name: z.string(), value: z.string() })).nullish();
const Content = z
  .object({
    mimeType: z.string().nullish(),
    text: z.string().nullish(),
    encoding: z.string().nullish(),
    /** A form's fields, which may stand in for its text. */
    params: z
      .array(z.object({ name: z.string(), value: z.string().nullish() }))
      .nullish()
      .catch(null),
    /** Playwright's `attach` mode keeps each body in a file beside the HAR. */
    _file: z.string().nullish(),
  })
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
const Har = z.object({ log: z.object({ entries: z.array(z.unknown()) }) });

const malformed = ({ issues }: z.ZodError, ...above: PropertyKey[]) =>
  `\`${z.core.toDotPath([...above, ...(issues[0]?.path ?? [])])}\` is missing, or not as a HAR has it`;

/**
 * Returns the requests to the origin that has the most API calls, in the order of sending. An entry that is malformed,
 * or whose body is not available, is left out with a warning.
 */
export async function readHar(
  data: unknown,
  path: string,
  warn: (text: string) => void,
): Promise<ServedRequest[]> {
  const refusal = (why: string) => new InputError(`${path}: ${why}. Export the file again.`);
  const har = Har.safeParse(data);
  if (!har.success) throw refusal(malformed(har.error));
  const parsed = har.data.log.entries.map((entry) => Entry.safeParse(entry));
  const faults = parsed.flatMap(({ error }, at) => (error ? malformed(error, 'log', 'entries', at) : []));
  if (faults[0] && faults.length === parsed.length) throw refusal(faults[0]);
  if (faults.length) warn(`Left out of ${path}: ${plural(faults.length, 'entry', 'entries')}. ${faults[0]}.`);

  const entries = mainOriginEntries(parsed.flatMap(({ data: entry }) => entry ?? []));
  const fill = bodyFiller(path);
  for (const { request } of entries) await fill(request.postData);
  for (const { response } of entries.filter(isApiCall)) await fill(response?.content);
  const lacking = entries
    .filter(lacksBody)
    .map(({ request }) => `${request.method} ${clipped(new URL(request.url).pathname, 100)}`);
  if (lacking.length)
    warn(`Left out of ${path}, as neither it nor a file beside it has their bodies: ${someOf(lacking)}.`);
  return entries
    .filter((entry) => !lacksBody(entry))
    .map(toServedRequest)
    .sort((a, b) => a.at - b.at);
}

/**
 * Returns a function that fills in a body's text, from its form fields or its attached file. A HAR is untrusted, so no
 * file outside its folder is read.
 */
function bodyFiller(har: string): (content: z.infer<typeof Content>) => Promise<void> {
  let bytesLeft = LIMITS.reportBytes;
  async function attached(name: string): Promise<Buffer | undefined> {
    const folder = await realpath(dirname(har));
    const file = await realpath(resolve(folder, name));
    const isHidden = file.slice(folder.length).includes(`${sep}.`);
    return file.startsWith(folder + sep) && !isHidden ? readLimited(file, bytesLeft) : undefined;
  }
  return async (content) => {
    if (!content || content.text) return;
    const bytes = content._file ? await attached(content._file).catch(() => undefined) : undefined;
    bytesLeft -= bytes?.length ?? 0;
    if (bytes) Object.assign(content, { text: bytes.toString('base64'), encoding: 'base64', _file: null });
    else if (content.params?.length && content.mimeType?.includes('x-www-form-urlencoded')) {
      const fields = content.params.map(({ name, value }): [string, string] => [name, value ?? '']);
      Object.assign(content, { text: String(new URLSearchParams(fields)), encoding: null });
    }
  };
}

const lacksBody = ({ request: { bodySize, headers, postData } }: Entry): boolean =>
  !postData?.text &&
  ((bodySize ?? 0) > 0 ||
    !!postData?._file ||
    !!postData?.params?.length ||
    !!headers?.some(({ name, value }) => /^content-length$/i.test(name) && Number(value) > 0));

function mainOriginEntries(all: Entry[]): Entry[] {
  const origins = new Map<string, Entry[]>();
  for (const entry of all.filter(canBeSent)) {
    const { origin } = new URL(entry.request.url);
    const entries = origins.get(origin) ?? [];
    origins.set(origin, entries);
    entries.push(entry);
  }
  const calls = (entries: Entry[]) => entries.filter(isApiCall).length;
  const [chosen = []] = [...origins.values()].sort((a, b) => calls(b) - calls(a) || b.length - a.length);
  return chosen;
}

function canBeSent({ request: { url, headers } }: Entry): boolean {
  const isPreflightOrWebSocket = headers?.some(({ name }) =>
    /^(access-control-request-method|sec-websocket-key)$/i.test(name),
  );
  return /^https?:/i.test(url) && URL.canParse(url) && !isPreflightOrWebSocket;
}

const isApiCall = ({ _resourceType, request, response }: Entry) =>
  _resourceType === 'xhr' ||
  _resourceType === 'fetch' ||
  [request.postData, response?.content].some((content) => content?.mimeType?.includes('json'));

const base64Body = (content: z.infer<typeof Content>) =>
  Buffer.from(content?.text ?? '', content?.encoding === 'base64' ? 'base64' : 'utf8');

const cookiePairs = (pairs: z.infer<typeof Pairs>) =>
  (pairs ?? []).map(({ name, value }) => `${name}=${value}`);

function toServedRequest({ startedDateTime, request, response }: Entry): ServedRequest {
  const headers = new Map<string, string>();
  for (const { name, value } of request.headers ?? []) {
    const key = name.toLowerCase();
    // HTTP/2 adds pseudo-headers, and may split the cookies. Conditional headers refer to the browser's cache, which no
    // copy has.
    if (/^:|^if-(none-match|modified-since)$/.test(key)) continue;
    headers.set(
      key,
      headers.has(key) ? `${headers.get(key)}${key === 'cookie' ? '; ' : ', '}${value}` : value,
    );
  }
  if (!headers.has('cookie') && request.cookies?.length)
    headers.set('cookie', cookiePairs(request.cookies).join('; '));

  // Firefox joins several `Set-Cookie` headers into one, with line breaks between them.
  const setCookies = (response?.headers ?? []).flatMap(({ name, value }) =>
    name.toLowerCase() === 'set-cookie' ? value.split('\n') : [],
  );
  const status = response?.status ?? 0;
  const { pathname, search } = new URL(request.url);
  return {
    at: Date.parse(startedDateTime ?? '') || 0,
    method: request.method.toUpperCase(),
    url: pathname + search,
    request: httpMessage(Object.fromEntries(headers), base64Body(request.postData)),
    ...(status > 0 && {
      reply: {
        status: status === 304 ? 200 : status,
        ...httpMessage(
          { 'set-cookie': setCookies.length ? setCookies : cookiePairs(response?.cookies) },
          base64Body(response?.content),
        ),
      },
    }),
  };
}
