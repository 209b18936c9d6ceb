// Boundary values near a given value, at which code tends to go wrong.
import type { Random } from './random.ts';
import { Flow, Fresh, type Leaf } from './script.ts';
import type { Words } from './words.ts';

const ZONES = [
  'America/Los_Angeles',
  'Asia/Tokyo',
  'Asia/Kolkata',
  'Europe/Berlin',
  'Pacific/Auckland',
  'America/New_York',
];
/** Clock changes, and the ends of months and years. */
const DAYS = [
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
const SPECIAL_CHARACTERS = ['%', '_', ',', '"', "'", '\\', '.', '+', '@', '=', '-', '<b>', '&', '/', '(', '*', '\n'];
const DAY_MS = 86_400_000;

export const isZoneName = (name: string): boolean => /^tz$|zone/i.test(name);

const shifted = (day: string, days: number) =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

function nearNumber(value: number, { numbers }: Words, random: Random): number {
  // A time since 1970, in seconds or milliseconds.
  const hour = value > 1e12 ? 3_600_000 : value > 1e9 ? 3600 : 0;
  if (hour) return value + hour * (random.pick([-24, -8, -1, 1, 5, 9, 24]) ?? 0);
  const limits = numbers.slice(0, 30).flatMap((each) => [each, each + 1, each - 1]);
  return (
    random.pickAmong(
      [0, -1, 1, 2, 3, 5],
      [value + 1, value - 1, -value, value * 2, value + 0.5, 1000],
      limits,
    ) ?? 0
  );
}

function nearDay(value: string, random: Random): string {
  const day = value.slice(0, 10);
  const near = [-7, -6, -2, -1, 1, 2, 6, 7].map((days) => shifted(day, days));
  if (value.length > 10) return `${random.pickAmong([day], [day], near, DAYS)}T${random.pick(TIMES)}`;
  return (
    random.pickAmong(near, near, DAYS, [
      ...[365, 366, -365, -366].map((days) => shifted(day, days)),
      '2026-02-30',
    ]) ?? day
  );
}

function nearText(value: string, others: string[], words: Words, random: Random): string {
  const other = random.pick(others) ?? 'other';
  const special = random.pick(SPECIAL_CHARACTERS) ?? '';
  const limit = random.pick(words.numbers.filter((each) => each > 2 && each <= 2000).slice(0, 12)) ?? 50;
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
  const withSpecials = [special + value, value + special, special, `${value}${special}a${special}b`, `-${value}`];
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
  return random.pickAmong(letters, letters, parts, spaces, accents, withSpecials, lists, sizes) ?? value;
}

/** Picks a boundary value near `value`. `others` are values that have been seen for the same field name. */
export function near(name: string, value: Leaf, others: Leaf[], words: Words, random: Random): Leaf {
  if (value instanceof Flow) return value;
  const texts = others.filter((each) => typeof each === 'string');
  if (value instanceof Fresh) return new Fresh(nearText(value.text, texts, words, random));
  if (isZoneName(name)) return random.pick(ZONES) ?? value;
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return nearNumber(value, words, random);
  if (value === null) return random.pickAmong<Leaf>(others, ['', 0]) ?? null;
  if (/^-?\d+(\.\d+)?$/.test(value)) return String(nearNumber(Number(value), words, random));
  if (/^\d{4}-\d\d-\d\d(T|$)/.test(value) && Date.parse(value.slice(0, 10))) return nearDay(value, random);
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
