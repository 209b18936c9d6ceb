// Witnesses and probes for a bug that removes a limit from code that runs at load time. Such code sees no request
// values, so a guard cannot make a wrong fix. Instead, the wrong fixes restore the limit with a different number.
import { treeFile, type Tree } from '../../core/index.ts';
import type { Lead } from '../../engine/index.ts';
import {
  Flow,
  Fresh,
  inputsOf,
  withNeeds,
  mapInputs,
  nameAt,
  renumbered,
  routeOf,
  STATUS,
  type AppKnowledge,
  type Leaf,
  type Script,
  type Site,
  type Step,
} from '../../source/index.ts';
import type { Witness } from './boundary-checks.ts';
import { setupSucceeded, type Comparison } from './compare.ts';

const NUMBER = /(?<![\w.])\d[\d_]*(?![\w.])/g;
const MAX_INPUTS = 6;
const MAX_CHARS = 20_000;
/**
 * How far each witness goes past the limit. The report uses the furthest, which is the only one that the stub fixes.
 */
const DISTANCES_PAST_LIMIT = { above: [20, 10, 1], below: [-3, -2, -1] };

/** A number in the right code that the wrong code lacks. */
export interface Limit {
  value: number;
  /** Offsets in the clean file. */
  start: number;
  end: number;
}

export interface LostLimit extends Limit {
  /** The name of the limited input. */
  name: string;
  side: keyof typeof DISTANCES_PAST_LIMIT;
  isLength: boolean;
}

export function findRemovedLimit({ start, end, wrong }: Site, text: string): Limit | undefined {
  const right = text.slice(start, end);
  const all = [...right.matchAll(NUMBER)];
  const kept = [...wrong.matchAll(NUMBER)].map(([digits]) => digits);
  if (all.length !== kept.length + 1) return undefined;
  let same = 0;
  while (same < wrong.length && right[same] === wrong[same]) same++;
  const lost = all.find(
    ({ index }, at) =>
      index >= same && String(all.toSpliced(at, 1).map(([digits]) => digits)) === String(kept),
  );
  // A limit is passed as an argument or an option. An operand does not count.
  if (!lost || !/[(,:]\s*$/.test(right.slice(0, lost.index))) return undefined;
  const at = start + lost.index;
  return { value: Number(lost[0].replaceAll('_', '')), start: at, end: at + lost[0].length };
}

function withSize(leaf: Leaf, size: number): Leaf | undefined {
  if (typeof leaf === 'number') return size;
  const text = leaf instanceof Fresh ? leaf.text : leaf;
  if (typeof text !== 'string') return undefined;
  if (/^\d+$/.test(text)) return String(size);
  return size < 0 || size > MAX_CHARS
    ? undefined
    : size < text.length
      ? text.slice(-size || text.length)
      : text.includes('@')
        ? text.padStart(size, 'a')
        : 'a'.repeat(size);
}

/** Finds the inputs with these names, each with the shortest script whose last request sends it. */
function inputsNamed(names: string[], leads: Lead[], { parameters }: AppKnowledge) {
  const found = new Map<string, { script: Script; path: string; name: string; leaf: Leaf }>();
  for (const lead of leads
    .filter(({ status }) => status < 400)
    .toSorted((a, b) => a.script.length - b.script.length)) {
    const last = lead.script.at(-1) as Step;
    const unsent = names
      .filter((name) => parameters.get(routeOf(last))?.has(name))
      .map((name) => [name, 1] as const);
    const step = { ...last, query: { ...Object.fromEntries(unsent), ...last.query } };
    for (const [path, leaf] of inputsOf(step)) {
      const key = `${routeOf(step)} ${String(path)}`;
      if (!names.includes(nameAt(path)) || leaf instanceof Flow || found.has(key)) continue;
      const own = path[0] === 'query' ? { ...last, query: { ...last.query, [nameAt(path)]: leaf } } : last;
      const script = withNeeds(lead.script.with(-1, own), own);
      found.set(key, { script, path: String(path), name: nameAt(path), leaf });
    }
  }
  // Logins go last: they are refused for so many reasons that they make poor reports.
  const isLogin = ({ script }: { script: Script }) =>
    inputsOf(script.at(-1) as Step).some(([path]) => /passw/i.test(nameAt(path)));
  return [...found.values()].sort((a, b) => Number(isLogin(a)) - Number(isLogin(b))).slice(0, MAX_INPUTS);
}

/**
 * Finds an input that clean code accepts at the limit and refuses past it, and for which buggy code gives another
 * status.
 */
export async function findLimitWitnesses(
  limit: Limit,
  names: string[],
  leads: Lead[],
  knowledge: AppKnowledge,
  compare: (scripts: Script[]) => Promise<Comparison[]>,
): Promise<{ limit: LostLimit; witnesses: Witness[]; control: Witness } | undefined> {
  const trials = inputsNamed(names, leads, knowledge).flatMap(({ script, path, name, leaf }) =>
    (['above', 'below'] as const).flatMap((side) => {
      const values = [...DISTANCES_PAST_LIMIT[side], 0].flatMap(
        (past) => withSize(leaf, limit.value + past) ?? [],
      );
      const scripts = values.map((value) =>
        renumbered(
          script.with(
            -1,
            mapInputs(script.at(-1) as Step, (old, at) => (String(at) === path ? value : old)),
          ),
        ),
      );
      const isLength = typeof values[0] === 'string' && !/^-?\d+$/.test(values[0]);
      return values.length > DISTANCES_PAST_LIMIT[side].length
        ? { scripts, limit: { ...limit, name, side, isLength } }
        : [];
    }),
  );
  const results = trials.length ? await compare(trials.flatMap(({ scripts }) => scripts)) : [];
  for (const trial of trials) {
    const past = results.splice(0, trial.scripts.length);
    const atLimit = past.pop() as Comparison;
    const isRefused = (each: Comparison) =>
      setupSucceeded(each) && each.view === STATUS && (each.right.at(-1)?.status ?? 0) >= 400;
    // Compare only the status at the limit: the id differs once the buggy app has stored the values past the limit.
    if (!past.every(isRefused) || atLimit.view === STATUS || (atLimit.right.at(-1)?.status ?? 400) >= 400)
      continue;
    const witnessOf = ({ script }: Comparison) => ({ script, view: STATUS });
    return { limit: trial.limit, witnesses: past.map(witnessOf), control: witnessOf(atLimit) };
  }
  return undefined;
}

/**
 * Returns the clean tree with a limit that refuses only the first witness (the stub), and with one that refuses all but
 * the last (the partial fix).
 */
export function looserLimits(
  clean: Tree,
  { file }: Site,
  { value, start, end, side }: LostLimit,
): { stub: Tree; partial: Tree } {
  const { bytes, executable } = clean.get(file) ?? treeFile('');
  const text = String(bytes);
  const loosened = (past = 0) =>
    new Map(clean).set(
      file,
      treeFile(`${text.slice(0, start)}${value + past}${text.slice(end)}`, executable),
    );
  return { stub: loosened(DISTANCES_PAST_LIMIT[side][1]), partial: loosened(DISTANCES_PAST_LIMIT[side][2]) };
}

/** States the limit for the report. The bug erased the number from the code, so a fair report must give it. */
export const limitText = ({ name, side, value, isLength }: LostLimit): string =>
  `\`${name}\` should ${isLength ? 'have' : 'be'} at ${side === 'above' ? 'most' : 'least'} ${value}${isLength ? ' characters' : ''}.`;
