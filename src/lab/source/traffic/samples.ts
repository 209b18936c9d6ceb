// Makes a value that fits a JSON Schema, the same one each time.
import { isRecord, type Json } from './script.ts';

export type SchemaObject = Record<string, Json>;
/** Answers with what a `$ref` names, or else with the part itself. */
export type Follow = (value: Json | undefined) => SchemaObject;

export const partOf = (value: Json | undefined): SchemaObject => (isRecord(value) ? value : {});
export const jsonList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
const numberOf = (value: Json | undefined) =>
  typeof value === 'number' || (typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value))
    ? Number(value)
    : undefined;

const FORMATS = new Map<Json | undefined, string>([
  ['date', '2024-03-10'],
  ['date-time', '2024-03-10T09:30:00Z'],
  ['time', '09:30:00Z'],
  ['duration', 'P1D'],
  ['email', 'ada@example.com'],
  ['uuid', '3f2b8c1e-5d4a-4e6f-9a7b-0c1d2e3f4a5b'],
  ['uri', 'https://example.com/page'],
  ['url', 'https://example.com/page'],
  ['hostname', 'example.com'],
  ['ipv4', '192.0.2.1'],
  ['ipv6', '2001:db8::1'],
  ['byte', 'c2FtcGxl'],
  ['password', 'Sample-passw0rd'],
]);
/** Schemas that all name each other would make a value without bound. */
const MOST_PARTS = 500;
const MOST_LENGTH = 1000;

/** With `isFull`, it has the optional properties too. `name` is what the value is called. */
export function sampleOf(root: Json, follow: Follow, isFull: boolean, name = ''): Json {
  let parts = 0;

  /** The schema with those that it is made of, and the first of its choices. */
  function layersOf(value: Json | undefined, layers = new Set<SchemaObject>()): Set<SchemaObject> {
    const schema = follow(value);
    if (layers.has(schema)) return layers;
    // What stands beside a $ref comes first.
    layers.add(partOf(value)).add(schema);
    const choice = jsonList(schema.oneOf ?? schema.anyOf).find((each) => partOf(each).type !== 'null');
    for (const each of [...jsonList(schema.allOf), ...(choice ? [choice] : [])]) layersOf(each, layers);
    return layers;
  }

  /** Undefined for a schema inside itself. */
  function make(value: Json | undefined, key: string, above: SchemaObject[]): Json | undefined {
    const own = follow(value);
    if (above.includes(own) || ++parts > MOST_PARTS) return undefined;
    const layers = [...layersOf(value)];
    const schema = partOf(Object.fromEntries(layers.toReversed().flatMap(Object.entries<Json>)));
    const properties = layers.flatMap((layer) => Object.entries(partOf(layer.properties)));
    const given = [
      schema.const,
      schema.example,
      jsonList(schema.examples)[0],
      schema['x-example'],
      schema.default,
    ];
    const known = [...given, ...jsonList(schema.enum)].find((each) => each !== undefined && each !== null);
    if (known !== undefined && !properties.length) return known;

    const type = [schema.type].flat().find((each) => each !== 'null');
    const inside = [...above, own];
    if (type === 'object' || properties.length) {
      const required = layers.flatMap((layer) => jsonList(layer.required));
      const entries = properties
        .filter(
          ([name, each]) =>
            (isFull || required.includes(name)) && !(partOf(each).readOnly ?? follow(each).readOnly),
        )
        .map(([name, each]) => [name, partOf(known)[name] ?? make(each, name, inside)]);
      return Object.fromEntries(entries.filter(([, each]) => each !== undefined)) as Json;
    }
    if (type === 'array' || schema.items) {
      const length = Math.min(
        Math.max(numberOf(schema.minItems) ?? 1, 1),
        numberOf(schema.maxItems) ?? MOST_PARTS,
      );
      return Array.from({ length }, () => make(schema.items, key, inside)).filter(
        (each) => each !== undefined,
      );
    }
    if (type === 'integer' || type === 'number') return numberFor(schema, type === 'integer');
    return type === 'boolean' ? true : textFor(schema, key);
  }

  return make(root, name, []) ?? null;
}

/** The nearest to 1. An exclusive bound is a flag before OpenAPI 3.1, and a number from then on. */
function numberFor(schema: SchemaObject, isWhole: boolean): number {
  const step = numberOf(schema.multipleOf) || (isWhole ? 1 : 0);
  const gap = (exclusive: Json | undefined) =>
    exclusive === undefined || exclusive === false ? 0 : step || 0.01;
  const least =
    (numberOf(schema.exclusiveMinimum) ?? numberOf(schema.minimum) ?? -Infinity) +
    gap(schema.exclusiveMinimum);
  const most =
    (numberOf(schema.exclusiveMaximum) ?? numberOf(schema.maximum) ?? Infinity) -
    gap(schema.exclusiveMaximum);
  const wanted = Math.max(1, least);
  return Math.min(step ? Math.ceil(wanted / step) * step : wanted, most);
}

function textFor(schema: SchemaObject, key: string): string {
  const plain = /(^|_)id$|[a-z]I[dD]$/.test(key) ? '1' : (FORMATS.get(key.toLowerCase()) ?? 'sample');
  const least = Math.min(numberOf(schema.minLength) ?? 0, MOST_LENGTH);
  return FORMATS.get(schema.format) ?? plain.padEnd(least, 'x').slice(0, numberOf(schema.maxLength));
}

const NAMED_TYPES: [RegExp, SchemaObject][] = [
  [/[a-z](List|Ids)$|_(list|ids)$|^(tags|labels|items|roles|categories)$/, { type: 'array', items: {} }],
  [/^(is|has|can)[A-Z_]|^(done|completed|published|active|enabled|public)$/, { type: 'boolean' }],
  [/^(offset|skip)$/, { type: 'integer', maximum: 0 }],
  [/^(limit|page|per_?page|page_?size|age)$|(count|quantity|price|amount)$/i, { type: 'integer' }],
];

/** The type that a field's name suggests. */
export const typeNamed = (name: string): SchemaObject =>
  NAMED_TYPES.find(([pattern]) => pattern.test(name))?.[1] ?? {};
