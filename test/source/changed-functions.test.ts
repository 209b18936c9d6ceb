import { expect, test } from 'vitest';
import { changedFunctions } from '../../src/lab/source/shape/functions.ts';
import { parse } from '../../src/lab/source/shape/syntax.ts';

const FILE = `import { floor, round } from './numbers.js';
const LIMIT = 10;

function helper(n) { /*helper*/ return floor(n); }

export function outer(n, step = 1) { /*outer*/
  return [n].map((each) => { /*inner*/ return helper(each) + step; });
}

export const other = (n) => { /*other*/ return round(n) + Math.min(n, LIMIT); };
`;

/** The names in the comments that open the changed bodies. */
function changedBy(...edits: [string | RegExp, string][]): (string | undefined)[] | undefined {
  const after = edits.reduce((text, [from, to]) => text.replace(from, to), FILE);
  expect(after).not.toBe(FILE);
  return changedFunctions(parse('a.js', FILE), parse('a.js', after))?.map(
    (start) => /\/\*(\w+)/.exec(FILE.slice(start))?.[1],
  );
}

test('an edit belongs to the innermost function whose body holds it', () => {
  expect(changedBy(['+ step', '- step'])).toEqual(['inner']);
  expect(changedBy(['(each) =>', '(each, step) =>'])).toEqual(['outer']);
  expect(changedBy(['floor(n)', 'n'], ['Math.min', 'Math.max'])).toEqual(['helper', 'other']);
});

test('a name that is added, removed or bound anew changes each function that uses it', () => {
  expect(changedBy(['floor, round', 'ceil, floor, round'], ['floor(n)', 'ceil(n)'])).toEqual(['helper']);
  expect(changedBy(['floor, round', 'floor, ceil as round'])).toEqual(['other']);
  expect(changedBy([/function helper.*\n\n/, ''])).toEqual(['inner']);
  expect(changedBy([/$/, '\nfunction Math() {}\n'])).toEqual(['other']);
});

test.each<[string, string | RegExp, string]>([
  ['a constant', '10', '11'],
  ["a top-level function's parameters", 'step = 1', 'step = 2'],
  ['the module that is imported', './numbers.js', './other.js'],
  ['a new import', /^/, "import { x } from './x.js';\n"],
  ['a new statement', /$/, 'outer(1);\n'],
  ['a new export', /$/, 'export function more() {}\n'],
  ['a syntax error', '+ step', '+ ('],
])('an edit of %s may act at load', (_, from, to) => {
  expect(changedBy([from, to])).toBeUndefined();
});
