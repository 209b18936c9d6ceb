// Sends requests whose inputs all come from one row that the app starts with: a review by an order's customer, of a product in
// that order. Values that are drawn apart almost never meet like that.
import {
  isIdName,
  isIdOf,
  isIdSegment,
  keyOfScript,
  leafText,
  leavesOf,
  nameAt,
  routeOf,
  withNeeds,
  type Json,
  type Leaf,
  type Step,
} from '../../../source/index.ts';
import { nounBefore } from './own-rows.ts';
import { inputsOfRequest, withInputValues } from './request-inputs.ts';
import { DISTANCE, type Base } from './scope.ts';
import { inTurns, type ScenarioTools } from './sweep.ts';
import { inFormOf, kindOfValue, tagOf, withTaggedTexts } from './value-kinds.ts';

const MAX_PER_ROW = 3;

/** One input of a request: the fields of a row that it may take its value from, and how to set it. */
interface Slot {
  takes: (name: string, leaf: Leaf) => boolean;
  set: (step: Step, leaf: Leaf) => Step;
}

export async function joinSeededRows(bases: Base[], share: number, tools: ScenarioTools): Promise<void> {
  const { writer, values } = tools;
  const close = bases.filter(({ distance, isSecond }) => distance < DISTANCE.nearby && !isSecond);
  const end = writer.cost + share;
  for (const { lead, step } of close) {
    const slots = slotsOf(step, tools);
    const joined = inTurns(values.rows.map((row) => joinedWith(step, slots, row)));
    const distinct = [...new Map(joined.map((each) => [keyOfScript([each]), each])).values()];
    const limit = writer.cost + (end - writer.cost) * (close.at(-1)?.step === step ? 1 : 0.7);
    const scenario = distinct.length
      ? await writer.open(withNeeds(lead.script, step).slice(0, -1))
      : undefined;
    for (const [at, each] of distinct.entries())
      if (writer.cost < limit) await scenario?.send(withTaggedTexts(each, tagOf(at)));
  }
}

function slotsOf(step: Step, { values }: ScenarioTools): Slot[] {
  const inPath = step.path.flatMap((segment, at): Slot[] => {
    const noun = nounBefore(step, at) ?? '';
    const set = (one: Step, id: Leaf) => ({
      ...one,
      path: one.path.with(at, leafText(id)),
      route: routeOf(step),
    });
    return isIdSegment(segment) ? [{ takes: (name) => name !== 'id' && isIdOf(noun, name), set }] : [];
  });
  const named = inputsOfRequest(step, values.knowledge)
    .present.filter(
      ([path, sample]) => isIdName(nameAt(path)) || ['text', 'day'].includes(kindOfValue(sample)),
    )
    .map(([path, sample]): Slot => ({
      takes: (name, leaf) => name === nameAt(path) && (isIdName(name) || inFormOf(sample, leaf).length > 0),
      set: (one, leaf) => withInputValues(one, [[path, leaf]]),
    }));
  return [...inPath, ...named];
}

/** The request with the row's values, if it has some for two inputs or more. A row may have several for one, as an order has products. */
function joinedWith(step: Step, slots: Slot[], row: Json): Step[] {
  const leaves = leavesOf(row).filter(([, leaf]) => leaf !== null);
  const found = slots
    .map(({ takes, set }) => ({ set, all: leaves.filter(([path, leaf]) => takes(nameAt(path), leaf)) }))
    .filter(({ all }) => all.length);
  const length =
    found.length > 1 ? Math.min(MAX_PER_ROW, Math.max(...found.map(({ all }) => all.length))) : 0;
  return Array.from({ length }, (_, at) =>
    found.reduce((one, { set, all }) => set(one, all[at % all.length]?.[1] ?? null), step),
  );
}
