// Splits a file of JSON rows, so that a damaged or truncated row does not affect the others.
import { decodeText, InputError, parseJson, withoutBom } from '../../core/index.ts';

export interface JsonRow {
  place: string;
  /** The row's key, if the file is an object keyed by id. */
  key?: string;
  /** Undefined if the row is not JSON. */
  data?: unknown;
  /** The row's text, if it is not JSON. */
  damaged?: string;
}

export interface JsonRows {
  rows: JsonRow[];
  /** Whether the file ends inside a row, or inside the list around the rows. */
  isCut: boolean;
}

export const isObject = (data: unknown): data is Record<string, unknown> =>
  typeof data === 'object' && !!data && !Array.isArray(data);

const STRING = String.raw`"(?:[^"\\\n]|\\.){0,500}"`;
/** Matches the start of an object keyed by id. A single row can start in the same way. */
const BY_ID = new RegExp(String.raw`^\s*\{\s*${STRING}\s*:\s*\{`);
/** Retries are limited because each may scan to the end of the file. */
const MAX_RETRIES = 5;
const KEY_BEFORE = new RegExp(String.raw`(${STRING})\s*:\s*$`);

/** Rows may follow one another, on one line each or on many, or lie in a list or in an object by id. */
export function jsonRows(file: Buffer, isRow: (data: unknown) => boolean, maxRows: number): JsonRows {
  const plain = withoutBom(file);
  // Latin-1 gives one character for each byte, so offsets are byte offsets and each row can be decoded separately.
  const text = plain.toString('latin1').replace(/\r(?!\n)/g, '\n');
  const parse = (start: number, end: number) => tryParse(plain.subarray(start, end));
  // A truncated or damaged object cannot be inspected, so it is assumed to hold rows.
  const holdsRows = (data: unknown) => !isObject(data) || (!isRow(data) && Object.values(data).some(isRow));
  const first = text.search(/\S/);
  if (first < 0) return { rows: [], isCut: false };
  const isById =
    BY_ID.test(text.slice(0, 2000)) && holdsRows(parse(first, findRowEnd(text, first, false).end));
  const isWrapped = isById || /^\[\s*\{/.test(text.slice(first, first + 2000));

  const rows: JsonRow[] = [];
  let [line, counted] = [1, 0];
  function describePosition(at: number): string {
    for (; counted < at; counted++) if (text[counted] === '\n') line++;
    return isWrapped ? `item ${rows.length + 1}` : `line ${line}`;
  }
  let [isCut, retries] = [false, 0];
  for (let at = first + Number(isWrapped); rows.length <= maxRows;) {
    const from = at;
    at = nextRow(text, at, isById);
    if (at >= text.length) return { rows, isCut: isWrapped ? !/[\]}]\s*$/.test(text.slice(from)) : isCut };
    let { end, isOpen } = findRowEnd(text, at, true);
    let data = parse(at, end);
    // With no indentation, an object inside a row looks like the next row.
    if (data === undefined && retries++ < MAX_RETRIES) {
      const whole = findRowEnd(text, at, false);
      data = whole.isOpen ? undefined : parse(at, whole.end);
      if (data !== undefined) [{ end, isOpen }, retries] = [whole, retries - 1];
    }
    const key = isById
      ? KEY_BEFORE.exec(plain.subarray(Math.max(from, at - 2000), at).toString())?.[1]
      : undefined;
    rows.push({
      place: describePosition(at),
      key: key && String(tryParse(Buffer.from(key))),
      ...(data === undefined ? { damaged: plain.subarray(at, end).toString() } : { data }),
    });
    [at, isCut] = [end, isOpen];
  }
  return { rows, isCut: false };
}

/** Skips what separates rows: blanks, commas, brackets and, in an object by id, keys. */
function nextRow(text: string, from: number, isById: boolean): number {
  const separator = new RegExp(String.raw`[\s,[\]}]+${isById ? String.raw`|${STRING}\s*:` : ''}`, 'y');
  let at = (separator.lastIndex = from);
  while (separator.test(text)) at = separator.lastIndex;
  return at;
}

/**
 * Where the row that begins here ends. No string of JSON holds a line break, so a damaged row ends with its line,
 * or, if it has many, before the next line that opens an object and is no further indented than itself.
 */
function findRowEnd(text: string, start: number, stopsAtNext: boolean): { end: number; isOpen: boolean } {
  if (text[start] !== '{') return { end: text.indexOf('\n', start) + 1 || text.length, isOpen: false };
  const lineStart =
    text
      .slice(Math.max(0, start - 600), start)
      .split('\n')
      .at(-1) ?? '';
  const next = new RegExp(String.raw`[ \t]{0,${lineStart.search(/\S|$/)}}(?:${STRING}\s*:\s*)?\{`, 'y');
  let [depth, inString] = [0, false];
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '\n') {
      next.lastIndex = at + 1;
      if (stopsAtNext && next.test(text)) return { end: at, isOpen: false };
      inString = false;
    } else if (inString) {
      if (character === '\\' && text[at + 1] !== '\n') at++;
      else inString = character !== '"';
    } else if (character === '"') inString = true;
    else if (character === '{') depth++;
    else if (character === '}' && !--depth) return { end: at + 1, isOpen: false };
  }
  return { end: text.length, isOpen: true };
}

function tryParse(bytes: Buffer): unknown {
  try {
    return parseJson(Buffer.from(decodeText(bytes)), '');
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return undefined;
  }
}
