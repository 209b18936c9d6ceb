// From the variations tried near the witnesses, picks those that would catch a fix that is too narrow or too wide.
import { seenIn } from '../../engine/index.ts';
import { inputsOf, jsonText, look, renumbered, type Script, type View } from '../../source/index.ts';
import type { Comparison } from './compare.ts';

const MAX_EXTRA_WITNESSES = 2;
const [MAX_CONTROLS_BY_REPLY, MAX_CONTROLS_BY_INPUT] = [3, 2];

/** A script, and the part of its last reply to look at. */
export interface Witness {
  script: Script;
  view: View;
}

/** A variation of `origin`. */
export type Variation = Comparison & { origin: Witness };

/**
 * Returns extra witnesses in which the site sees a different value. If it saw the same value in every witness, a stub
 * that is right for that value alone would pass them all.
 */
export function witnessesWithOtherValues(
  variations: Comparison[],
  known: Comparison[],
  incidental: Set<string>,
): Comparison[] {
  const found: Comparison[] = [];
  for (const [code, values] of seenIn(known[0]?.wrong ?? [])) {
    const seesOtherValue = ({ view, wrong }: Comparison) =>
      !!view &&
      !!seenIn(wrong)
        .get(code)
        ?.some((value) => !values.includes(value));
    const isAlwaysSame = !incidental.has(code) && ![...known, ...found].some(seesOtherValue);
    const witness = isAlwaysSame && variations.find(seesOtherValue);
    if (witness && found.push(witness) === MAX_EXTRA_WITNESSES) break;
  }
  return found;
}

/** If a variation changes the value of exactly one input of its origin, returns that input's name. */
function changedInput({ script, origin }: Variation): string | undefined {
  const [now = [], was = []] = [script, origin.script].map((steps) =>
    steps.flatMap(inputsOf).map(([path, leaf]) => ({ name: String(path), value: JSON.stringify(leaf) })),
  );
  if (now.length !== was.length || now.some(({ name }, at) => name !== was[at]?.name)) return undefined;
  const [only, another] = now.filter(({ value }, at) => value !== was[at]?.value);
  return another ? undefined : only?.name;
}

/**
 * Picks controls from variations that the bug does not affect: some with distinct replies, and some that each change a
 * different input of a witness.
 */
export function neighbourControls(unaffected: Variation[]): Witness[] {
  const firstOfEach = (keyOf: (each: Variation) => string | undefined, max: number) => {
    const firsts = new Map<string, Variation>();
    for (const each of unaffected) {
      const key = keyOf(each);
      if (key !== undefined && firsts.size < max && !firsts.has(key)) firsts.set(key, each);
    }
    return [...firsts.values()];
  };
  const statusOf = ({ right }: Variation) => right.at(-1)?.status ?? 400;
  const picked = [
    ...firstOfEach(
      (each) => `${statusOf(each)} ${jsonText(look(each.right.at(-1), each.origin.view))}`,
      MAX_CONTROLS_BY_REPLY,
    ),
    ...firstOfEach((each) => (statusOf(each) < 400 ? changedInput(each) : undefined), MAX_CONTROLS_BY_INPUT),
  ];
  return [...new Set(picked)].map(({ script, origin }) => ({
    script: renumbered(script),
    view: origin.view,
  }));
}
