// Makes requests from OpenAPI 3 or Swagger 2.
import type { ServedRequest } from '../../../runner/protocol.cts';
import { InputError } from '../../core/index.ts';
import { httpMessage } from './message.ts';
import type { NamedRequest } from './named.ts';
import { referenceResolver } from './references.ts';
import { jsonList, partOf, sampleOf, type Follow, type SchemaObject } from './samples.ts';
import { isRecord, stepOf, tryParseJson, valueAt, type Json } from './script.ts';

const METHODS = ['post', 'get', 'put', 'patch', 'delete', 'head'];
const MAX_DEPTH = 8;
const PARAMETER_LOCATIONS = new Set<Json | undefined>([
  'path',
  'query',
  'querystring',
  'header',
  'cookie',
  'body',
  'formData',
]);
const SEPARATORS = new Map<Json | undefined, string>([
  ['ssv', ' '],
  ['spaceDelimited', ' '],
  ['tsv', '\t'],
  ['pipes', '|'],
  ['pipeDelimited', '|'],
]);

const asText = (value: Json | undefined) => (typeof value === 'string' ? value : JSON.stringify(value ?? ''));

/** Returns two requests for each operation: one with its required inputs, and one with all its inputs. */
export async function readOpenApi(data: Json, name: string): Promise<ServedRequest[]> {
  const api = partOf(data);
  const version = asText(api.openapi ?? api.swagger);
  if (!/^[23](\.|$)/.test(version))
    throw new InputError(`${name} is of version ${version}. Convert it to OpenAPI 3 or Swagger 2.`);
  const follow = await referenceResolver(api, name);
  const served = new Map<string, ServedRequest>();

  for (const [template, listed] of Object.entries(partOf(api.paths)).filter(([key]) => key.startsWith('/'))) {
    const item = follow(listed);
    for (const method of METHODS.filter((each) => isRecord(item[each]))) {
      const operation = partOf(item[method]);
      const all = [...jsonList(item.parameters), ...jsonList(operation.parameters)].map(follow);
      const invalid = all.find((each) => !PARAMETER_LOCATIONS.has(each.in));
      if (invalid)
        throw new InputError(
          `${name}: the parameter ${asText(invalid.name)} of ${template} has no valid \`in\`. Set it to path, query, header or cookie.`,
        );
      // An operation's own parameter replaces its path's.
      const parameters = [
        ...new Map(all.map((each) => [JSON.stringify([each.in, each.name]), each])).values(),
      ];
      const base = basePathOf([operation, item, api].find(({ servers }) => jsonList(servers).length) ?? api);
      for (const isFull of [false, true]) {
        const body = sampleBody(follow(operation.requestBody), parameters, follow, isFull);
        if (body === undefined) continue;
        const { url, headers } = sampleUrlAndHeaders(
          base + template,
          parameters,
          follow,
          isFull,
          !!api.swagger,
        );
        if (body) headers['content-type'] = 'application/json';
        const request = {
          at: 0,
          method: method.toUpperCase(),
          url,
          request: httpMessage(headers, Buffer.from(body)),
        };
        served.set(JSON.stringify(request), request);
      }
    }
  }
  return [...served.values()];
}

/** Each operation with its path as a template, and with the schema of its body or else of its query. */
export async function routesIn(data: Json): Promise<NamedRequest[]> {
  const api = partOf(data);
  const follow = await referenceResolver(api, 'The document');
  /** Replaces each `$ref` with its target, down to a maximum depth. */
  const inlined = (value: Json | undefined, depth = 0): Json => {
    if (Array.isArray(value)) return value.map((each) => inlined(each, depth + 1));
    if (!isRecord(value)) return value ?? null;
    const entries = depth < MAX_DEPTH ? Object.entries(follow(value)) : [];
    return Object.fromEntries(entries.map(([key, each]) => [key, inlined(each, depth + 1)]));
  };
  return Object.entries(partOf(api.paths)).flatMap(([template, listed]) => {
    const item = follow(listed);
    return METHODS.filter((method) => method !== 'head' && isRecord(item[method])).map(
      (method): NamedRequest => {
        const operation = partOf(item[method]);
        const parameters = [...jsonList(item.parameters), ...jsonList(operation.parameters)].map(follow);
        const [media] = Object.values(partOf(follow(operation.requestBody).content));
        const body = partOf(media ?? parameters.find((each) => each.in === 'body')).schema;
        const query = parameters.filter((each) => each.in === 'query');
        const querySchema = {
          properties: Object.fromEntries(query.map((each) => [asText(each.name), each.schema ?? each])),
          required: query.flatMap((each) => (each.required ? asText(each.name) : [])),
        };
        const inputs = body ?? (query.length && !method.startsWith('p') ? querySchema : undefined);
        return {
          step: stepOf(method.toUpperCase(), basePathOf(api) + template.replace(/\{(\w+)\}/g, ':$1')),
          inputs: inputs === undefined ? undefined : partOf(inlined(inputs)),
          from: 'app',
        };
      },
    );
  });
}

