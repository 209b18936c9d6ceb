import { STATUS_CODES } from 'node:http';
import { brotliDecompressSync, constants, unzipSync } from 'node:zlib';
import { z } from 'zod';
import { Exchange } from '../../../contract/observations.ts';
import type { ExchangeText } from '../../../contract/timeline.ts';
import { sha256, type Store } from '../../core/index.ts';

type Message = Exchange['request'];

const MAX_UNPACKED_BYTES = 1024 * 1024;

export async function readExchanges({ blobs }: Store, hash: string): Promise<ExchangeText[]> {
  const exchanges = z.array(Exchange).parse(JSON.parse((await blobs.get(hash)).toString()));
  return exchanges.map(({ method, url, request, reply, dropped }) => ({
    method,
    url,
    status: reply?.status ?? null,
    lines: [
      `${method} ${url}`,
      ...bodyLines(request),
      ...(reply
        ? [`→ ${reply.status} ${STATUS_CODES[reply.status] ?? ''}`, ...bodyLines(reply)]
        : ['→ no reply']),
      ...(dropped ? ['(the app dropped the connection)'] : []),
      ...headerLines('Request', request),
      ...(reply ? headerLines('Reply', reply) : []),
    ],
  }));
}

const headerLines = (title: string, { headers }: Message) => [
  '',
  `${title} headers`,
  ...Object.entries(headers).flatMap(([name, value = []]) =>
    [value].flat().map((each) => `${name}: ${each}`),
  ),
];

function bodyLines({ body, bytes, headers }: Message): string[] {
  if (!bytes) return [];
  const kept = Buffer.from(body, 'base64');
  const isCut = kept.length < bytes;
  let text: string;
  try {
    const plain = decompress(kept, String(headers['content-encoding']));
    text = new TextDecoder('utf8', { fatal: true }).decode(plain, { stream: isCut });
  } catch {
    return [`(${bytes} bytes that are not text, ${sha256(kept).slice(0, 12)})`];
  }
  return [
    ...indentJson(text).split(/\r?\n/),
    ...(isCut ? [`(the first ${kept.length} of ${bytes} bytes)`] : []),
  ];
}

function decompress(bytes: Buffer, encoding: string): Buffer {
  const maxOutputLength = MAX_UNPACKED_BYTES;
  if (encoding === 'br')
    return brotliDecompressSync(bytes, { maxOutputLength, finishFlush: constants.BROTLI_OPERATION_FLUSH });
  if (encoding !== 'gzip' && encoding !== 'deflate') return bytes;
  return unzipSync(bytes, { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH });
}

const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

/** Lays JSON out by its tokens. Parsing it would round long numbers and reorder keys, and either may be the bug. */
function indentJson(text: string): string {
  try {
    JSON.parse(text);
  } catch {
    return text.trimEnd();
  }
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.min(depth, 20))}`;
  return (text.match(JSON_TOKEN) ?? [])
    .map((token) => {
      if (token === '{' || token === '[') depth++;
      if (token === '}' || token === ']') depth--;
      if (/^[{[,]$/.test(token)) return token + newLine();
      return /^[}\]]$/.test(token) ? newLine() + token : token === ':' ? ': ' : token;
    })
    .join('');
}
