// Picks, among requests that were tried near the witnesses, those that would catch a fix which is too narrow or too wide.
import { seenIn } from '../../engine/index.ts';
import { inputsOf, jsonText, look, renumbered, type Script, type View } from '../../source/index.ts';
import type { Comparison } from './compare.ts';

const MOST_SLIPS = 2;
const [MOST_SIDES, MOST_INPUTS] = [3, 2];

/** A script, and the part of its last reply to look at. */
export interface Witness {
  script: Script;
  view: View;
}

/** A variation of `origin`. */
export type Variation = Comparison & { origin: Witness };

/**
 * If the site sees one value in every witness, a stub that is right for that value alone slips past them all.
 * Answers with witnesses in which it sees another.
 */
export function slipsIn(tries: Comparison[], known: Comparison[], incidental: Set<string>): Comparison[] {
  const found: Comparison[] = [];
  for (const [code, values] of seenIn(known[0]?.wrong ?? [])) {
    const escapes = ({ view, wrong }: Comparison) =>
      !!view &&
      !!seenIn(wrong)
        .get(code)
        ?.some((value) => !values.includes(value));
    const slips = !incidental.has(code) && ![...known, ...found].some(escapes);
    const witness = slips && tries.find(escapes);
    if (witness && found.push(witness) === MOST_SLIPS) break;
  }
  return found;
}

/** The one input of its origin to which a try gives another value, if it changes nothing else. */
function changedInput({ script, origin }: Variation): string | undefined {
  const [now = [], was = []] = [script, origin.script].map((steps) =>
    steps.flatMap(inputsOf).map(([path, leaf]) => ({ name: String(path), value: JSON.stringify(leaf) })),
  );
  if (now.length !== was.length || now.some(({ name }, at) => name !== was[at]?.name)) return undefined;
  const [only, another] = now.filter(({ value }, at) => value !== was[at]?.value);
  return another ? undefined : only?.name;
}

/** Controls from tries that show no difference: some with different replies, and one for each input of a witness. */
export function neighboursIn(quiet: Variation[]): Witness[] {
  const firstOfEach = (keyOf: (each: Variation) => string | undefined, most: number) => {
    const firsts = new Map<string, Variation>();
    for (const each of quiet) {
      const key = keyOf(each);
      if (key !== undefined && firsts.size < most && !firsts.has(key)) firsts.set(key, each);
    }
    return [...firsts.values()];
  };
  const statusOf = ({ right }: Variation) => right.at(-1)?.status ?? 400;
  const picked = [
    ...firstOfEach(
      (each) => `${statusOf(each)} ${jsonText(look(each.right.at(-1), each.origin.view))}`,
      MOST_SIDES,
    ),
    ...firstOfEach((each) => (statusOf(each) < 400 ? changedInput(each) : undefined), MOST_INPUTS),
  ];
  return [...new Set(picked)].map(({ script, origin }) => ({
    script: renumbered(script),
    view: origin.view,
  }));
}