function basePathOf({ servers, basePath }: SchemaObject): string {
  const { url = basePath ?? '', variables } = partOf(jsonList(servers)[0]);
  const filled = asText(url).replace(/\{(.+?)\}/g, (_, key: string) =>
    asText(valueAt(variables, [key, 'default']) ?? ''),
  );
  const path = filled.replace(/^((\w*:)?\/\/[^/]*|[\w.-]+:\d+|\.(?=\/|$))/, '');
  return `/${path}`.replace(/^\/+/, '/').replace(/\/+$/, '');
}

/** A sample value for a parameter or a media type. Swagger 2 writes a parameter's schema in the parameter itself. */
function sampleInput(input: SchemaObject, follow: Follow, isFull: boolean): Json {
  const [first] = Object.values(partOf(input.examples));
  const example = input.example ?? follow(first).value;
  const [media] = Object.values(partOf(input.content));
  if (media) return JSON.stringify(example ?? sampleInput(partOf(media), follow, isFull));
  return example ?? sampleOf(input.schema ?? input, follow, isFull, asText(input.name ?? ''));
}

/** Returns a JSON body. It is empty if the operation has none, and undefined if it needs one that is not JSON. */
function sampleBody(
  declared: SchemaObject,
  parameters: SchemaObject[],
  follow: Follow,
  isFull: boolean,
): string | undefined {
  const parameter = parameters.find((each) => each.in === 'body');
  const [, listed] =
    Object.entries(partOf(declared.content)).find(([type]) => /json|^\*\/\*/.test(type)) ?? [];
  const media = parameter ?? (listed === undefined ? undefined : partOf(listed));
  if (!media)
    return declared.required || parameters.some((each) => each.in === 'formData' && each.required)
      ? undefined
      : '';
  // An example shows a whole body, so the minimal body comes from the schema.
  const value =
    isFull || !media.schema ? sampleInput(media, follow, isFull) : sampleOf(media.schema, follow, false);
  return JSON.stringify(typeof value === 'string' ? (tryParseJson(value) ?? value) : value);
}

function sampleUrlAndHeaders(
  template: string,
  parameters: SchemaObject[],
  follow: Follow,
  isFull: boolean,
  isSwagger: boolean,
) {
  const query = new URLSearchParams();
  const headers: Record<string, string> = {};
  const segments = new Map<string, string>();
  for (const parameter of parameters.filter((each) => isFull || each.required || each.in === 'path')) {
    const name = asText(parameter.name);
    const value = sampleInput(parameter, follow, isFull);
    const texts = (Array.isArray(value) ? value : [value]).map(asText);
    const style = parameter.style ?? parameter.collectionFormat;
    const joined = texts.join(SEPARATORS.get(style) ?? ',');
    const repeats = isSwagger ? style === 'multi' : (parameter.explode ?? (style ?? 'form') === 'form');
    if (parameter.in === 'path') segments.set(name, joined);
    if (parameter.in === 'header') headers[name.toLowerCase()] = joined;
    if (parameter.in !== 'query') continue;
    if (isRecord(value)) {
      for (const [key, each] of Object.entries(value))
        query.append(style === 'deepObject' ? `${name}[${key}]` : key, asText(each));
    } else for (const text of repeats ? texts : [joined]) query.append(name, text);
  }
  const path = template.replace(/\{(.+?)\}/g, (_, key: string) =>
    encodeURIComponent(segments.get(key) ?? '1'),
  );
  return { url: query.size ? `${path}?${String(query)}` : path, headers };
}
