// The inputs that a request has, and those that its route is known to take as well.
import {
  Flow,
  Fresh,
  isRecord,
  leafText,
  leavesOf,
  nameAt,
  routeOf,
  withValue,
  type AppKnowledge,
  type Leaf,
  type Path,
  type Step,
  type Value,
} from '../../source/index.ts';

/** The path begins with `query` or `body`. */
type Input = [Path, Leaf];

export interface RequestInputs {
  /** The request's own, apart from values of earlier replies. */
  given: Input[];
  /** By name, the first of those. */
  present: Map<string, Input>;
  /** All that the route has accepted. */
  known: Input[];
  /** One of those for each name that the request lacks. */
  missing: Input[];
  /** The request with these values. Undefined removes an input. */
  withInputs: (changes: [Path, Value | undefined][]) => Step;
}

/** The value in the sample's type, if it has one there. A number in a query is text, but stands for no word. */
export function inTypeOf(sample: Leaf, value: Leaf): Leaf[] {
  const isNumeric = (leaf: Leaf) => !(leaf instanceof Fresh) && /^-?[\d.]+$/.test(leafText(leaf));
  if (value === null) return [value];
  if (isNumeric(sample) !== isNumeric(value)) return [];
  if (isNumeric(value)) return [typeof sample === 'number' ? Number(value) : leafText(value)];
  return typeof value === (sample instanceof Fresh ? 'string' : typeof sample) ? [value] : [];
}

/** The fields that the first item of a list may also have: those of a route that takes one such item as its body. */
function fieldsOfItems(inputs: Value, knowledge: AppKnowledge): Input[] {
  const items = new Map<string, { at: Path; names: string[] }>();
  for (const [path] of leavesOf(inputs).filter(([path]) => path.at(-2) === 0)) {
    const at = path.slice(0, -1);
    items.set(String(at), { at, names: [...(items.get(String(at))?.names ?? []), nameAt(path)] });
  }
  return [...items.values()].flatMap(({ at, names }) =>
    [...knowledge.fields.values()]
      .filter((fields) => names.every((name) => fields.has(name)))
      .flatMap((fields) => [...fields].flatMap(([name, [value]]) => leavesOf(value, [...at, name]))),
  );
}

const byName = (entries: Input[]) =>
  new Map(
    entries
      .toReversed()
      .filter(([, leaf]) => leaf !== null)
      .map((entry) => [nameAt(entry[0]), entry]),
  );

export function inputsOfRequest(step: Step, knowledge: AppKnowledge): RequestInputs {
  const inputs = { query: step.query, body: step.body ?? null };
  const given = leavesOf(inputs).filter(([path, leaf]) => path.length > 1 && !(leaf instanceof Flow));
  const accepted = (by: AppKnowledge['fields'], place: string) =>
    [...(by.get(routeOf(step)) ?? [])].flatMap(([name, values]) =>
      (values.length ? values : knowledge.valuesOf(name).slice(0, 1).concat('1')).flatMap((value) =>
        leavesOf(value, [place, name]),
      ),
    );
  const known = [
    ...accepted(knowledge.parameters, 'query'),
    ...(isRecord(step.body) ? accepted(knowledge.fields, 'body') : []),
    ...fieldsOfItems(inputs, knowledge),
  ];
  const present = byName(given);
  const missing = [...byName(known).values()].filter(
    ([path]) => !present.has(nameAt(path)) && path.every((key) => !key || typeof key === 'string'),
  );
  function withInputs(changes: [Path, Value | undefined][]): Step {
    const changed = changes.reduce<Value>((all, [path, value]) => withValue(all, path, value), inputs);
    const { query, body } = changed as Required<Pick<Step, 'query' | 'body'>>;
    return { ...step, query, body: step.body === undefined ? undefined : body };
  }
  return { given, present, known, missing, withInputs };
}
