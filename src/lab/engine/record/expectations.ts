// Works out, from several runs of right code, which parts of each reply a record may demand.
import { MARKER, type ExpectedReply } from '../../../contract/record.ts';
import { compareText } from '../../core/index.ts';
import {
  isIdName,
  isLeaf,
  isNow,
  isRecord,
  jsonText,
  leavesOf,
  nameAt,
  routeOf,
  type Answer,
  type Json,
  type Path,
  type Step,
} from '../../source/index.ts';
import { IGNORED, isRefusal, longList, PRESENT, RECENT, rowsOfText, unorderedList } from './compare.ts';
import { textOfPage } from './page-text.ts';

/** Of a longer list, a record keeps the length and so many items at its start and its end. */
const [LIST_START, LIST_END] = [8, 4];
const MAX_UNORDERED = 40;

/** Fields that hold words for a person, which a right fix may phrase in its own way. */
const WORDING = /^(error|errors|message|messages|msg|detail|reason|warning|stack)$/i;
/** Tokens, hashes of passwords, and addresses or paths of the machine: the same in two runs here, but not everywhere. */
const LOCAL_TEXT =
  /^eyJ[\w-]+\.[\w-]+\.|^\$(2[aby]|argon2|scrypt|pbkdf2)|\/\/(localhost|127\.0\.0\.1|\[::1?\])|^[\da-f]{24}$/;
const INSTANT = /\d{4}-\d\d-\d\d[T ]\d\d:|^\d{10,13}$/;
const DAY_MS = 86_400_000;

/** The replies to one request in each run. */
export interface Replies {
  step: Step;
  /** From runs that differ in nothing, so whatever differs between these is chance. */
  alike: Answer[];
  /** From runs with the app's clock moved. */
  later: Answer[];
  /** Whether an earlier request of the batch has written, so that ids depend on how the app hands them out. */
  isAfterWrite: boolean;
}

const isNearToday = (leaf: Json) =>
  typeof leaf === 'string' &&
  /^\d{4}-\d\d-\d\d$/.test(leaf) &&
  Math.abs(Date.parse(leaf) - Date.now()) < 2 * DAY_MS;

/** Whether these are the time of the run: within the hour in the two runs that were alike, and later wherever the clock was moved. */
function isPresentTime(values: (Json | undefined)[]): boolean {
  const offsets = values.map((each) =>
    typeof each === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(each) ? Date.parse(each) - Date.now() : NaN,
  );
  return (
    offsets.length > 2 && offsets.every((ms, run) => (run < 2 ? ms <= 0 && ms > -DAY_MS / 24 : ms > DAY_MS))
  );
}

/** The part of a reply that is compared. Scripts, styles and markup are not, since a right fix may change their source. */
function comparedBody({
  json,
  text,
  status,
  headers,
}: Answer): { kind: 'json' | 'rows' | 'page'; value: Json } | undefined {
  const type = String(headers['content-type']);
  // Frameworks give a redirect a page that nobody reads.
  if (type.startsWith('text/html'))
    return status < 300 ? { kind: 'page', value: textOfPage(text) } : undefined;
  if (json !== undefined && !/html|javascript/.test(type)) return { kind: 'json', value: json };
  return /^text\/(csv|plain)/.test(type) ? { kind: 'rows', value: rowsOfText(text) } : undefined;
}

/** Orders the items of a list by what is the same in every run. */
const sortKey = (item: Json) =>
  jsonText(
    leavesOf(item).flatMap(([path, leaf]) =>
      isIdName(nameAt(path)) || isNow(leaf) || INSTANT.test(jsonText(leaf as Json)) ? [] : [leaf as Json],
    ),
  );
const sorted = (list: Json[]) => list.toSorted((a, b) => compareText(sortKey(a), sortKey(b)));
const isAbsent = (value: Json | undefined) => value === undefined || value === null;
const allSame = (values: (Json | undefined)[]) => new Set(values.map(jsonText)).size === 1;

/**
 * Chance does not show in every reply that it can affect: two rows tie on a timestamp in one run of ten. So a place that
 * differs by chance in any reply of a route counts as noise in all replies of that route.
 */
