// Witnesses and probes for a lost limit in code that runs at load. No request's value is seen there, so no guard can
// make a wrong fix. The same limit with another number does.
import { treeFile, type Tree } from '../../core/index.ts';
import type { Lead } from '../../engine/index.ts';
import {
  Flow,
  Fresh,
  inputsOf,
  keeping,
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
import { isSound, type Comparison } from './compare.ts';
import type { Witness } from './edges.ts';

const NUMBER = /(?<![\w.])\d[\d_]*(?![\w.])/g;
const MOST_INPUTS = 6;
const MOST_CHARS = 20_000;
/** How far each witness goes past the limit. The report gets the furthest, which the stub alone mends. */
const PAST = { above: [20, 10, 1], below: [-3, -2, -1] };

/** A number in the right code that the wrong code lacks. */
export interface Limit {
  value: number;
  /** Offsets in the clean file. */
  start: number;
  end: number;
}

export interface LostLimit extends Limit {
  /** The input that it holds, and how. */
  name: string;
  side: keyof typeof PAST;
  isLength: boolean;
}

export function limitOf({ start, end, wrong }: Site, text: string): Limit | undefined {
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
  // A limit is given as an argument or an option. An operand is none.
  if (!lost || !/[(,:]\s*$/.test(right.slice(0, lost.index))) return undefined;
  const at = start + lost.index;
  return { value: Number(lost[0].replaceAll('_', '')), start: at, end: at + lost[0].length };
}

function sized(leaf: Leaf, size: number): Leaf | undefined {
  if (typeof leaf === 'number') return size;
  const text = leaf instanceof Fresh ? leaf.text : leaf;
  if (typeof text !== 'string') return undefined;
  if (/^\d+$/.test(text)) return String(size);
  return size < 0 || size > MOST_CHARS
    ? undefined
    : size < text.length
      ? text.slice(-size || text.length)
      : text.includes('@')
        ? text.padStart(size, 'a')
        : 'a'.repeat(size);
}

/** The inputs with these names, each in the shortest script that ends in a request with it. */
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
      const script = keeping(lead.script.with(-1, own), (each) => each === own);
      found.set(key, { script, path: String(path), name: nameAt(path), leaf });
    }
  }
  // A request that logs in is refused for so many reasons that it makes a poor report.
  const isLogin = ({ script }: { script: Script }) =>
    inputsOf(script.at(-1) as Step).some(([path]) => /passw/i.test(nameAt(path)));
  return [...found.values()].sort((a, b) => Number(isLogin(a)) - Number(isLogin(b))).slice(0, MOST_INPUTS);
}

/** Finds an input that clean code takes at the limit and refuses past it, where the bug makes a difference. */
export async function acrossLimit(
  limit: Limit,
  names: string[],
  leads: Lead[],
  knowledge: AppKnowledge,
  compare: (scripts: Script[]) => Promise<Comparison[]>,
): Promise<{ limit: LostLimit; witnesses: Witness[]; control: Witness } | undefined> {
  const trials = inputsNamed(names, leads, knowledge).flatMap(({ script, path, name, leaf }) =>
    (['above', 'below'] as const).flatMap((side) => {
      const values = [...PAST[side], 0].flatMap((past) => sized(leaf, limit.value + past) ?? []);
      const scripts = values.map((value) =>
        renumbered(
          script.with(
            -1,
            mapInputs(script.at(-1) as Step, (old, at) => (String(at) === path ? value : old)),
          ),
        ),
      );
      const isLength = typeof values[0] === 'string' && !/^-?\d+$/.test(values[0]);
      return values.length > PAST[side].length ? { scripts, limit: { ...limit, name, side, isLength } } : [];
    }),
  );
  const results = trials.length ? await compare(trials.flatMap(({ scripts }) => scripts)) : [];
  for (const trial of trials) {
    const past = results.splice(0, trial.scripts.length);
    const edge = past.pop() as Comparison;
    const isRefused = (each: Comparison) =>
      isSound(each) && each.view === STATUS && (each.right.at(-1)?.status ?? 0) >= 400;
    // Only its status counts: its id differs once the buggy app has stored what went past the limit.
    if (!past.every(isRefused) || edge.view === STATUS || (edge.right.at(-1)?.status ?? 400) >= 400) continue;
    const witnessOf = ({ script }: Comparison) => ({ script, view: STATUS });
    return { limit: trial.limit, witnesses: past.map(witnessOf), control: witnessOf(edge) };
  }
  return undefined;
}

/** The clean tree with a limit that stops only the first witness, and with one that stops all but the last. */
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
  return { stub: loosened(PAST[side][1]), partial: loosened(PAST[side][2]) };
}

/** The bug erased the number, so a fair report gives it. */
export const limitText = ({ name, side, value, isLength }: LostLimit): string =>
  `\`${name}\` should ${isLength ? 'have' : 'be'} at ${side === 'above' ? 'most' : 'least'} ${value}${isLength ? ' characters' : ''}.`;
