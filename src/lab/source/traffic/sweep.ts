// Scripts that show a bug (witnesses) are derived from one another, and so share accidental features: if all have a
// leading space, `trimStart` passes for `trim`. This module starts again from a value that does not show the bug, and
// varies that value in every way.
import { inputsOf, keyOfScript, mapInputs, nameAt, type Leaf, type Path, type Script } from './script.ts';

const DRAWS = 300;
const MAX_VALUES = 50;
const MAX_INPUTS = 2;

/** Two scripts with the same steps, of which only the first shows a bug. */
export type ScriptPair = [witness: Script, unaffected: Script];

function decidingInput([witness, unaffected]: ScriptPair): { index: number; path: Path } | undefined {
  const differing = unaffected.flatMap((step, index) => {
    const other = witness[index];
    const before = new Set(other ? inputsOf(other).map((input) => JSON.stringify(input)) : []);
    return inputsOf(step)
      .filter((input) => !before.has(JSON.stringify(input)))
      .map(([path]) => ({ index, path }));
  });
  return differing.length === 1 ? differing[0] : undefined;
}

/**
 * For each pair that differs in one input, returns the script that shows no bug with that input at each value from
 * `near`.
 */
export function varyAlongInput(pairs: ScriptPair[], near: (name: string, leaf: Leaf) => Leaf): Script[] {
  const byInput = new Map<string, Script[]>();
  const ranked = pairs.map((pair) => ({ pair, rank: plainness(pair[1]) })).sort((a, b) => b.rank - a.rank);
  for (const { pair } of ranked) {
    const input = decidingInput(pair);
    const key = JSON.stringify(input);
    if (!input || byInput.has(key) || byInput.size >= MAX_INPUTS) continue;
    const varyInput = (leaf: Leaf, path: Path) =>
      String(path) === String(input.path) ? near(nameAt(path), leaf) : leaf;
    const scripts = Array.from({ length: DRAWS }, () =>
      pair[1].map((step, index) => (index === input.index ? mapInputs(step, varyInput) : step)),
    );
    const distinct = new Map(scripts.map((script) => [keyOfScript(script), script]));
    byInput.set(key, [...distinct.values()].slice(0, MAX_VALUES));
  }
  return [...byInput.values()].flat();
}

/**
 * A score: minus the number of texts that are empty or have special characters. Such texts obscure a bug and read
 * badly.
 */
export function plainness(script: Script): number {
  const texts = script.flatMap(inputsOf).flatMap(([, leaf]) => (typeof leaf === 'string' ? [leaf] : []));
  return -texts.filter((text) => !/^\w([\w :./-]*\w)?$/.test(text)).length;
}
