// The variants of one request. Most differ from it in a single input, so that an invalid variant has one fault.
import {
  allNear,
  envelopeOf,
  Flow,
  Fresh,
  isIdSegment,
  isLeaf,
  leavesOf,
  nameAt,
  routeOf,
  unknownId,
  valueAt,
  valuesAtLimits,
  withValue,
  type AppKnowledge,
  type Json,
  type Leaf,
  type Path,
  type Random,
  type Script,
  type Step,
  type Value,
} from '../../source/index.ts';
import { isWord } from './choices.ts';
import { withInputsOf, withKnownValues } from './combinations.ts';
import { commonLists, commonValues } from './common-values.ts';
import { inputsOfRequest, inTypeOf } from './request-inputs.ts';
import { spanVariants } from './spans.ts';

/** Of one request's inputs, and of the known values that are tried for one input. */
const [MAX_INPUTS, MAX_KNOWN_VALUES] = [16, 4];
const COMBINATIONS = 48;

const BOUND = /^(?:min|max)[_-]?(\w{2,})$/;

export interface InputVariants {
  /** The input's name. */
  name: string;
  /** A value that sets the bug off, ordinary values and the input's absence, then the common classes and both sides of each limit, then the other classes in a random order. */
  steps: Step[];
  /** So many of the first have a value that is ordinary or sets the bug off. */
  ordinary?: number;
  /** They get so many times the turns of a single input. */
  weight?: number;
  /** The reply says enough, so a write is not read back. */
  isUnread?: boolean;
  /** Set if the input holds a word, which may be one of a few. */
  withWord?: (word: string) => Step;
}

/** What the variants aim at. */
interface Targets {
  /** The numbers in the changed code. */
  limits: number[];
  /** Values that set the bug off. They are tried in every input, since other routes and fields may share the faulty code. */
  triggers: Leaf[];
  /** The last steps of the witnesses. A bug may need several of their inputs together. */
  witnesses?: Step[];
}

/** The values in the witnesses that no ordinary request has under their name. */
export const triggeringValues = (
  witnesses: Script[],
  knowledge: AppKnowledge,
): { name: string; leaf: Leaf }[] =>
  witnesses
    .flat()
    .filter(({ login }) => !login)
    .flatMap(({ query, body }) => leavesOf({ query, body: body ?? {} }))
    .map(([path, leaf]) => ({ name: nameAt(path), leaf }))
    .filter(
      ({ name, leaf }) =>
        !(leaf instanceof Flow || leaf instanceof Fresh || knowledge.valuesOf(name).includes(leaf)),
    );

