// Lays the requests of several copies side by side, and marks where they differ.
import { diffArrays, diffWordsWithSpace } from 'diff';
import type { ExchangeText } from '../../contract/timeline.ts';

export interface ComparedLine {
  text: string;
  /** `varies`: it also differs between two copies without the bug, as ids and times do. */
  mark?: 'differs' | 'varies';
  /** The line that stands in its place on the other side. */
  other?: string;
}

/** One request, with each side's call or none. */
export type Match = (ExchangeText | undefined)[];

const MOST_EDITS = 400;

const keyOf = ({ method, url }: ExchangeText) => `${method} ${url.replace(/[\da-f-]{8,}|\d+/gi, '#')}`;

/** Pairs the nth request of a kind with the nth on each other side, since a page sends its requests in any order. */
export function matchCalls(sides: ExchangeText[][]): Match[] {
  const order: string[] = [];
  const matches = new Map<string, Match>();
  for (const [side, calls] of sides.entries()) {
    const seen = new Map<string, number>();
    let after = -1;
    for (const call of calls) {
      const nth = (seen.get(keyOf(call)) ?? 0) + 1;
      seen.set(keyOf(call), nth);
      const key = `${nth} ${keyOf(call)}`;
      const match = matches.get(key) ?? sides.map(() => undefined);
      if (matches.has(key)) after = order.indexOf(key);
      else order.splice(++after, 0, key);
      matches.set(key, match.with(side, call));
    }
  }
  return order.map((key) => matches.get(key) ?? []);
}

/** Each copy has its own port and clock. */
const steady = (line: string) =>
  line.replace(/\b127\.0\.0\.1:\d+/g, '127.0.0.1').replace(/^(date|last-modified): .*/, '$1');

/** What a line is about: its key, or else its text less what looks like an id. */
const shapeOf = (line: string) => /^\s*"?[\w-]+"?: /.exec(line)?.[0] ?? line.replace(/[\w-]*\d[\w-]*/g, '#');

/** The shapes of the lines that differ between two copies without the bug. */
function noiseOf([first, second]: Match): Set<string> {
  if (!first || !second) return new Set();
  const others = second.lines.map(steady);
  const shared = new Set(others);
  const isSame = (line: string, at: number) =>
    others.length === first.lines.length ? line === others[at] : shared.has(line);
  return new Set(
    first.lines
      .map(steady)
      .filter((line, at) => !isSame(line, at))
      .map(shapeOf),
  );
}

/** The lines of `own`, with those marked that `other` lacks. Noisy lines are paired by their shape alone. */
function markLines(own: string[], other: string[], noise: Set<string>): ComparedLine[] {
  const masked = (lines: string[]) =>
    lines.map(steady).map((line) => (noise.has(shapeOf(line)) ? shapeOf(line) : line));
  const [ours, theirs] = [masked(own), masked(other)];
  const parts = diffArrays(theirs, ours, { maxEditLength: MOST_EDITS });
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
          mark: steady(text) === steady(other[there + offset] ?? '') ? undefined : 'varies',
        });
    }
    if (!added) there += count;
  }
  return lines;
}

/** A changed line in pieces, of which those are marked that its other lacks. */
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

/** `against[side]` is the side that it is compared with. `sound` holds the calls of a clean and of a fixed copy. */
export function compareCalls(
  sides: (ExchangeText[] | null)[],
  against: number[],
  sound: ExchangeText[][],
): ComparedCalls[] {
  return matchCalls([...sides.map((calls) => calls ?? []), ...sound])
    .map((match) => {
      const calls = match.slice(0, sides.length);
      const noise = noiseOf(match.slice(sides.length));
      const lines = calls.map((call, side) =>
        call ? markLines(call.lines, (calls[against[side] ?? side] ?? call).lines, noise) : [],
      );
      const isMissing = calls.some((call, side) => !call && sides[side]);
      return { calls, lines, differs: isMissing || lines.flat().some(({ mark }) => mark === 'differs') };
    })
    .filter(({ calls }) => calls.some(Boolean));
}
