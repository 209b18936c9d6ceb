// Compares a reply with what a record expects. It allows what a right fix may change: the order of keys, added fields,
// the status and wording of a refusal, and whatever the record marks as noise.
import Papa from 'papaparse';
import { MARKER, NO_REPLY_TEXT, type ExpectedReply } from '../../../contract/record.ts';
import { clipped } from '../../core/index.ts';
import {
  isLeaf,
  isNow,
  isRecord,
  jsonList,
  jsonText,
  valueAt,
  type Answer,
  type Json,
  type Path,
} from '../../source/index.ts';
import { textOfPage } from './page-text.ts';

export interface ReplyMismatch {
  part: string;
  expected: string;
  got: string;
}

/** Any value, or none. */
export const IGNORED = { [MARKER]: 'ignored' };
/** Any value but null. */
export const PRESENT = { [MARKER]: 'present' };
/** A time near the present. A row whose `updatedAt` a fix forgets to move has an old one. */
export const RECENT = { [MARKER]: 'recent' };
/** A list of these items in any order. */
export const unorderedList = (items: Json[]): Json => ({ [MARKER]: 'unordered', items });
/** A list of this length that begins and ends with these items. */
export const longList = (length: number, first: Json[], last: Json[]): Json => ({
  [MARKER]: 'list',
  length,
  first,
  last,
});

export const isRefusal = (status: number): boolean => status >= 400 && status < 500;

/** A text read as CSV. Each cell stands under its number, so that a column added at the end is an added field. */
export const rowsOfText = (text: string): Json =>
  Papa.parse<string[]>(text.replaceAll('\r\n', '\n').trimEnd(), { delimiter: ',', newline: '\n' }).data.map(
    (row) => Object.fromEntries(row.entries()),
  );

/** Sums and averages depend on the order of operations in their last digits. */
const RELATIVE_ERROR = 1e-9;
const SHOWN_CHARS = 300;

interface ValueMismatch {
  path: Path;
  expected: string;
  got: string;
}

const shown = (value: Json | undefined) =>
  value === undefined ? 'nothing' : clipped(jsonText(value), SHOWN_CHARS);

/** An expected value for a person to read, with `…` in place of each marker. */
const shownExpected = (value: Json) =>
  clipped(
    JSON.stringify(value, (_, each: Json) => (isRecord(each) && MARKER in each ? '…' : each)),
    SHOWN_CHARS,
  );

function firstMismatch(
  parts: [key: Path[number], expected: Json][],
  got: Json,
  path: Path,
): ValueMismatch | undefined {
  for (const [key, expected] of parts) {
    const found = valueMismatch(expected, valueAt(got, [key]), [...path, key]);
    if (found) return found;
  }
  return undefined;
}

function listMismatch(
  length: number,
  items: [number, Json][],
  got: Json | undefined,
  path: Path,
): ValueMismatch | undefined {
  if (!Array.isArray(got)) return { path, expected: 'a list', got: shown(got) };
  if (got.length !== length) return { path, expected: `a list of ${length}`, got: `a list of ${got.length}` };
  return firstMismatch(items, got, path);
}

/** Pairs each expected item with an item of its own. Markers can let one item fit several, so a pairing may be undone. */
function unpairedItem(items: Json[], got: Json[]): Json | undefined {
  const owners = new Map<number, Json>();
  const pair = (item: Json, tried: Set<number>): boolean =>
    got.some((candidate, index) => {
      if (tried.has(index) || valueMismatch(item, candidate, [])) return false;
      tried.add(index);
      return (!owners.has(index) || pair(owners.get(index) as Json, tried)) && !!owners.set(index, item);
    });
  return items.find((item) => !pair(item, new Set()));
}

const listAt = (marker: Json, key: string) => jsonList(valueAt(marker, [key]));

function valueMismatch(expected: Json, got: Json | undefined, path: Path): ValueMismatch | undefined {
  if (Array.isArray(expected)) return listMismatch(expected.length, [...expected.entries()], got, path);
  if (!isRecord(expected)) {
    const isClose =
      typeof expected === 'number' &&
      typeof got === 'number' &&
      !(Number.isInteger(expected) && Number.isInteger(got)) &&
      Math.abs(expected - got) <= RELATIVE_ERROR * Math.abs(expected);
    return expected === got || isClose ? undefined : { path, expected: shown(expected), got: shown(got) };
  }
  switch (expected[MARKER]) {
    case 'ignored':
      return undefined;
    case 'present':
      return got === undefined || got === null ? { path, expected: 'a value', got: shown(got) } : undefined;
    case 'recent':
      return got !== undefined && isLeaf(got) && isNow(got)
        ? undefined
        : { path, expected: 'the present time', got: shown(got) };
    case 'list': {
      const [length, last] = [Number(expected.length), listAt(expected, 'last')];
      const ends = last.map((item, index): [number, Json] => [length - last.length + index, item]);
      return listMismatch(length, [...listAt(expected, 'first').entries(), ...ends], got, path);
    }
    case 'unordered': {
      const items = listAt(expected, 'items');
      const wrongLength = listMismatch(items.length, [], got, path);
      const lacking = wrongLength ? undefined : unpairedItem(items, got as Json[]);
      return lacking === undefined
        ? wrongLength
        : { path, expected: `a list with ${shownExpected(lacking)}`, got: shown(got) };
    }
    default:
      return isRecord(got)
        ? firstMismatch(Object.entries(expected), got, path)
        : { path, expected: shownExpected(expected), got: shown(got) };
  }
}

function jsonPart(path: Path): string {
  const members = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
  return members.replace(/^\./, '') || 'the body';
}

const rowsPart = ([line, cell]: Path): string =>
  line === undefined ? 'the lines' : `line ${Number(line) + 1}, cell ${Number(cell ?? 0) + 1}`;

const pagePart = ([passage]: Path): string =>
  passage === 'words'
    ? "the number of the page's words"
    : `passage ${Number(passage) + 1} of the page's text`;

/** Returns the first way in which a reply is not what the record expects. A missing reply is a request that could not be sent. */
export function replyMismatch(expected: ExpectedReply, reply: Answer | undefined): ReplyMismatch | undefined {
  const status = reply?.status ? String(reply.status) : NO_REPLY_TEXT;
  if ('refused' in expected)
    return isRefusal(reply?.status ?? 0)
      ? undefined
      : { part: 'the status', expected: 'a refusal (4xx)', got: status };
  if (reply?.status !== expected.status)
    return { part: 'the status', expected: String(expected.status), got: status };

  const [body, got, partAt] =
    expected.page !== undefined
      ? [expected.page, textOfPage(reply.text), pagePart]
      : expected.rows !== undefined
        ? [expected.rows, rowsOfText(reply.text), rowsPart]
        : [expected.json, reply.json, jsonPart];
  const found = body === undefined ? undefined : valueMismatch(body, got, []);
  return found && { part: partAt(found.path), expected: found.expected, got: found.got };
}