export function variantsOfStep(
  step: Step,
  knowledge: AppKnowledge,
  { limits, triggers, witnesses = [] }: Targets,
  random: Random,
): InputVariants[] {
  const route = routeOf(step);
  const inputs = { query: step.query, body: step.body ?? null };
  const request = inputsOfRequest(step, knowledge);
  const { given, present, known, missing, withInputs } = request;
  const withInput = (path: Path, value: Value | undefined) => withInputs([[path, value]]);

  function variants(path: Path, given: Leaf, isGiven: boolean): InputVariants {
    const name = nameAt(path);
    const known = knowledge.valuesOf(name).filter((each) => typeof each === typeof given && each !== '');
    // The classes are those near an ordinary value, which a witness's own need not be.
    const sample = triggers.includes(given) ? (known[0] ?? given) : given;
    // A bound such as `maxPrice` is told from its neighbours only by a value that some item has.
    const bounded = BOUND.exec(name)?.[1]?.replace(/^./, (first) => first.toLowerCase());
    const ofItems = bounded ? knowledge.valuesOf(bounded).flatMap((each) => inTypeOf(sample, each)) : [];
    const ordinary = [
      ...new Set([
        ...random.shuffled(ofItems).slice(0, 2),
        ...(isGiven ? [] : [sample]),
        ...random.shuffled(known),
      ]),
    ]
      .filter((each) => !isGiven || each !== given)
      .slice(0, MAX_KNOWN_VALUES);
    const [trigger, ...otherTriggers] = triggers.flatMap((each) => inTypeOf(sample, each));
    const [common, atLimits] = [commonValues(name, sample), valuesAtLimits(sample, limits)];
    const first = [...(trigger === undefined ? [] : [trigger]), ...ordinary.slice(0, 2)];
    const values = [
      ...first,
      ...(isGiven && typeof path.at(-1) === 'string' ? [undefined] : []),
      ...common.slice(0, 8),
      ...atLimits.slice(0, 6),
      ...common.slice(8),
      ...otherTriggers,
      ...ordinary.slice(2),
      ...atLimits.slice(6),
      ...random.shuffled(allNear(name, sample, known)),
    ].filter((each) => (each !== null || path[0] === 'body') && !(isGiven && each === given));
    const steps = [...new Map(values.map((each) => [JSON.stringify(each), each])).values()].map((each) =>
      withInput(path, each),
    );
    const withWord = isWord(sample) ? (word: string) => withInput(path, word) : undefined;
    return { name, steps, ordinary: first.length, withWord };
  }

  const found = [
    ...[...present.values()].reverse().map(([path, leaf]) => variants(path, leaf, true)),
    ...missing.reverse().map(([path, leaf]) => variants(path, leaf, false)),
  ].slice(0, MAX_INPUTS);

  const lists = new Map(
    [...known, ...given].flatMap(([path]): [string, Path][] => {
      const list = path.slice(0, path.indexOf(0));
      return path[0] === 'body' && path.includes(0) ? [[String(list), list]] : [];
    }),
  );
  const listVariants = [...lists.values()].flatMap((path) => {
    const whole = [
      inputs,
      ...[...(knowledge.fields.get(route) ?? [])].flatMap(([name, values]) =>
        values.map((value) => ({ body: { [name]: value } })),
      ),
    ];
    const item = whole.map((each) => valueAt(each as Json, [...path, 0])).find((each) => each !== undefined);
    if (item === undefined) return [];
    return {
      name: nameAt(path),
      steps: commonLists(item, triggers, limits).map((list) => withInput(path, list)),
    };
  });

  // An update of one field alone finds what is kept up to date for some fields and not for others.
  const alone =
    step.method === 'PATCH' || step.method === 'PUT'
      ? known.filter(([path]) => path[0] === 'body' && path.length === (envelopeOf(step.body) ? 3 : 2))
      : [];
  const updates = random
    .shuffled(alone)
    .map(([path, leaf]) => ({ ...step, body: withValue({}, path.slice(1), leaf) }));
  const asWitnesses = witnesses.flatMap((witness) => withInputsOf(witness, request));
  const combined = Array.from({ length: found.length > 1 ? COMBINATIONS : 0 }, () =>
    withKnownValues(request, knowledge, random),
  );
  const spans = spanVariants([...given, ...missing], limits).map((changes) => ({
    name: '',
    steps: changes.map(withInputs),
    weight: 2,
  }));
  const idAt = step.path.findLastIndex((segment) => isIdSegment(segment));
  const id = step.path[idAt];
  const unknown =
    id === undefined
      ? []
      : [unknownId(isLeaf(id) && !(id instanceof Flow) ? id : 1, random) ?? 'unknown', 'abc', '0'];
  return [
    ...found,
    ...listVariants,
    ...spans,
    { name: '', steps: asWitnesses },
    // One script has one value for a unique text, so such a request cannot be sent twice in it.
    { name: '', steps: combined, weight: 3, isUnread: !given.some(([, leaf]) => leaf instanceof Fresh) },
    { name: '', steps: updates },
    { name: '', steps: unknown.map((other) => ({ ...step, path: step.path.with(idAt, other) })) },
  ];
}
