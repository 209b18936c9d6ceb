// Fills a request with the inputs that its handler declares.
import {
  Flow,
  isLeaf,
  isWrite,
  isZoneName,
  leavesOf,
  nameAt,
  nextId,
  nounsOf,
  partOf,
  pointedAt,
  sampleOf,
  stem,
  withValue,
  type AppKnowledge,
  type Leaf,
  type Path,
  type SchemaObject,
  type Script,
  type Step,
  type Value,
} from '../../source/index.ts';

type Field = [Path, Leaf];

const BROWSER =
  'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36';
/** Dates by the field's name. A date that is written lies within the range that is read. */
const MOMENTS: [RegExp, string][] = [
  [/^(start|from|since|after)(_?(at|date|day|time))?$/i, '2024-03-08T00:00:00Z'],
  [/^(end|to|until|before)(_?(at|date|day|time))?$/i, '2024-03-14T00:00:00Z'],
  [/^(timestamp|time|date|day)$|_at$|[a-z]At$/, '2024-03-11T02:30:00Z'],
];

/** A value for a field that gives a request's time, time zone or browser. Many routes do nothing without these. */
function contextValue([path, sample]: Field): Leaf | undefined {
  const name = nameAt(path);
  if (isZoneName(name)) return 'America/Los_Angeles';
  if (/^user_?agent$/i.test(name)) return BROWSER;
  const [, moment] = MOMENTS.find(([pattern]) => pattern.test(name)) ?? [];
  if (!moment) return undefined;
  if (typeof sample === 'number') return Date.parse(moment) / (name === 'timestamp' ? 1000 : 1);
  return moment.includes('T00') || /^(date|day)$/.test(name) ? moment.slice(0, 10) : moment;
}

export interface Filled {
  /** Scripts that send the request, from the fewest inputs to the most. The first that works is enough. */
  ways: Script[];
  /** A sample value for each declared input. */
  samples: Record<string, Value>;
}

export function withInputs(script: Script, inputs: SchemaObject, { examples, ids }: AppKnowledge): Filled {
  const step = script.at(-1) as Step;
  const [minimal = {}, full = {}] = [false, true].map((isFull) => partOf(sampleOf(inputs, partOf, isFull)));
  const isRequired = ([path]: Field) => leavesOf(minimal).some(([each]) => String(each) === String(path));
  const all = leavesOf(full).map((each): Field => [each[0], contextValue(each) ?? each[1]]);
  const creatorRoute = ([path]: Field) =>
    [...ids].find(
      ([route]) => nounsOf(examples.get(route)?.[0]?.at(-1) as Step).at(-1) === stem(nameAt(path)),
    );

  function scriptWith(fields: Field[]): Script {
    let before = script.slice(0, -1);
    const values = fields.map((each): Field => {
      const [route, path] = creatorRoute(each) ?? [];
      if (!route || !path) return each;
      before = [...before, ...pointedAt([...before, step], examples.get(route)?.[0] ?? [])];
      return [each[0], new Flow((before.at(-1) as Step).id, path)];
    });
    const given = values.reduce(withField, minimal) as Record<string, Value>;
    const query = Object.entries(given).flatMap(([name, value]) =>
      isLeaf(value) ? [[name, value] as const] : [],
    );
    const own =
      isWrite(step) && step.method !== 'DELETE'
        ? { body: given }
        : { query: { ...Object.fromEntries(query), ...step.query } };
    return [...before, { ...step, ...own, id: nextId([...before, step]) }];
  }

  const base = all.filter((each) => isRequired(each) || contextValue(each) !== undefined);
  const [references, plain] = [true, false].map((is) =>
    all.filter((each) => !base.includes(each) && !!creatorRoute(each) === is),
  );
  const choices = [
    base,
    ...(references ?? []).slice(0, 4).map((reference) => [...base, reference]),
    [...base, ...(plain ?? [])],
    all.filter(isRequired),
  ];
  return {
    ways: choices.map(scriptWith),
    samples: [...base, ...(plain ?? [])]
      .filter((each) => !creatorRoute(each))
      .reduce(withField, {}) as Record<string, Value>,
  };
}

const withField = (value: Value, [path, leaf]: Field): Value => withValue(value, path, leaf);
