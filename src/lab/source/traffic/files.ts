// Reads the files that a user gives as `--traffic`. Nothing in them is run, fetched or sent to its own host.
import { LineCounter, parseDocument } from 'yaml';
import type { ServedRequest } from '../../../runner/protocol.cts';
import {
  decodeText,
  inMiB,
  InputError,
  LIMITS,
  messageOf,
  readLimited,
  timeLimit,
} from '../../core/index.ts';
import { withoutCredentials } from './credentials.ts';
import { CURL_LINE, readCurl } from './curl.ts';
import { readHar } from './har.ts';
import { readOpenApi } from './openapi.ts';
import { scriptsOf } from './recorded.ts';
import { isRecord, tryParseJson, type Json } from './script.ts';

const MAX_REQUESTS = 5000;
/** The limit for YAML and curl lines, which are far slower to read than JSON. */
const MAX_TEXT_LENGTH = 8 * 1024 * 1024;
const KINDS = 'Give a HAR, curl lines, or an OpenAPI 3 or Swagger 2 file.';

type Warn = (text: string) => void;

/** Reads a HAR, curl lines or an OpenAPI file. The format is detected from the content. */
export async function readTrafficFile(path: string, warn?: Warn): Promise<ServedRequest[]> {
  const notes: string[] = [];
  const note = (text: string) => void notes.push(text);
  const served = withoutCredentials(
    await readText(decodeText(await readLimited(path, LIMITS.reportBytes)), path, note),
  );
  if (served.length > MAX_REQUESTS)
    throw new InputError(`${path} has ${served.length} requests; the limit is ${MAX_REQUESTS}. Split it.`);
  if (!served.some((each) => scriptsOf([each]).length))
    throw new InputError(
      `${path} has no request that the walk can use. Add some to the app's own routes, with a JSON body, a form or none. ${notes.join(' ')}`.trim(),
    );
  for (const text of notes) warn?.(text);
  return served;
}

function readText(text: string, name: string, warn: Warn): ServedRequest[] | Promise<ServedRequest[]> {
  if (!text.trim()) throw new InputError(`${name} is empty. ${KINDS}`);
  if (text.startsWith('PK\x03\x04'))
    throw new InputError(`${name} is a zip archive. Give the .har file in it.`);
  if (/^\s*[{[]/.test(text)) return readData(tryParseJson(text) ?? refuseJson(text, name), name, warn);
  // The descriptions in an OpenAPI file may hold curl lines.
  const isYaml = /^["']?(openapi|swagger)["']? *:/m.test(text);
  if (!isYaml && !new RegExp(CURL_LINE, 'm').test(text))
    throw new InputError(`${name} is of no kind that the walk reads. ${KINDS}`);
  if (text.length > MAX_TEXT_LENGTH)
    throw new InputError(`${name} is over ${inMiB(MAX_TEXT_LENGTH)}, the limit for all but JSON. Split it.`);
  if (isYaml) return readData(parseYamlData(text, name), name, warn);
  // Deeply nested `$(` is slow to parse.
  const inTime = timeLimit(LIMITS.reportSeconds, `${name} takes too long to read. Split it.`);
  return inTime(() => readCurl(text, name));
}

function readData(data: Json, name: string, warn: Warn): ServedRequest[] | Promise<ServedRequest[]> {
  if (isRecord(data) && 'log' in data) return readHar(data, name, warn);
  if (isRecord(data) && ('openapi' in data || 'swagger' in data)) return readOpenApi(data, name);
  throw new InputError(`${name} has no \`log\`, \`openapi\` or \`swagger\` at its top. ${KINDS}`);
}

function refuseJson(text: string, name: string): never {
  let line = '';
  try {
    JSON.parse(text);
  } catch (error) {
    // The message itself may quote a credential.
    const [, position] = /at position (\d+)/.exec(messageOf(error)) ?? [];
    if (position) line = `:${text.slice(0, Number(position)).split('\n').length}`;
  }
  throw new InputError(
    `${name}${line}: this is not valid JSON, or is cut short. Correct it, or export it again.`,
  );
}

function parseYamlData(text: string, name: string): Json {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const [error] = document.errors;
  const pasted = error && /^```|^ *(-|(- )?\w+:)?\u00a0/m.exec(text);
  if (pasted)
    throw new InputError(
      `${name}:${lineCounter.linePos(pasted.index).line}: this line has a Markdown fence or a no-break space. Remove it.`,
    );
  if (error)
    throw new InputError(
      `${name}:${lineCounter.linePos(error.pos[0]).line}: ${error.message}. Correct the YAML.`,
    );
  try {
    // The round trip through JSON refuses an alias that contains itself.
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 10_000 }))) as Json;
  } catch (cause) {
    throw new InputError(`${name}: ${messageOf(cause).split('\n')[0]}. Use $ref in place of YAML's aliases.`);
  }
}
