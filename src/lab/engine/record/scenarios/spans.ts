// Varies the distance between two inputs of one request, such as `from` and `to`. A limit on it lies at no value of either alone.
import { shiftedDay, startsWithDay, type Leaf, type Path } from '../../../source/index.ts';

const TIME_OF_DAY = /^([01]\d|2[0-3]):[0-5]\d$/;
const [HOUR_MINUTES, DAY_MINUTES, QUARTER_MINUTES] = [60, 1440, 15];
/** Limits that apps often have, beside those in the changed code. */
const [COMMON_DAYS, COMMON_MINUTES] = [
  [366, 31, 7, 90],
  [30, 480, 60, 240],
];
const MAX_DAYS = 1000;
const BEFORE_LEAP_DAY = '2028-01-01';

export const isTimeOfDay = (text: string): boolean => TIME_OF_DAY.test(text);

/** The time so many minutes later. It is alone in the list, if it falls on the same day. */
export function shiftedTime(time: string, minutes: number): string[] {
  const [hours = 0, rest = 0] = time.split(':').map(Number);
  const total = hours * HOUR_MINUTES + rest + minutes;
  return total >= 0 && total < DAY_MINUTES ? [new Date(total * 60_000).toISOString().slice(11, 16)] : [];
}

type Span = [first: string, last: string];

interface Pair {
  early: { path: Path; leaf: string };
  late: { path: Path; leaf: string };
  spansOf: (first: string, limits: number[]) => Span[];
}

function spansOfDays(first: string, limits: number[]): Span[] {
  const from =
    (start: string) =>
    (days: number): Span => [start, shiftedDay(start.slice(0, 10), days) + start.slice(10)];
  // A limit may count both ends, or one.
  const sides = (limit: number) => [limit, limit - 1, limit + 1];
  const lengths = [...limits.filter((limit) => limit <= MAX_DAYS), ...COMMON_DAYS].flatMap(sides);
  return [
    ...[0, ...lengths.slice(0, 6), -1].map(from(first)),
    ...sides(366).map(from(BEFORE_LEAP_DAY + first.slice(10))),
    ...lengths.slice(6).map(from(first)),
  ];
}

function spansOfTimes(first: string, limits: number[]): Span[] {
  const minutes = limits.map((limit) => (limit < QUARTER_MINUTES ? limit * HOUR_MINUTES : limit));
  return [...new Set([...minutes, ...COMMON_MINUTES])]
    .flatMap((limit) => [limit, limit - QUARTER_MINUTES, limit + QUARTER_MINUTES])
    .concat(0, -QUARTER_MINUTES)
    .flatMap((length) => shiftedTime(first, length).map((last): Span => [first, last]));
}

/** The first two days among a request's inputs, and its first two times of day. */
export function pairsAmong(inputs: [Path, Leaf][]): Pair[] {
  const kinds = [
    { isOfKind: startsWithDay, spansOf: spansOfDays },
    { isOfKind: isTimeOfDay, spansOf: spansOfTimes },
  ];
  return kinds.flatMap(({ isOfKind, spansOf }) => {
    const [early, late] = inputs
      .flatMap(([path, leaf]) => (typeof leaf === 'string' && isOfKind(leaf) ? { path, leaf } : []))
      .slice(0, 2)
      .sort((a, b) => a.leaf.localeCompare(b.leaf));
    return early && late ? { early, late, spansOf } : [];
  });
}

/** For each such pair, lists of new values for both inputs. */
export function spanVariants(inputs: [Path, Leaf][], limits: number[]): [Path, Leaf][][][] {
  return pairsAmong(inputs).map(({ early, late, spansOf }) =>
    spansOf(early.leaf, limits).map(([first, last]): [Path, Leaf][] => [
      [early.path, first],
      [late.path, last],
    ]),
  );
}
