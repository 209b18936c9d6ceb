// Says which values can stand in for each other in a request.
import {
  Flow,
  Fresh,
  leafText,
  mapInputs,
  startsWithDay,
  type Leaf,
  type Step,
} from '../../../source/index.ts';
import { isTimeOfDay } from './spans.ts';

type Kind = 'null' | 'boolean' | 'reference' | 'number' | 'day' | 'time' | 'text';

/** A number in a query is text, but stands for no word. A day may have a time after it. */
export function kindOfValue(leaf: Leaf): Kind {
  if (leaf === null) return 'null';
  if (leaf instanceof Flow) return 'reference';
  if (leaf instanceof Fresh) return 'text';
  if (typeof leaf === 'number') return 'number';
  const text = leafText(leaf);
  if (/^(true|false)$/.test(text)) return 'boolean';
  if (/^-?\d+(\.\d+)?$/.test(text)) return 'number';
  return startsWithDay(text) ? 'day' : isTimeOfDay(text) ? 'time' : 'text';
}

/** The value in the sample's form. It is alone in the list, if the two are of one kind. */
export function inFormOf(sample: Leaf, value: Leaf): Leaf[] {
  const kind = kindOfValue(sample);
  if (kind !== kindOfValue(value)) return [];
  const text = leafText(value);
  if (kind === 'number') return [typeof sample === 'number' ? Number(value) : text];
  if (kind === 'boolean') return [typeof sample === 'boolean' ? text === 'true' : text];
  if (kind !== 'day') return [value];
  const time = leafText(sample).slice(10);
  return [time && text.length > 10 ? text : text.slice(0, 10) + time];
}

export const distinctValues = <T>(values: T[]): T[] => [
  ...new Map(values.map((each) => [JSON.stringify(each), each])).values(),
];

/** Two letters that differ for each number up to 676. */
export const tagOf = (number: number): string =>
  String.fromCharCode(97 + (Math.floor(number / 26) % 26), 97 + (number % 26));

/** A script has one value for each unique text, so a request that is sent twice in it needs another text. */
export const withTaggedTexts = (
  step: Step,
  tag: string,
  isSpared: (text: Fresh) => boolean = () => false,
): Step =>
  mapInputs(step, (leaf) =>
    leaf instanceof Fresh && !isSpared(leaf)
      ? new Fresh(leaf.text.replace(/@|\s*$/, `${/\p{Ll}/u.test(leaf.text) ? tag : tag.toUpperCase()}$&`))
      : leaf,
  );
