// Boundary values near a given value, at which code tends to go wrong.
import type { Random } from './random.ts';
import { Flow, Fresh, type Leaf } from './script.ts';
import type { Words } from './words.ts';

export const EDGE_ZONES = [
  'America/Los_Angeles',
  'Asia/Tokyo',
  'Asia/Kolkata',
  'Europe/Berlin',
  'Pacific/Auckland',
  'America/New_York',
];
/** Clock changes, and the ends of months and years. */
export const EDGE_DAYS = [
  '2026-03-08',
  '2026-03-29',
  '2025-11-02',
  '2025-10-26',
  '2024-02-29',
  '2026-02-28',
  '2025-12-31',
  '2026-01-01',
];
const TIMES = [
  '00:00:00Z',
  '23:59:59Z',
  '02:30:00Z',
  '07:30:00Z',
  '12:20:00Z',
  '19:00:00Z',
  '00:30:00+09:00',
  '23:30:00-08:00',
];
const SPECIAL_CHARACTERS = [
  '%',
  '_',
  ',',
  '"',
  "'",
  '\\',
  '.',
  '+',
  '@',
  '=',
  '-',
  '<b>',
  '&',
  '&amp;',
  '/',
  '(',
  '*',
  '\n',
];
const DAY_MS = 86_400_000;
/** A larger number in the code is not taken for a limit on a text's length, or on a span of days. */
const [MAX_TEXT_LENGTH, MAX_DAYS] = [10_000, 1000];

export const isZoneName = (name: string): boolean => /^tz$|zone/i.test(name);

const isNumeric = (text: string) => /^-?\d+(\.\d+)?$/.test(text);
export const startsWithDay = (text: string): boolean =>
  /^\d{4}-\d\d-\d\d(T|$)/.test(text) && !Number.isNaN(Date.parse(text.slice(0, 10)));

export const shiftedDay = (day: string, days: number): string =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

/** Each list is one kind of value near a number. */
function numberKinds(value: number, limits: number[]): number[][] {
  // A time since 1970, in seconds or milliseconds.
  const hour = value > 1e12 ? 3_600_000 : value > 1e9 ? 3600 : 0;
  if (hour) return [[-24, -8, -1, 1, 5, 9, 24].map((hours) => value + hour * hours)];
  return [
    [0, -1, 1, 2, 3, 5],
    [value + 1, value - 1, -value, value * 2, value + 0.5, 1000],
    limits.flatMap((each) => [each, each + 1, each - 1]),
  ];
}

const nearNumber = (value: number, { numbers }: Words, random: Random): number =>
  random.pickAmong(...numberKinds(value, numbers.slice(0, 30))) ?? 0;

const daysNear = (day: string) => [-7, -6, -2, -1, 1, 2, 6, 7].map((days) => shiftedDay(day, days));
const farDays = (day: string) => [
  ...[365, 366, -365, -366].map((days) => shiftedDay(day, days)),
  '2026-02-30',
];

function nearDay(value: string, random: Random): string {
  const day = value.slice(0, 10);
  const near = daysNear(day);
  if (value.length > 10) return `${random.pickAmong([day], [day], near, EDGE_DAYS)}T${random.pick(TIMES)}`;
  return random.pickAmong(near, near, EDGE_DAYS, farDays(day)) ?? day;
}

function nearText(value: string, others: string[], words: Words, random: Random): string {
  const other = random.pick(others) ?? 'other';
  const special = random.pick(SPECIAL_CHARACTERS) ?? '';
  const limit = random.pick(words.numbers.filter((each) => each > 2 && each <= 2000).slice(0, 12)) ?? 50;
  return random.pickAmong(...textKinds(value, other, special, limit)) ?? value;
}

/** Each list is one kind of text near a given one. The change of case counts twice. */
function textKinds(value: string, other: string, special: string, limit: number): string[][] {
  const letters = [
    value.toUpperCase(),
    value.toLowerCase(),
    value.replace(/^./, (first) => first.toUpperCase()),
  ];
  const spaces = [
    ` ${value} `,
    `${value} `,
    ` ${value}`,
    value.replace(' ', '  '),
    `${value} two more`,
    '',
    ' ',
  ];
  const accents = [
    value.replace(/[aeiou]/i, '$&\u0301').normalize(),
    `É${value}`,
    `${value} crème brûlée`,
    `${value} 🙂`,
  ];
  const withSpecials = [
    special + value,
    value + special,
    special,
    `${value}${special}a${special}b`,
    `-${value}`,
  ];
  const lists = [
    `${value},${other}`,
    `${other},${value}`,
    `${value}, ${other}`,
    `${value},${value}`,
    `${value} ${other}`,
    `${value},`,
  ];
  const sizes = [
    `${value} 10`,
    `${value} 2`,
    'a'.repeat(limit),
    'a'.repeat(limit + 1),
    'é🙂'.repeat(limit / 2),
  ];
  const parts = [
    value.slice(0, 3),
    value.slice(1),
    value.slice(1, -1),
    value.slice(-3),
    ...value.split(' ').slice(-1),
  ];
  return [letters, letters, parts, spaces, accents, withSpecials, lists, sizes];
}