export class RecordNoise {
  /** Each holds routes with places in their replies. The items of a list share one place. */
  private readonly values = new Set<string>();
  private readonly orders = new Set<string>();
  /** The places that chance may leave empty. */
  private readonly optional = new Set<string>();

  /** Notes what differs between runs that were alike. */
  learn({ step, alike }: Replies): void {
    const bodies = alike.map(comparedBody);
    if (alike.every(({ status }) => status < 400) && bodies.every((body) => !!body))
      this.learnAt(
        bodies.map(({ value }) => value),
        routeOf(step),
      );
  }

  expected({ step, alike, later, isAfterWrite }: Replies): ExpectedReply {
    const [{ status }] = alike as [Answer];
    if (isRefusal(status)) return { refused: true };
    const bodies = [...alike, ...later].map(comparedBody);
    const kind = bodies[0]?.kind;
    if (step.capture || !kind || bodies.some((body) => body?.kind !== kind)) return { status };
    return {
      status,
      [kind]: this.merged(
        bodies.map((body) => body?.value),
        routeOf(step),
        [],
        isAfterWrite,
      ),
    };
  }

  private learnAt(values: (Json | undefined)[], place: string): void {
    if (allSame(values)) return;
    if (values.some(isAbsent)) this.optional.add(place);
    if (values.every((each) => Array.isArray(each)) && allSame(values.map(({ length }) => length))) {
      const orderOf = (lists: Json[][]) => lists.map((list) => list.map(sortKey));
      if (!allSame(orderOf(values)) && allSame(orderOf(values.map(sorted)))) this.orders.add(place);
      const lists = this.orders.has(place) ? values.map(sorted) : values;
      for (const index of lists[0]?.keys() ?? [])
        this.learnAt(
          lists.map((list) => list[index]),
          `${place}[]`,
        );
    } else if (values.every((each) => isRecord(each))) {
      for (const key of new Set(values.flatMap((each) => Object.keys(each))))
        this.learnAt(
          values.map((each) => each[key]),
          `${place}.${key}`,
        );
    } else if (!values.every((each) => isLeaf(each) && isNow(each))) this.values.add(place);
  }

  /** The expected value that all of `values` fit. */
  private merged(values: (Json | undefined)[], place: string, path: Path, isAfterWrite: boolean): Json {
    const [first = null] = values;
    const any = values.some(isAbsent) || this.optional.has(place) ? IGNORED : PRESENT;
    if (isPresentTime(values)) return RECENT;
    if (this.values.has(place)) return any;
    const part = (parts: (Json | undefined)[], key: Path[number]) =>
      this.merged(
        parts,
        typeof key === 'number' ? `${place}[]` : `${place}.${key}`,
        [...path, key],
        isAfterWrite,
      );

    if (values.every((each) => Array.isArray(each))) {
      if (!allSame(values.map(({ length }) => length))) return any;
      const isUnordered = this.orders.has(place);
      const lists = isUnordered ? values.map(sorted) : values;
      const indexes = [...(lists[0] ?? []).keys()];
      const items = (some: number[]) =>
        some.map((index) =>
          part(
            lists.map((list) => list[index]),
            index,
          ),
        );
      if (isUnordered)
        return indexes.length > MAX_UNORDERED
          ? longList(indexes.length, [], [])
          : unorderedList(items(indexes));
      return indexes.length > LIST_START + LIST_END
        ? longList(indexes.length, items(indexes.slice(0, LIST_START)), items(indexes.slice(-LIST_END)))
        : items(indexes);
    }
    if (values.every((each) => isRecord(each))) {
      const keys = Object.keys(values[0] ?? {}).filter((key) => key !== MARKER && !isNearToday(key));
      const fields = keys.map(
        (key) =>
          [
            key,
            part(
              values.map((each) => each[key]),
              key,
            ),
          ] as const,
      );
      return Object.fromEntries(fields.filter(([, expected]) => expected !== IGNORED));
    }
    if (!allSame(values)) return any;
    const name = nameAt(path);
    const isFree =
      (isAfterWrite && isIdName(name)) ||
      (typeof first === 'string' && (WORDING.test(name) || LOCAL_TEXT.test(first))) ||
      isNearToday(first) ||
      (isLeaf(first) && isNow(first));
    return first !== null && isFree ? PRESENT : first;
  }
}
