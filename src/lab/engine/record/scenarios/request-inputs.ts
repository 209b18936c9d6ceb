// The inputs that a request has, and those that its route may take as well.
import {
  Flow,
  isRecord,
  leavesOf,
  nameAt,
  routeOf,
  withValue,
  type AppKnowledge,
  type Leaf,
  type Path,
  type Step,
  type Value,
} from '../../../source/index.ts';

/** The path begins with `query` or `body`. */
export type Input = [Path, Leaf];

export interface RequestInputs {
  /** The request's own. */
  given: Input[];
  /** By name, the first of those that is not null. */
  present: Input[];
  /** One for each name that the request lacks. */
  missing: Input[];
}

/** The request with these values. Undefined removes an input. */
export function withInputValues(step: Step, changes: [Path, Value | undefined][]): Step {
  const inputs = { query: step.query, body: step.body ?? null };
  const changed = changes.reduce<Value>((all, [path, value]) => withValue(all, path, value), inputs);
  const { query, body } = changed as Required<Pick<Step, 'query' | 'body'>>;
  return { ...step, query, body: step.body === undefined ? undefined : body };
}

/** The fields that the first item of a list may also have: those of a route that takes one such item as its body. */
function fieldsOfItems(given: Input[], knowledge: AppKnowledge): Input[] {
  const items = new Map<string, { at: Path; names: string[] }>();
  for (const [path] of given.filter(([path]) => path.at(-2) === 0)) {
    const at = path.slice(0, -1);
    items.set(String(at), { at, names: [...(items.get(String(at))?.names ?? []), nameAt(path)] });
  }
  return [...items.values()].flatMap(({ at, names }) =>
    [...knowledge.fields.values()]
      .filter((fields) => names.every((name) => fields.has(name)))
      .flatMap((fields) => [...fields].flatMap(([name, [value]]) => leavesOf(value, [...at, name]))),
  );
}

const creationOf = (route: string) => route.replace(/^(?:PATCH|PUT)( .*)\/[^/]+$/, 'POST$1');

/** A route and those that share most of its fields, as a quote does with a booking. The routes that create and update one kind of row count too. The route's own come last. */
function fieldsOfLikeRoutes(route: string, { fields }: AppKnowledge): [string, Value[]][] {
  const own = fields.get(route) ?? new Map<string, Value[]>();
  const isAlike = (other: Map<string, Value[]>) => {
    const shared = [...other.keys()].filter((name) => own.has(name)).length;
    return shared > 1 && 2 * shared > Math.min(own.size, other.size);
  };
  // A new password could lock later scenarios out of an account that they share.
  const isTwin = (other: string) => creationOf(other) === creationOf(route);
  const others = [...fields].flatMap(([other, each]) => (isTwin(other) || isAlike(each) ? [...each] : []));
  return [...others.filter(([name]) => !/passw/i.test(name)), ...own];
}

const byName = (entries: Input[]) =>
  new Map(entries.filter(([, leaf]) => leaf !== null).map((entry) => [nameAt(entry[0]), entry]));

export function inputsOfRequest(step: Step, knowledge: AppKnowledge): RequestInputs {
  const route = routeOf(step);
  const given = leavesOf({ query: step.query, body: step.body ?? null }).filter(([path]) => path.length > 1);
  const inputsAmong = (accepted: Iterable<[string, Value[]]>, place: string) =>
    [...accepted].flatMap(([name, values]) =>
      (values.length ? values.toReversed() : ['1', ...knowledge.valuesOf(name).slice(0, 1)]).flatMap(
        (value) => leavesOf(value, [place, name]).reverse(),
      ),
    );
  const known = [
    ...fieldsOfItems(given, knowledge),
    ...inputsAmong(knowledge.parameters.get(route) ?? [], 'query'),
    ...(isRecord(step.body) ? inputsAmong(fieldsOfLikeRoutes(route, knowledge), 'body') : []),
  ];
  const present = byName(given.toReversed());
  const missing = [
    ...byName(known.filter(([path]) => path.every((key) => !key || typeof key === 'string'))).values(),
  ];
  return {
    given,
    present: [...present.values()].reverse(),
    missing: missing.filter(([path, leaf]) => !present.has(nameAt(path)) && !(leaf instanceof Flow)),
  };
}

/** The paths of the lists that hold some of these inputs. */
export const listsAmong = (inputs: Input[]): Path[] => [
  ...new Map(
    inputs.flatMap(([path]): [string, Path][] => {
      const list = path.slice(0, path.indexOf(0));
      return path[0] === 'body' && path.includes(0) ? [[String(list), list]] : [];
    }),
  ).values(),
];
