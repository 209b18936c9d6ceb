// Changes several inputs of one request together. A price or a filter is often wrong only for some pairs of values.
import {
  Flow,
  Fresh,
  leavesOf,
  nameAt,
  type AppKnowledge,
  type Leaf,
  type Path,
  type Random,
  type Step,
} from '../../source/index.ts';
import { inTypeOf, type RequestInputs } from './request-inputs.ts';
import { pairsAmong } from './spans.ts';

/** The chance that an input gets another value, and that one which the request lacks is added. */
const [CHANGE_CHANCE, ADD_CHANCE] = [0.6, 0.3];

/** The request with some inputs set to other values that the app has accepted or shown under their names. */
export function withKnownValues(
  { present, missing, withInputs }: RequestInputs,
  knowledge: AppKnowledge,
  random: Random,
): Step {
  const drawn = ([path, leaf]: [Path, Leaf]): [Path, Leaf] => {
    const values = knowledge.valuesOf(nameAt(path)).filter((each) => each !== '');
    const others = leaf instanceof Fresh ? [] : values.flatMap((each) => inTypeOf(leaf, each));
    return [path, random.pick(others) ?? leaf];
  };
  const inputs = [
    ...[...present.values()].map((input) => (random.chance(CHANGE_CHANCE) ? drawn(input) : input)),
    ...missing.filter(() => random.chance(ADD_CHANCE)).map(drawn),
  ];
  // An end before its start would only be refused.
  const original = [...present.values(), ...missing];
  const ordered = pairsAmong(original).flatMap(({ early, late }) => {
    const [first, last] = inputs
      .flatMap(([path, leaf]) => (path === early.path || path === late.path ? [leaf as string] : []))
      .sort();
    return first && last ? [[early.path, first] as [Path, Leaf], [late.path, last] as [Path, Leaf]] : [];
  });
  return withInputs([...inputs, ...ordered]);
}

/** The request with the inputs that it shares with a witness, if there are several. A bug may need them together. */
export function withInputsOf({ query, body }: Step, { present, withInputs }: RequestInputs): Step[] {
  const shared = leavesOf({ query, body: body ?? {} }).flatMap(([path, leaf]): [Path, Leaf][] => {
    const [own, sample = null] = present.get(nameAt(path)) ?? [];
    return own && !(leaf instanceof Flow) ? inTypeOf(sample, leaf).map((each) => [own, each]) : [];
  });
  return shared.length > 1 ? [withInputs(shared)] : [];
}
