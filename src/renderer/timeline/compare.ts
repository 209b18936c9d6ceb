// Lays the requests of several copies side by side, and marks where they differ.
import { diffArrays, diffWordsWithSpace } from 'diff';
import type { ExchangeText } from '../../contract/timeline.ts';

export interface ComparedLine {
  text: string;
  /** `varies` means that the line also differs between two copies without the bug, as ids and times do. */
  mark?: 'differs' | 'varies';
  /** The corresponding line on the other side. */
  other?: string;
}

/** One request: each side's exchange, or undefined if that side did not send it. */
export type Match = (ExchangeText | undefined)[];

const MAX_EDIT_LENGTH = 400;

const requestKey = ({ method, url }: ExchangeText) => `${method} ${url.replace(/[\da-f-]{8,}|\d+/gi, '#')}`;

/** Pairs the nth request of a kind with the nth on each other side, since a page sends its requests in any order. */
export function matchCalls(sides: ExchangeText[][]): Match[] {
  const order: string[] = [];
  const matches = new Map<string, Match>();
  for (const [side, calls] of sides.entries()) {
    const seen = new Map<string, number>();
    let after = -1;
    for (const call of calls) {
      const nth = (seen.get(requestKey(call)) ?? 0) + 1;
      seen.set(requestKey(call), nth);
      const key = `${nth} ${requestKey(call)}`;
      const match = matches.get(key) ?? sides.map(() => undefined);
      if (matches.has(key)) after = order.indexOf(key);
      else order.splice(++after, 0, key);
      matches.set(key, match.with(side, call));
    }
  }
  return order.map((key) => matches.get(key) ?? []);
}

/** Each copy has its own port and clock. */
const withoutPortAndDate = (line: string) =>
  line.replace(/\b127\.0\.0\.1:\d+/g, '127.0.0.1').replace(/^(date|last-modified): .*/, '$1');

/** Identifies a line by its key, or else by its text without anything that looks like an id. */
const lineShape = (line: string) =>
  /^\s*"?[\w-]+"?: /.exec(line)?.[0] ?? line.replace(/[\w-]*\d[\w-]*/g, '#');

/** The shapes of the lines that differ between two copies without the bug. */
function noisyLineShapes([first, second]: Match): Set<string> {
  if (!first || !second) return new Set();
  const others = second.lines.map(withoutPortAndDate);
  const shared = new Set(others);
  const isSame = (line: string, at: number) =>
    others.length === first.lines.length ? line === others[at] : shared.has(line);
  return new Set(
    first.lines
      .map(withoutPortAndDate)
      .filter((line, at) => !isSame(line, at))
      .map(lineShape),
  );
}

/** Returns the lines of `own`, marking those that `other` lacks. Noisy lines are matched by their shape alone. */
function markLines(own: string[], other: string[], noise: Set<string>): ComparedLine[] {
  const masked = (lines: string[]) =>
    lines.map(withoutPortAndDate).map((line) => (noise.has(lineShape(line)) ? lineShape(line) : line));
  const [ours, theirs] = [masked(own), masked(other)];
  const parts = diffArrays(theirs, ours, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return own.map((text, at) => ({ text, mark: ours[at] === theirs[at] ? undefined : 'differs' }));

  const lines: ComparedLine[] = [];
  let there = 0;
  for (const [index, { added, removed, count }] of parts.entries()) {
    const before = parts[index - 1];
    const replaces = before?.removed && before.count === count;
    for (const [offset, text] of own.slice(lines.length, lines.length + (removed ? 0 : count)).entries()) {
      if (added)
        lines.push({ text, mark: 'differs', other: replaces ? other[there - count + offset] : undefined });
      else
        lines.push({
          text,
          mark:
            withoutPortAndDate(text) === withoutPortAndDate(other[there + offset] ?? '')
              ? undefined
              : 'varies',
        });
    }
    if (!added) there += count;
  }
  return lines;
}

/** Splits a changed line into pieces, marking those that the other side's line lacks. */
export function pieces({ text, other }: ComparedLine): { text: string; marked: boolean }[] {
  const parts = other === undefined ? undefined : diffWordsWithSpace(other, text, { maxEditLength: 40 });
  if (!parts) return [{ text, marked: false }];
  return parts.filter(({ removed }) => !removed).map(({ value, added }) => ({ text: value, marked: added }));
}

export interface ComparedCalls {
  calls: Match;
  lines: ComparedLine[][];
  differs: boolean;
}

/** `against[side]` is the index of the side to compare with. `bugFree` holds the calls of a clean and a fixed copy. */
export function compareCalls(
  sides: (ExchangeText[] | null)[],
  against: number[],
  bugFree: ExchangeText[][],
): ComparedCalls[] {
  return matchCalls([...sides.map((calls) => calls ?? []), ...bugFree])
    .map((match) => {
      const calls = match.slice(0, sides.length);
      const noise = noisyLineShapes(match.slice(sides.length));
      const lines = calls.map((call, side) =>
        call ? markLines(call.lines, (calls[against[side] ?? side] ?? call).lines, noise) : [],
      );
      const isMissing = calls.some((call, side) => !call && sides[side]);
      return { calls, lines, differs: isMissing || lines.flat().some(({ mark }) => mark === 'differs') };
    })
    .filter(({ calls }) => calls.some(Boolean));
}
