// Whether a harness reads its input, from inputs that each ran many times in a shuffled order. A clock, chance or
// kept state may hit any edge, but not in all runs of one input and in none of another's.
import type { InputUse } from '../../../contract/harness.ts';

/** The first is not compared. Chance alone splits a feature between two inputs less than once in 10^10 tries. */
export const REPEATS = 20;

/** So many edges on so few paths are branches that the input does not decide: it only lets fixed work run. */
const SWITCH = { edges: 10, paths: 3 };

/** An input's length, and libFuzzer's features in each of its runs, in order. */
export interface InputFeatures {
  length: number;
  runs: Set<number>[];
}

export interface InputUsage {
  use: Exclude<InputUse, 'compared'>;
  /** Edges that the bytes of an input decide. */
  steeredEdges: number;
  steadyShare: number;
}

const edgesOf = (features: Iterable<number>) => new Set([...features].map((feature) => feature >> 3));

function tally(runs: Set<number>[]) {
  const counts = new Map<number, number>();
  for (const run of runs) for (const each of run) counts.set(each, (counts.get(each) ?? 0) + 1);
  return {
    ever: counts,
    always: new Set([...counts.keys()].filter((each) => counts.get(each) === runs.length)),
  };
}

/** Features that one of the inputs always has, and another never. */
function separating(inputs: ReturnType<typeof tally>[]): number[] {
  const candidates = new Set(inputs.flatMap(({ always }) => [...always]));
  return [...candidates].filter((feature) => inputs.some(({ ever }) => !ever.has(feature)));
}

/** Code behind a cache runs for each new input and for no repeat. A cache by length would know half of them. */
function remembers(inputs: InputFeatures[]): boolean {
  const later = tally(inputs.flatMap(({ runs }) => runs.slice(1))).ever;
  const first = tally(inputs.flatMap(({ runs }) => runs.slice(0, 1))).ever;
  const lengths = new Set(inputs.map(({ length }) => length)).size;
  const enough = Math.max(16, lengths + 1, inputs.length * 0.75);
  return [...first].some(([feature, count]) => count >= enough && !later.has(feature));
}

export function readingOf(inputs: InputFeatures[]): InputUsage {
  // An input's first run may set up what later ones find ready.
  const tallies = inputs.map(({ length, runs }) => ({ length, ...tally(runs.slice(1)) }));
  const steered = [...new Set(inputs.map(({ length }) => length))].flatMap((length) =>
    separating(tallies.filter((each) => each.length === length)),
  );

  const byEdge = inputs.map(({ runs }) => tally(runs.slice(1).map(edgesOf)));
  const all = new Set(byEdge.flatMap(({ ever }) => [...ever.keys()]));
  const unsteady = new Set(
    byEdge.flatMap(({ ever, always }) => [...ever.keys()].filter((edge) => !always.has(edge))),
  );
  const steeredEdges = edgesOf(steered).size;
  const paths = new Set(tallies.map(({ always }) => steered.filter((each) => always.has(each)).join())).size;
  function use(): InputUsage['use'] {
    if (remembers(inputs)) return 'steers';
    if (steeredEdges >= SWITCH.edges && paths <= SWITCH.paths) return 'switches';
    if (steeredEdges) return 'steers';
    return separating(tallies).length ? 'length' : 'ignored';
  }
  return {
    use: use(),
    steeredEdges,
    steadyShare: all.size ? 1 - unsteady.size / all.size : 1,
  };
}
