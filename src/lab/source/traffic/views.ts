// A view selects one small part of a reply, for a check to assert on.
import { isNow } from './knowledge.ts';
import { plainMarkup } from './markup.ts';
import {
  isLeaf,
  isRecord,
  isThrottled,
  leavesOf,
  nameAt,
  valueAt,
  type Answer,
  type Json,
  type Path,
} from './script.ts';

export type View =
  | { kind: 'status' }
  | { kind: 'value' | 'length'; path: Path }
  /** One field of each item in a list, or of `WINDOW` items starting at `from`. */
  | { kind: 'column'; path: Path; member: Path; from?: number }
  /** A line of a text reply, or one comma-separated cell of that line. A page's line is read as `plainMarkup`. */
  | { kind: 'line'; line: number; cell?: number; isMarkup?: boolean };

export const STATUS: View = { kind: 'status' };

const MAX_ITEMS = 12;
export const WINDOW = 3;
const MAX_CHARS = 400;
/** Whether a field is one by which people tell the items of a list apart. */
export const isLabel = (member: Path): boolean =>
  /^(title|name|label|text|slug|username|email|tag|date)$/i.test(nameAt(member));
export const isIdName = (name: string): boolean => /^_?id$|_id$|[a-z]Id$/.test(name);

export function look(answer: Answer | undefined, view: View): Json | undefined {
  if (view.kind === 'status') return answer?.status;
  if (view.kind === 'line') {
    const written = answer?.text.split(/\r?\n/)[view.line];
    const line = written && view.isMarkup ? plainMarkup(written) : written;
    return view.cell === undefined ? line : line?.split(',')[view.cell];
  }
  const value = valueAt(answer?.json, view.path);
  if (view.kind === 'value') return value;
  if (!Array.isArray(value)) return undefined;
  if (view.kind !== 'column') return value.length;
  const items = view.from === undefined ? value : value.slice(view.from, view.from + WINDOW);
  return items.map((item) => valueAt(item, view.member) ?? null);
}

export const jsonText = (value: Json | undefined): string => JSON.stringify(value) ?? 'undefined';

/** Whether a value suits an assertion: short, readable, and the same in every run. */
export const isPinnable = (value: Json | undefined): boolean =>
  jsonText(value).length <= MAX_CHARS &&
  !/\\[^"\\]/.test(jsonText(value).replaceAll('\\\\', '')) &&
  !leavesOf(value).some(([, leaf]) => isNow(leaf));

/** The name of the field that a view selects. */
export const subjectOf = (view: View): string =>
  view.kind === 'status' || view.kind === 'line'
    ? ''
    : nameAt(view.kind === 'column' ? [...view.path, ...view.member] : view.path);

function* viewsAt(
  values: (Json | undefined)[],
  path: Path,
  includeEqual: boolean,
): Generator<View, void, void> {
  if (!includeEqual && new Set(values.map(jsonText)).size < 2) return;
  if (values.every((each) => Array.isArray(each))) {
    const items = values.flat();
    const isShort = values.every((list) => list.length <= MAX_ITEMS);
    if (isShort && items.every((item) => isLeaf(item))) return yield { kind: 'value', path };
    const members = new Map(
      items
        .flatMap((item) => leavesOf(item))
        .map(([at]) => {
          const index = at.findIndex((key) => typeof key === 'number');
          const member = index < 0 ? at : at.slice(0, index);
          return [member.join('.'), member] as const;
        }),
    );
    const labelsFirst = [...members.values()].sort(
      (a, b) => Number(isLabel(b)) - Number(isLabel(a)) || a.length - b.length,
    );
    if (isShort) for (const member of labelsFirst) yield { kind: 'column', path, member };
    yield { kind: 'length', path };
    const [first = [], second = []] = includeEqual ? [] : values;
    for (const member of labelsFirst) {
      const [a, b] = [first, second].map((list) => list.map((item) => valueAt(item, member)));
      const from =
        a?.findIndex((each, index) => jsonText(each) !== jsonText(b?.[index]) && isPinnable(each)) ?? -1;
      if (from >= 0) yield { kind: 'column', path, member, from };
    }
  } else if (values.every((each) => isRecord(each))) {
    for (const key of new Set(values.flatMap((each) => Object.keys(each))))
      yield* viewsAt(
        values.map((each) => valueAt(each, [key])),
        [...path, key],
        includeEqual,
      );
  } else yield { kind: 'value', path };
}

function* lineViews(clean: Answer, buggy: Answer): Generator<View> {
  const [a = [], b = []] = [clean, buggy].map(({ text }) => text.split(/\r?\n/));
  const isMarkup = String(clean.headers['content-type']).startsWith('text/html');
  for (let line = 0; line < Math.min(Math.max(a.length, b.length), 2000); line++) {
    if (a[line] === b[line]) continue;
    yield { kind: 'line', line, isMarkup };
    for (let cell = 0; cell < Math.min(30, a[line]?.split(',').length ?? 0); cell++)
      yield { kind: 'line', line, cell, isMarkup };
  }
}

/**
 * The views in which two replies differ, the most informative first. There are none if the clean app crashed, if either
 * reply was rate-limited, or if both are refusals with the same status, which differ only in wording.
 */
export function* differences(clean: Answer, buggy: Answer): Generator<View, void, void> {
  if (!clean.status || !buggy.status || clean.status >= 500) return;
  if (isThrottled(clean) || isThrottled(buggy)) return;
  if (clean.status !== buggy.status) return yield STATUS;
  if (clean.status >= 400 || clean.text === buggy.text) return;
  const isJson = clean.json !== undefined && buggy.json !== undefined;
  const ids: View[] = [];
  let tried = 0;
  for (const view of isJson ? viewsAt([clean.json, buggy.json], [], false) : lineViews(clean, buggy)) {
    if (++tried > 600) break;
    const [right, wrong] = [look(clean, view), look(buggy, view)];
    if (jsonText(right) === jsonText(wrong) || !isPinnable(right) || !isPinnable(wrong)) continue;
    if (isIdName(subjectOf(view))) ids.push(view);
    else yield view;
  }
  yield* ids;
}

/** Views that together cover most of one successful reply, apart from its ids. */
export const outline = ({ status, json }: Answer): View[] =>
  status >= 400 || json === undefined
    ? []
    : [...viewsAt([json], [], true)].filter((view) => !isIdName(subjectOf(view)));
