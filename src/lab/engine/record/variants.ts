// The variants of one request that differ from it in a single input, so that an invalid variant has one fault.
import {
  allNear,
  envelopeOf,
  Flow,
  Fresh,
  isIdSegment,
  isLeaf,
  isRecord,
  leafText,
  leavesOf,
  nameAt,
  routeOf,
  unknownId,
  valuesAtLimits,
  withValue,
  type AppKnowledge,
  type Leaf,
  type Path,
  type Random,
  type Script,
  type Step,
  type Value,
} from '../../source/index.ts';

/** Of one request's inputs, and of the known values that are tried for one input. */
const [MAX_INPUTS, MAX_KNOWN_VALUES] = [16, 4];

export interface InputVariants {
  /** The route and the input's name. */
  key: string;
  /** A value that sets the bug off, ordinary values and the input's absence, then both sides of each limit, then the other classes in a random order. */
  steps: Step[];
}

/** What the variants aim at. */
interface Targets {
  /** The numbers in the changed code. */
  limits: number[];
  /** Values that set the bug off. They are tried in every input, since other routes and fields may share the faulty code. */
  triggers: Leaf[];
}

/** The values in the witnesses that no ordinary request has under their name. */
export function triggeringValues(witnesses: Script[], knowledge: AppKnowledge): Leaf[] {
  const values = witnesses
    .flat()
    .filter(({ login }) => !login)
    .flatMap(({ query, body }) => leavesOf({ query, body: body ?? {} }))
    .flatMap(([path, leaf]) =>
      leaf instanceof Flow || leaf instanceof Fresh || knowledge.valuesOf(nameAt(path)).includes(leaf)
        ? []
        : [leaf],
    );
  return [...new Set(values)];
}

/** The value in the sample's type, if it has one there. A number in a query is text, but stands for no word. */
function inTypeOf(sample: Leaf, value: Leaf): Leaf[] {
  const isNumeric = (leaf: Leaf) => !(leaf instanceof Fresh) && /^-?[\d.]+$/.test(leafText(leaf));
  if (value === null) return [value];
  if (isNumeric(sample) !== isNumeric(value)) return [];
  if (isNumeric(value)) return [typeof sample === 'number' ? Number(value) : leafText(value)];
  return typeof value === (sample instanceof Fresh ? 'string' : typeof sample) ? [value] : [];
}

export function variantsOfStep(
  step: Step,
  knowledge: AppKnowledge,
  { limits, triggers }: Targets,
  random: Random,
): InputVariants[] {
  const route = routeOf(step);
  const inputs = { query: step.query, body: step.body ?? null };
  const withInput = (path: Path, value: Value | undefined): Step => {
    const { query, body } = withValue(inputs, path, value) as Required<Pick<Step, 'query' | 'body'>>;
    return { ...step, query, body: step.body === undefined ? undefined : body };
  };

  function variants(path: Path, sample: Leaf, isGiven: boolean): InputVariants {
    const name = nameAt(path);
    const known = knowledge.valuesOf(name).filter((each) => typeof each === typeof sample);
    const ordinary = [...(isGiven ? [] : [sample]), ...random.shuffled(known).slice(0, MAX_KNOWN_VALUES)];
    const odd = [
      ...random.shuffled(valuesAtLimits(sample, limits)),
      ...random.shuffled(allNear(name, sample, known)),
    ];
    const [trigger, ...otherTriggers] = triggers
      .flatMap((each) => inTypeOf(sample, each))
      .filter((each) => each !== sample);
    const sendable = (values: Leaf[]) =>
      values.filter((each) => each !== null || path[0] === 'body').map((each) => withInput(path, each));
    const [first = [], absent = []] = [
      sendable(ordinary),
      isGiven && typeof path.at(-1) === 'string' ? [withInput(path, undefined)] : [],
    ];
    return {
      key: `${route} ${name}`,
      steps: [
        ...sendable(trigger === undefined ? [] : [trigger]),
        ...first.slice(0, 2),
        ...absent,
        ...sendable([...otherTriggers.slice(0, 1), ...odd]),
        ...first.slice(2),
      ],
    };
  }

  const given = leavesOf(inputs).filter(([path, leaf]) => path.length > 1 && !(leaf instanceof Flow));
  const envelope = envelopeOf(step.body);
  const accepted = (by: AppKnowledge['fields'], place: string) =>
    [...(by.get(route) ?? [])].flatMap(([name, values]) =>
      (values.length ? values : knowledge.valuesOf(name).slice(0, 1).concat('1')).flatMap((value) =>
        leavesOf(value, [place, name]),
      ),
    );
  const known = [
    ...accepted(knowledge.parameters, 'query'),
    ...(isRecord(step.body) ? accepted(knowledge.fields, 'body') : []),
  ];
  const byName = (entries: [Path, Leaf][]) =>
    new Map(
      entries
        .toReversed()
        .filter(([, leaf]) => leaf !== null)
        .map((entry) => [nameAt(entry[0]), entry]),
    );
  const present = byName(given);
  const missing = [...byName(known).values()].filter(
    ([path]) => !present.has(nameAt(path)) && path.every((key) => !key || typeof key === 'string'),
  );
  const found = [
    ...[...present.values()].reverse().map(([path, leaf]) => variants(path, leaf, true)),
    ...missing.reverse().map(([path, leaf]) => variants(path, leaf, false)),
  ].slice(0, MAX_INPUTS);

  // An update of one field alone finds what is kept up to date for some fields and not for others.
  const alone =
    step.method === 'PATCH' || step.method === 'PUT'
      ? known.filter(([path]) => path[0] === 'body' && path.length === (envelope ? 3 : 2))
      : [];
  const updates = random
    .shuffled(alone)
    .map(([path, leaf]) => ({ ...step, body: withValue({}, path.slice(1), leaf) }));
  const idAt = step.path.findLastIndex((segment) => isIdSegment(segment));
  const id = step.path[idAt];
  const unknown =
    id === undefined
      ? []
      : [unknownId(isLeaf(id) && !(id instanceof Flow) ? id : 1, random) ?? 'unknown', 'abc', '0'];
  return [
    ...found,
    { key: `${route} one field`, steps: updates },
    { key: `${route} id`, steps: unknown.map((other) => ({ ...step, path: step.path.with(idAt, other) })) },
  ];
}
