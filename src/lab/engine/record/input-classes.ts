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

/** The kind of a value, as far as code tends to treat kinds differently. */
export function classOfInput(leaf: Leaf): string {
  if (leaf instanceof Flow) return 'reference';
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

function classesIn(value: Value, path: Path): { name: string; kind: string }[] {
  if (isLeaf(value))
    return [
      {
        name: nameAt(path),
        kind: `${typeof path.at(-1) === 'number' ? 'listed ' : ''}${classOfInput(value)}`,
      },
    ];
  if (Array.isArray(value) && !value.length) return [{ name: nameAt(path), kind: 'empty list' }];
  return (Array.isArray(value) ? [...value.entries()] : Object.entries(value)).flatMap(([key, each]) =>
    classesIn(each, [...path, key]),
  );
}

const classesOf = ({ query, body = {} }: Step) => classesIn({ query, body }, []);

/** Returns a function that gives a step's inputs of a kind which no example gives under their name. */
export function oddInputFinder(examples: Script[]): (step: Step) => { name: string; kind: string }[] {
  const seen = new Set(
    examples
      .flat()
      .flatMap(classesOf)
      .map(({ name, kind }) => `${kind} ${name}`),
  );
  // A value from an earlier reply is one that the app gave, and where an example has one, any id may stand.
  const isOrdinary = (name: string, kind: string) =>
    seen.has(`${kind} ${name}`) ||
    kind.endsWith('reference') ||
    (/^(positive|text)/.test(kind) && seen.has(`reference ${name}`));
  return (step) => classesOf(step).filter(({ name, kind }) => !isOrdinary(name, kind));
}
