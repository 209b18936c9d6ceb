// The values that a record tries first for each input. Each stands for a class that hurried code treats wrongly.
import {
  Flow,
  Fresh,
  isLeaf,
  isZoneName,
  leafText,
  mapLeaves,
  shiftedDay,
  type Leaf,
  type Value,
} from '../../../source/index.ts';
import { shiftedTime } from './spans.ts';
import { kindOfValue, tagOf } from './value-kinds.ts';

/** Past the usual limits on a name or a title. */
export const LONG_TEXT = 600;
/** Reads are sent on data with this text, so that searches find it and pages have to escape it. */
export const AWKWARD_TEXT = `École co-op <b>"a" &amp; b's</b>`;

export function commonValues(name: string, sample: Leaf): Leaf[] {
  if (sample === null) return [];
  if (sample instanceof Flow) return [9999, null, '', 'unknown', 0, new Flow(sample.step, sample.path, ' ')];
  if (isZoneName(name)) return ['', 'No/Where', 'utc'];
  if (sample instanceof Fresh)
    return commonValues(name, sample.text).map((each) =>
      typeof each === 'string' && each.trim() ? new Fresh(each) : each,
    );
  if (typeof sample === 'boolean') return [!sample, null, 'false', 0, 'true', ''];
  if (typeof sample === 'number') return [0, -1, null, sample + 0.5, String(sample), 1, '', 1_000_001, true];
  const kind = kindOfValue(sample);
  if (kind === 'boolean') return ['', 'true', 'false', '1', '0', 'TRUE', 'no'];
  if (kind === 'number')
    return [
      '',
      '0',
      '-1',
      `${sample}.5`,
      `${sample}abc`,
      '1',
      'abc',
      `0${sample}`,
      ` ${sample}`,
      '1000001',
      '1e1',
    ];
  if (kind === 'day') {
    const [day, time] = [sample.slice(0, 10), sample.slice(10)];
    const days = [
      shiftedDay(day, 1),
      shiftedDay(day, -1),
      '2026-02-30',
      '2028-02-29',
      '2027-02-29',
      '2026-13-01',
    ];
    const forms = [
      `${sample}x`,
      `x${sample}`,
      ` ${sample} `,
      sample.replace('-0', '-'),
      time ? day : `${day}T10:00`,
    ];
    return ['', ...days.map((each) => each + time), 'soon', null, ...forms];
  }
  if (kind === 'time') {
    const near = [15, -15, 1].flatMap((minutes) => shiftedTime(sample, minutes));
    const forms = [
      `${sample}x`,
      `1${sample}`,
      ` ${sample} `,
      sample.replace(/^0/, ''),
      `${sample.slice(0, 3)}60`,
    ];
    return ['', ...near, '00:00', '23:45', '24:00', '25:00', null, ...forms];
  }
  return [
    ...['', `  ${sample}  `, sample.toUpperCase(), ' ', null, sample.toLowerCase(), `\t${sample}\n`],
    ...[
      `${sample}  and   more`,
      `${sample} ${sample}`,
      `${sample} ${AWKWARD_TEXT}`,
      'ÉCOLE',
      '.',
      '%',
      7,
      `${sample}!`,
      `!${sample}`,
    ],
    ...[sample.slice(1, -1), `${sample}\nmore`, sample.padEnd(LONG_TEXT), sample.padStart(LONG_TEXT, 'a')],
    ...['école', '\t', '_', `=${sample}, "b"`, 'constructor', '0'],
  ];
}

const TRAITS = [
  /^\s*$/,
  /^\s+\S|\S\s+$/,
  /\S\s\s+\S/,
  /^\P{Ll}*\p{Lu}\P{Ll}*$/u,
  /[^ -~\s]/,
  /^0$/,
  /^-\d/,
  /^\d+\.\d/,
  /^null$/,
  /(?<!\S)(\S+)\s(?:.*\s)?\1(?!\S)/i,
];

/** Whether two values are odd in the same way: both blank, both padded, both in upper case, both zero, both with a word twice… */
export function isOddAlike(a: Leaf, b: Leaf): boolean {
  const textOf = (leaf: Leaf) => (leaf instanceof Fresh ? leaf.text : leafText(leaf));
  return TRAITS.some((trait) => trait.test(textOf(a)) && trait.test(textOf(b)));
}

/** So many items like this one. Their texts differ, since an app may drop repeats. */
export const numberedItems = (item: Value, length: number): Value[] =>
  Array.from({ length }, (_, at) =>
    mapLeaves(item, (leaf) =>
      leaf instanceof Fresh
        ? new Fresh(tagOf(at) + leaf.text)
        : isLeaf(item) && kindOfValue(leaf) === 'text'
          ? tagOf(at) + leafText(leaf)
          : leaf,
    ),
  );

/** Lists in place of one that has this item. A bad item follows a good one, so that a partial write shows. */
export function commonLists(item: Value, triggers: Leaf[]): Value[] {
  const twins = typeof item === 'string' ? [item.toUpperCase(), ` ${item} `] : [];
  const seconds = [...triggers.slice(0, 1), item, ...twins, null, '', ...triggers.slice(1, 2)];
  return [[], ...seconds.map((second) => [item, second]), numberedItems(item, 3).reverse(), item, null];
}
