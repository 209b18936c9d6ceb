// Tells ordinary inputs from odd ones. A report cannot be expected to say what right code does with an odd input.
import {
  Flow,
  Fresh,
  isLeaf,
  nameAt,
  type Leaf,
  type Path,
  type Script,
  type Step,
  type Value,
} from '../../source/index.ts';
import { LONG_TEXT } from './scenarios/common-values.ts';

/** Stands for the name of an id in a request's path. */
export const ID_IN_PATH = 'path';

/** The kind of a value, as far as code tends to treat kinds differently. */
export function classOfInput(leaf: Leaf): string {
  if (leaf instanceof Flow) return leaf.prefix ? 'altered id' : 'reference';
  if (leaf instanceof Fresh) return classOfInput(leaf.text);
  if (leaf === null || typeof leaf === 'boolean') return leaf === null ? 'null' : 'boolean';
  if (typeof leaf === 'number')
    return !Number.isInteger(leaf) ? 'fraction' : leaf > 0 ? 'positive' : leaf < 0 ? 'negative' : 'zero';
  if (!leaf.trim()) return 'blank';
  if (leaf.length >= LONG_TEXT) return 'long';
  if (/^-?\d+(\.\d+)?$/.test(leaf)) return `${classOfInput(Number(leaf))} as text`;
  const day = /^\d{4}-\d\d-\d\d(?=T|$)/.exec(leaf)?.[0];
  // Date rolls the 30th of February over into March.
  if (day && new Date(day).toJSON()?.startsWith(day)) return day === leaf ? 'day' : 'instant';
  return 'text';
}

export interface ClassedInput {
  name: string;
  kind: string;
  /** The value, unless it differs from run to run. */
  json?: string;
}

function classesIn(value: Value, path: Path): ClassedInput[] {
  if (isLeaf(value))
    return [
      {
        name: nameAt(path),
        kind: `${typeof path.at(-1) === 'number' ? 'listed ' : ''}${classOfInput(value)}`,
        json: value instanceof Flow || value instanceof Fresh ? undefined : JSON.stringify(value),
      },
    ];
  if (Array.isArray(value) && !value.length) return [{ name: nameAt(path), kind: 'empty list', json: '[]' }];
  return (Array.isArray(value) ? [...value.entries()] : Object.entries(value)).flatMap(([key, each]) =>
    classesIn(each, [...path, key]),
  );
}

/** A number with a leading zero or space, or with something after it, as in `3abc`. */
const isAlteredId = (segment: Leaf) =>
  segment instanceof Flow
    ? !!segment.prefix
    : typeof segment === 'string' && /^([0 ]\d+|\d+(\.\d+|[a-z]{1,3}))$/.test(segment);

const classesOf = ({ path, tail, query, body = {} }: Step): ClassedInput[] => [
  ...classesIn({ query, body }, []),
  ...(tail || path.some(isAlteredId) ? [{ name: ID_IN_PATH, kind: 'altered id' }] : []),
];

/** Returns a function that gives a step's odd inputs. Most are those of a kind which no example has under their name. */
export function oddInputFinder(examples: Script[]): (step: Step) => ClassedInput[] {
  const kindsByName = new Map<string, Set<string>>();
  for (const { name, kind } of examples.flat().flatMap(classesOf))
    kindsByName.set(name, (kindsByName.get(name) ?? new Set<string>()).add(kind));
  function isOrdinary(name: string, kind: string): boolean {
    const seen = kindsByName.get(name);
    // A value from an earlier reply is one that the app gave, and where an example has one, any id may stand.
    if (kind.endsWith('reference') || (seen?.has('reference') && /^(positive|text)/.test(kind))) return true;
    // Exploring finds some inputs that no example has. Text may be junk there, but a page's number is not.
    return seen ? seen.has(kind) : /^(positive|day|instant|boolean)/.test(kind);
  }
  return (step) => classesOf(step).filter(({ name, kind }) => !isOrdinary(name, kind));
}
