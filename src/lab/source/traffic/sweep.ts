// Witnesses that grow from one another share its accident: if all have a leading space, `trimStart` passes for
// `trim`. A sweep goes back to a value that shows nothing, and leaves it in every direction.
import { inputsOf, keyOfScript, mapInputs, nameAt, type Leaf, type Path, type Script } from './script.ts';

const DRAWS = 300;
const MOST_VALUES = 50;
const MOST_INPUTS = 2;

/** Two scripts with the same steps, of which only the first shows a bug. */
export type ScriptPair = [witness: Script, quiet: Script];

function decidingInput([witness, quiet]: ScriptPair): { index: number; path: Path } | undefined {
  const differing = quiet.flatMap((step, index) => {
    const other = witness[index];
    const before = new Set(other ? inputsOf(other).map((input) => JSON.stringify(input)) : []);
    return inputsOf(step)
      .filter((input) => !before.has(JSON.stringify(input)))
      .map(([path]) => ({ index, path }));
  });
  return differing.length === 1 ? differing[0] : undefined;
}

/** For pairs that differ in one input: the quiet script, with that input at each value that `near` gives. */
export function varyAlongInput(pairs: ScriptPair[], near: (name: string, leaf: Leaf) => Leaf): Script[] {
  const byInput = new Map<string, Script[]>();
  const ranked = pairs.map((pair) => ({ pair, rank: plainness(pair[1]) })).sort((a, b) => b.rank - a.rank);
  for (const { pair } of ranked) {
    const input = decidingInput(pair);
    const key = JSON.stringify(input);
    if (!input || byInput.has(key) || byInput.size >= MOST_INPUTS) continue;
    const nudge = (leaf: Leaf, path: Path) =>
      String(path) === String(input.path) ? near(nameAt(path), leaf) : leaf;
    const scripts = Array.from({ length: DRAWS }, () =>
      pair[1].map((step, index) => (index === input.index ? mapInputs(step, nudge) : step)),
    );
    const distinct = new Map(scripts.map((script) => [keyOfScript(script), script]));
    byInput.set(key, [...distinct.values()].slice(0, MOST_VALUES));
  }
  return [...byInput.values()].flat();
}

/** 0, less one for each text that is empty or full of signs. Those hide what a change does, and read badly. */
export function plainness(script: Script): number {
  const texts = script.flatMap(inputsOf).flatMap(([, leaf]) => (typeof leaf === 'string' ? [leaf] : []));
  return -texts.filter((text) => !/^\w([\w :./-]*\w)?$/.test(text)).length;
}
