// The values that a record tries first for each input. Each stands for a class that hurried code treats wrongly.
import { Flow, Fresh, isZoneName, startsWithDay, type Leaf, type Value } from '../../source/index.ts';
import { isTimeOfDay, shiftedTime } from './spans.ts';

/** Past the usual limits on a name or a title. */
export const LONG_TEXT = 600;
/** Each batch has data with this text, so that searches find it and pages have to escape it. */
export const AWKWARD_TEXT = `École <b>"a" &amp; b's</b>`;
const LONG_LIST = 101;

export function commonValues(name: string, sample: Leaf): Leaf[] {
  if (sample instanceof Flow || sample === null || typeof sample === 'boolean' || isZoneName(name)) return [];
  if (sample instanceof Fresh)
    return commonValues(name, sample.text).map((each) =>
      typeof each === 'string' && each.trim() ? new Fresh(each) : each,
    );
  if (typeof sample === 'number') return [0, -1, null, sample + 0.5, String(sample), 1, 1_000_001];
  if (/^-?\d+$/.test(sample))
    return ['0', '', '-1', `${sample}.5`, `${sample}abc`, `0${sample}`, '1', '1000001'];
  if (startsWithDay(sample)) return ['', 'soon', null, `2026-02-30${sample.slice(10)}`];
  if (isTimeOfDay(sample))
    return [
      ...[15, -15, 1].flatMap((minutes) => shiftedTime(sample, minutes)),
      '',
      '00:00',
      '23:45',
      '25:00',
      null,
    ];
  return [
    ...['', ' ', sample.toUpperCase(), ` ${sample} `, `${sample} ${AWKWARD_TEXT}`, null, 'ÉCOLE', '.'],
    `\t${sample}\n`,
    ...[`${sample}\nmore`, sample.padEnd(LONG_TEXT), sample.padStart(LONG_TEXT, 'a'), '%', 7],
    ...[sample.toLowerCase(), 'école', '\t', `${sample}  and   more`, '_'],
  ];
}

/** Lists in place of one that has this item. A bad item follows a good one, so that a partial write shows. */
export function commonLists(item: Value, triggers: Leaf[], limits: number[]): Value[] {
  const numbered = (at: number) =>
    typeof item === 'string'
      ? `${item}${at}`
      : item instanceof Fresh
        ? new Fresh(`${at}x${item.text}`)
        : item;
  const ofLength = (length: number) => Array.from({ length }, (_, at) => numbered(at));
  const seconds = [...triggers.slice(0, 1), null, '', ...triggers.slice(1, 2), item];
  const lengths = limits.filter((limit) => limit < LONG_LIST).flatMap((limit) => [limit + 1, limit]);
  return [
    ...seconds.map((second) => [item, second]),
    [],
    ofLength(3).reverse(),
    ...lengths.map(ofLength),
    item,
    null,
  ];
}
