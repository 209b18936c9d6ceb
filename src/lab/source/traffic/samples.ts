// Makes a value that fits a JSON Schema, the same one each time.
import { sample } from 'openapi-sampler';
import { isRecord, type Json } from './script.ts';

export type SchemaObject = Record<string, Json>;
/** Returns the target of a `$ref`, or the value itself if it is not a reference. */
export type Follow = (value: Json | undefined) => SchemaObject;

export const partOf = (value: Json | undefined): SchemaObject => (isRecord(value) ? value : {});
export const jsonList = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
const asNumber = (value: Json | undefined) =>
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
/** Schemas that all refer to each other would otherwise give a value of unbounded size. */
const MAX_PARTS = 500;
const MAX_ITEMS = 400;
const MAX_LENGTH = 1000;

/** With `isFull`, the value has the optional properties too. `name` is the field or parameter that it is for. */
export const sampleOf = (root: Json, follow: Follow, isFull: boolean, name = ''): Json =>
  sample(simplified(root, follow, isFull, name), { skipReadOnly: true, maxSampleDepth: MAX_PARTS }) as Json;

/**
 * Prepares a schema for openapi-sampler, which is made for documentation: it has no bound on size, loses `required`
 * between the parts of an `allOf`, and prefers null, `0` and `"string"`, which apps tend to refuse. The result is a
 * bounded tree with no references or choices, whose numbers and strings have ordinary values as their defaults.
 */
function simplified(root: Json, follow: Follow, isFull: boolean, rootName: string): SchemaObject {
  let parts = 0;

  /** The schema, the parts of its `allOf`, and the first of its choices. An earlier layer overrides a later one. */
  function layersOf(value: Json | undefined, layers = new Set<SchemaObject>()): Set<SchemaObject> {
    const schema = follow(value);
    if (layers.has(schema)) return layers;
    // The keywords beside a $ref come first.
    layers.add(partOf(value)).add(schema);
    const choice = jsonList(schema.oneOf ?? schema.anyOf).find((each) => partOf(each).type !== 'null');
    for (const each of [...jsonList(schema.allOf), ...(choice ? [choice] : [])]) layersOf(each, layers);
    return layers;
  }

  /** `repeats` is how often enclosing arrays repeat the value. Undefined for a schema inside itself, or past the bound. */
  function simplify(
    value: Json | undefined,
    name: string,
    parents: SchemaObject[],
    repeats: number,
  ): SchemaObject | undefined {
    const own = follow(value);
    if (parents.includes(own) || (parts += repeats) > MAX_PARTS) return undefined;
    const layers = [...layersOf(value)];
    const schema = partOf(Object.fromEntries(layers.toReversed().flatMap(Object.entries<Json>)));
    const inside = [...parents, own];
    const examples = examplesIn(schema);
    const common = { examples, readOnly: !!schema.readOnly };

    const declared = layers.flatMap((layer) => Object.entries(partOf(layer.properties)));
    const type = [schema.type].flat().find((each) => each !== 'null');
    if (type === 'object' || declared.length) {
      const required = layers.flatMap((layer) => jsonList(layer.required));
      const properties = declared.flatMap(([key, each]) => {
        // An object's example is shared out, so that the smallest sample takes only the required part of it.
        const example = partOf(examples[0])[key] ?? null;
        const property = (isFull || required.includes(key)) && simplify(each, key, inside, repeats);
        if (example === null) return property ? [[key, property] as const] : [];
        return property === false ? [] : [[key, { readOnly: !!property?.readOnly, example }] as const];
      });
      return {
        ...common,
        ...(declared.length && { examples: [] }),
        properties: Object.fromEntries(properties),
      };
    }
    if (type === 'array' || schema.items) {
      const minItems = Math.min(
        Math.max(asNumber(schema.minItems) ?? 1, 1),
        asNumber(schema.maxItems) ?? Infinity,
        MAX_ITEMS,
      );
      const items = minItems >= 1 && simplify(schema.items, name, inside, repeats * minItems);
      return { ...common, type: 'array', minItems, ...(items && { items }) };
    }
    if (type === 'boolean') return { ...common, type };
    const isNumber = type === 'integer' || type === 'number';
    return {
      ...common,
      default: isNumber ? ordinaryNumber(schema, type === 'integer') : ordinaryText(schema, name),
    };
  }

  return simplify(root, rootName, [], 1) ?? {};
}

/** The values that a schema offers, the best first. Null is left out: it is the usual default of an optional field. */
const examplesIn = (schema: SchemaObject): Json[] =>
  [
    schema.const,
    schema.example,
    jsonList(schema.examples)[0],
    schema['x-example'],
    schema.default,
    ...jsonList(schema.enum),
  ].filter((each) => each !== undefined && each !== null);

/** The allowed number nearest to 1. An exclusive bound is a flag before OpenAPI 3.1, and a number from then on. */
function ordinaryNumber(schema: SchemaObject, isWhole: boolean): number {
  const step = asNumber(schema.multipleOf) || (isWhole ? 1 : 0);
  const gap = (exclusive: Json | undefined) =>
    exclusive === undefined || exclusive === false ? 0 : step || 0.01;
  const lowest =
    (asNumber(schema.exclusiveMinimum) ?? asNumber(schema.minimum) ?? -Infinity) +
    gap(schema.exclusiveMinimum);
  const highest =
    (asNumber(schema.exclusiveMaximum) ?? asNumber(schema.maximum) ?? Infinity) -
    gap(schema.exclusiveMaximum);
  const wanted = Math.max(1, lowest);
  return Math.min(step ? Math.ceil(wanted / step) * step : wanted, highest);
}

function ordinaryText(schema: SchemaObject, key: string): string {
  const plain = /(^|_)id$|[a-z]I[dD]$/.test(key) ? '1' : (FORMATS.get(key.toLowerCase()) ?? 'sample');
  const lowest = Math.min(asNumber(schema.minLength) ?? 0, MAX_LENGTH);
  return FORMATS.get(schema.format) ?? plain.padEnd(lowest, 'x').slice(0, asNumber(schema.maxLength));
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
