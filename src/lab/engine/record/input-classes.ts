// Tells ordinary inputs from odd ones. A report cannot be expected to say what right code does with an odd input.
import { Flow, Fresh, inputsOf, nameAt, type Leaf, type Script, type Step } from '../../source/index.ts';

/** The kind of a value, as far as code tends to treat kinds differently. */
export function classOfInput(leaf: Leaf): string {
  if (leaf instanceof Flow) return 'reference';
  if (leaf instanceof Fresh) return classOfInput(leaf.text);
  if (leaf === null || typeof leaf === 'boolean') return leaf === null ? 'null' : 'boolean';
  if (typeof leaf === 'number')
    return !Number.isInteger(leaf) ? 'fraction' : leaf > 0 ? 'positive' : leaf < 0 ? 'negative' : 'zero';
  if (!leaf.trim()) return 'blank';
  if (/^-?\d+(\.\d+)?$/.test(leaf)) return `${classOfInput(Number(leaf))} as text`;
  const day = /^\d{4}-\d\d-\d\d(?=T|$)/.exec(leaf)?.[0];
  // Date rolls the 30th of February over into March.
  if (day && new Date(day).toJSON()?.startsWith(day)) return day === leaf ? 'day' : 'instant';
  return 'text';
}

const classesOf = (step: Step) =>
  inputsOf(step).flatMap(([path, leaf]) =>
    path[0] === 'body' || path[0] === 'query' ? [{ name: nameAt(path), kind: classOfInput(leaf) }] : [],
  );

/** Returns a function that gives a step's inputs of a kind which no example gives under their name. */
export function oddInputFinder(examples: Script[]): (step: Step) => { name: string; kind: string }[] {
  const seen = new Set(
    examples
      .flat()
      .flatMap(classesOf)
      .map(({ name, kind }) => `${kind} ${name}`),
  );
  return (step) => classesOf(step).filter(({ name, kind }) => !seen.has(`${kind} ${name}`));
}