/** Picks a boundary value near `value`. `others` are values that have been seen for the same field name. */
export function near(name: string, value: Leaf, others: Leaf[], words: Words, random: Random): Leaf {
  if (value instanceof Flow) return value;
  const texts = others.filter((each) => typeof each === 'string');
  if (value instanceof Fresh) return new Fresh(nearText(value.text, texts, words, random));
  if (isZoneName(name)) return random.pick(EDGE_ZONES) ?? value;
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return nearNumber(value, words, random);
  if (value === null) return random.pickAmong<Leaf>(others, ['', 0]) ?? null;
  if (isNumeric(value)) return String(nearNumber(Number(value), words, random));
  if (startsWithDay(value)) return nearDay(value, random);
  return nearText(value, texts, words, random);
}

/** An id in the same format that probably does not exist. Undefined for a name or a slug. */
export function unknownId(id: Leaf, random: Random): string | undefined {
  if (typeof id !== 'number' && typeof id !== 'string') return undefined;
  if (/^\d+$/.test(String(id))) return String(9000 + random.below(1000));
  // A UUID keeps a version and a variant, so that it is still valid.
  if (/^[\da-f-]{16,}$/i.test(String(id))) {
    const blank = String(id)
      .replace(/[\da-f]/gi, '0')
      .replace(/^(.{13})-0000-0/, '$1-4000-8');
    return blank.slice(0, -3) + String(100 + random.below(900));
  }
  return undefined;
}

/**
 * The few values that most often reveal a bug: padded, upper-case or empty text, a number as text, and an unknown
 * token.
 */
export function commonEdges(value: Leaf): Leaf[] {
  if (value instanceof Fresh) return commonEdges(value.text).map((text) => new Fresh(text as string));
  if (value instanceof Flow) return ['unknown'];
  if (typeof value === 'number') return [0, -1, value + 0.5, String(value)];
  return typeof value === 'string'
    ? [` ${value} `, value.toUpperCase(), `${value} and more`, value.slice(0, 2), '']
    : [];
}

/** The text at each of these lengths, and one shorter and longer. Its end is kept, where a password has its digits. */
export function ofLengths(value: Leaf, lengths: number[]): string[] {
  if (typeof value !== 'string') return [];
  const sizes = new Set(lengths.flatMap((length) => [length - 1, length, length + 1]));
  return [...sizes].filter((size) => size > 0).map((size) => value.slice(-size).padStart(size, 'a'));
}

/** The values on both sides of each of the code's `limits`: as a number, a number of days, or a length. */
export function valuesAtLimits(value: Leaf, limits: number[]): Leaf[] {
  const sides = limits.flatMap((limit) => [limit, limit + 1, limit - 1]);
  if (value instanceof Fresh) return valuesAtLimits(value.text, limits);
  if (typeof value === 'number') return sides;
  if (typeof value !== 'string') return [];
  if (isNumeric(value)) return sides.map(String);
  if (!startsWithDay(value))
    return ofLengths(
      value,
      limits.filter((limit) => limit <= MAX_TEXT_LENGTH),
    );
  const spans = sides.filter((days) => days <= MAX_DAYS).flatMap((days) => [days, -days]);
  return spans.map((days) => shiftedDay(value.slice(0, 10), days) + value.slice(10));
}

/** Every kind of value that `near` draws from, and the texts that are almost a number. */
export function allNear(name: string, value: Leaf, others: Leaf[]): Leaf[] {
  if (value instanceof Flow) return [];
  if (value instanceof Fresh)
    return allNear(name, value.text, others).map((each) =>
      typeof each === 'string' && each.trim() ? new Fresh(each) : each,
    );
  if (isZoneName(name)) return [...EDGE_ZONES, 'UTC', 'No/Where', ''];
  if (value === null || typeof value === 'boolean') return [true, false, null, 0, ''];
  if (typeof value === 'number')
    return [...numberKinds(value, []).flat(), String(value), `${value}abc`, null];
  if (isNumeric(value))
    return [...numberKinds(Number(value), []).flat().map(String), `${value}abc`, 'abc', ''];
  if (startsWithDay(value)) {
    const day = value.slice(0, 10);
    const days = [...daysNear(day), ...EDGE_DAYS, ...farDays(day)];
    const near =
      value === day
        ? days
        : [...TIMES.map((time) => `${day}T${time}`), ...days.map((each) => each + value.slice(10)), day];
    return [...near, `${value}x`, 'soon', ''];
  }
  const other = others.filter((each) => typeof each === 'string').find((each) => each !== value) ?? 'other';
  return [
    ...textKinds(value, other, '.', 50).flat(),
    `${value}\tmore`,
    `\t${value}\n`,
    ...SPECIAL_CHARACTERS.flatMap((special) => [special, value + special]),
    null,
  ];
}
