// Decides whether a harness reads its input, from inputs that each ran many times in shuffled order. A clock,
// randomness or leftover state may hit any edge, but will not hit it in every run of one input and in no run of
// another.
import type { InputUse } from '../../../contract/harness.ts';

/**
 * Runs per input, of which the first is not compared. Chance alone separates two inputs by a feature less than once in
 * 10^10 tries.
 */
export const REPEATS = 20;

/**
 * With this many edges on this few paths, the input only turns fixed work on or off, and does not steer its branches.
 */
const ON_OFF_SWITCH = { edges: 10, paths: 3 };

/** An input's length, and libFuzzer's features in each of its runs, in order. */
export interface InputFeatures {
  length: number;
  runs: Set<number>[];
}

export interface InputUsage {
  use: Exclude<InputUse, 'compared'>;
  /** The number of edges that depend on an input's bytes. */
  steeredEdges: number;
  steadyShare: number;
}

const featureEdges = (features: Iterable<number>) => new Set([...features].map((feature) => feature >> 3));

function tally(runs: Set<number>[]) {
  const counts = new Map<number, number>();
  for (const run of runs) for (const each of run) counts.set(each, (counts.get(each) ?? 0) + 1);
  return {
    ever: counts,
    always: new Set([...counts.keys()].filter((each) => counts.get(each) === runs.length)),
  };
}

/** Returns the features that one input always has and another never has. */
function separatingFeatures(inputs: ReturnType<typeof tally>[]): number[] {
  const candidates = new Set(inputs.flatMap(({ always }) => [...always]));
  return [...candidates].filter((feature) => inputs.some(({ ever }) => !ever.has(feature)));
}

/**
 * Whether some code runs for each new input but never for a repeat, as code behind a cache does. The threshold rules
 * out a cache keyed by length, which would miss for at most half of the inputs.
 */
function cachesInputs(inputs: InputFeatures[]): boolean {
  const later = tally(inputs.flatMap(({ runs }) => runs.slice(1))).ever;
  const first = tally(inputs.flatMap(({ runs }) => runs.slice(0, 1))).ever;
  const lengths = new Set(inputs.map(({ length }) => length)).size;
  const enough = Math.max(16, lengths + 1, inputs.length * 0.75);
  return [...first].some(([feature, count]) => count >= enough && !later.has(feature));
}

export function analyseInputUse(inputs: InputFeatures[]): InputUsage {
  // Skip each input's first run, which may initialise state that later runs reuse.
  const tallies = inputs.map(({ length, runs }) => ({ length, ...tally(runs.slice(1)) }));
  const steered = [...new Set(inputs.map(({ length }) => length))].flatMap((length) =>
    separatingFeatures(tallies.filter((each) => each.length === length)),
  );

  const byEdge = inputs.map(({ runs }) => tally(runs.slice(1).map(featureEdges)));
  const all = new Set(byEdge.flatMap(({ ever }) => [...ever.keys()]));
  const unsteady = new Set(
    byEdge.flatMap(({ ever, always }) => [...ever.keys()].filter((edge) => !always.has(edge))),
  );
  const steeredEdges = featureEdges(steered).size;
  const paths = new Set(tallies.map(({ always }) => steered.filter((each) => always.has(each)).join())).size;
  function use(): InputUsage['use'] {
    if (cachesInputs(inputs)) return 'steers';
    if (steeredEdges >= ON_OFF_SWITCH.edges && paths <= ON_OFF_SWITCH.paths) return 'switches';
    if (steeredEdges) return 'steers';
    return separatingFeatures(tallies).length ? 'length' : 'ignored';
  }
  return {
    use: use(),
    steeredEdges,
    steadyShare: all.size ? 1 - unsteady.size / all.size : 1,
  };
}
