// Lays the requests of several copies side by side, and marks where they differ.
import { diffArrays, diffWordsWithSpace } from 'diff';
import type { Call } from '../../contract/timeline.ts';

export interface Line {
  text: string;
  /** `varies`: it also differs between two copies without the bug, as ids and times do. */
  mark?: 'differs' | 'varies';
  /** The line that stands in its place on the other side. */
  other?: string;
}

/** One request, with each side's call or none. */
export type Match = (Call | undefined)[];

const MOST_EDITS = 400;

const keyOf = ({ method, url }: Call) => `${method} ${url.replace(/[\da-f-]{8,}|\d+/gi, '#')}`;

/** Pairs the nth request of a kind with the nth on each other side, since a page sends its requests in any order. */
export function matchCalls(sides: Call[][]): Match[] {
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

/** The lines of `own`, with those marked that `other` lacks. */
function changed(own: string[], other: string[]): Line[] {
  const lines: Line[] = own.map((text) => ({ text }));
  const parts = diffArrays(other.map(steady), own.map(steady), { maxEditLength: MOST_EDITS });
  if (!parts) {
    const others = new Set(other.map(steady));
    return own.map((text) => ({ text, mark: others.has(steady(text)) ? undefined : 'differs' }));
  }
  let [here, there] = [0, 0];
  for (const [index, { added, removed, count }] of parts.entries()) {
    const before = parts[index - 1];
    const replaces = before?.removed && before.count === count;
    for (let offset = 0; added && offset < count; offset++) {
      const text = own[here + offset] ?? '';
      lines[here + offset] = {
        text,
        mark: 'differs',
        other: replaces ? other[there - count + offset] : undefined,
      };
    }
    if (!removed) here += count;
    if (!added) there += count;
  }
  return lines;
}

/** `sound` is the same request on two copies without the bug. What differs between those is only noise. */
export function markLines(own: Call, other: Call | undefined, [first, second]: Match): Line[] {
  if (!other) return own.lines.map((text) => ({ text }));
  const noisy = first && second ? changed(first.lines, second.lines).filter(({ mark }) => mark) : [];
  const noise = new Set(noisy.map(({ text }) => shapeOf(text)));
  return changed(own.lines, other.lines).map((line) =>
    line.mark && line.other !== undefined && noise.has(shapeOf(line.text))
      ? { ...line, mark: 'varies' }
      : line,
  );
}

/** A changed line in pieces, of which those are marked that its other lacks. */
export function pieces({ text, other }: Line): { text: string; marked: boolean }[] {
  const parts = other === undefined ? undefined : diffWordsWithSpace(other, text, { maxEditLength: 40 });
  if (!parts) return [{ text, marked: false }];
  return parts.filter(({ removed }) => !removed).map(({ value, added }) => ({ text: value, marked: added }));
}

export interface Compared {
  calls: Match;
  lines: Line[][];
  differs: boolean;
}

/** `against[side]` is the side that it is compared with. `sound` holds the calls of a clean and of a fixed copy. */
export function compareCalls(sides: (Call[] | null)[], against: number[], sound: Call[][]): Compared[] {
  return matchCalls([...sides.map((calls) => calls ?? []), ...sound])
    .map((match) => {
      const calls = match.slice(0, sides.length);
      const lines = calls.map((call, side) =>
        call ? markLines(call, calls[against[side] ?? side], match.slice(sides.length)) : [],
      );
      const isMissing = calls.some((call, side) => !call && sides[side]);
      return { calls, lines, differs: isMissing || lines.flat().some(({ mark }) => mark === 'differs') };
    })
    .filter(({ calls }) => calls.some(Boolean));
}
