// Learns a request's body from how the app refuses it. It knows the wording of zod, Ajv, Joi, Yup, class-validator,
// express-validator and Pydantic, errors listed by field, and what Node says when a handler reads a missing field.
import { partOf, sampleOf, typeNamed, type SchemaObject } from './samples.ts';
import {
  envelopeOf,
  Fresh,
  isRecord,
  leavesOf,
  mapLeaves,
  nameAt,
  tryParseJson,
  withValue,
  type Answer,
  type Json,
  type Path,
  type Value,
} from './script.ts';

interface FieldError {
  path: Path;
  /** The full message about the field. */
  text: string;
}

/** Fields that tend to be unique. */
export const IDENTITY = /^(e-?mail|(user|nick|display)?_?name|login|handle|title|slug|code|sku|key|phone)$/i;
const CONFLICT = /already|taken|in use|duplicate|unique/i;
const UNWANTED = /not allowed(?! to be)|should not exist|unrecognized|additional propert/i;
const NAME = String.raw`([\w./[\]]+)`;
const SENTENCES = [
  String.raw`^(?:body)?(\S*) must have required property '(\w+)'`,
  String.raw`^body(/\S+) must`,
  String.raw`^"${NAME}" (?:is|must|length|does|with)`,
  String.raw`property (\w+) should not exist`,
  String.raw`missing (?:required )?(?:fields?|parameters?|propert(?:y|ies))?:? ?['"\x60]?${NAME}`,
  String.raw`${NAME}['"\x60]?(?: field)?:? (?:is required|required|is a required|is missing|is not iterable)`,
  String.raw`${NAME}['"\x60]? (?:must|should|cannot|can't|has to) `,
].map((source) => new RegExp(source, 'i'));

const TYPES: [RegExp, SchemaObject][] = [
  [/\be-?mail\b.*(valid|format)|(valid|be an|format)\W+e-?mail/i, { format: 'email' }],
  [/\b(uuid|guid)\b/i, { format: 'uuid' }],
  [/(valid|be an?|format)\W+ur[li]\b/i, { format: 'url' }],
  [/date-?time|iso ?8601/i, { format: 'date-time' }],
  [/(valid|be a|format|expected)\W+date\b/i, { format: 'date' }],
  [/(be|expected)\W+(an? )?array|not iterable/i, { type: 'array', items: {} }],
  [/(be|expected)\W+(an? |of type )?object/i, { type: 'object' }],
  [/(be|expected)\W+(a |a valid )?boolean/i, { type: 'boolean' }],
  [/(be|expected)\W+(an? |a valid |a positive )?(number|int)/i, { type: 'integer' }],
  [/(be|expected)\W+(a )?string/i, { type: 'string' }],
];

const pathFrom = (text: string): Path =>
  text
    .split(/[./[\]]+/)
    .filter(Boolean)
    .map((key) => (/^\d+$/.test(key) ? Number(key) : key));

function parseSentence(text: string): FieldError[] {
  const [, property, holder] = /destructure property '(\w+)' of '([\w.]+)'/.exec(text) ?? [];
  if (property && holder)
    return [{ path: [...pathFrom(holder.replace(/^.*?\bbody\b/, '')), property], text: '' }];
  const parts =
    SENTENCES.map((pattern) => pattern.exec(text))
      .find(Boolean)
      ?.slice(1) ?? [];
  const path = pathFrom(parts.join('/').replace(/^[A-Z](?=[a-z]|$)/, (first) => first.toLowerCase()));
  return path.length ? [{ path, text }] : [];
}

function findFieldErrors(value: Json | undefined, isByField = false, at: Path = []): FieldError[] {
  if (Array.isArray(value)) return value.flatMap((each) => findFieldErrors(each, isByField, at));
  if (typeof value === 'string') {
    // zod 4 puts its issues into the message, as JSON.
    if (value.startsWith('[')) return findFieldErrors(tryParseJson(value));
    const found = value.split(/[,;] (?=["\w/.]+ (?:is|must|should|length) )/).flatMap(parseSentence);
    return found.length || !at.length ? found : [{ path: at, text: value }];
  }
  if (!isRecord(value)) return [];
  const record = partOf(value);
  const place = record.path ?? record.loc ?? record.param ?? record.field ?? record.instancePath;
  const text = record.message ?? record.msg;
  if (
    typeof text === 'string' &&
    (Array.isArray(place) || (typeof place === 'string' && !record.statusCode))
  ) {
    const keys = Array.isArray(place) ? (place as Path) : pathFrom(place);
    const more = [partOf(record.params).missingProperty ?? record.keys ?? []].flat().slice(0, 1) as Path;
    const path = [...(keys[0] === 'body' && keys.length > 1 ? keys.slice(1) : keys), ...more];
    const expected = typeof record.expected === 'string' ? ` expected ${record.expected}` : '';
    return path.length ? [{ path, text: text + expected }] : [];
  }
  return Object.entries(record).flatMap(([key, each]) =>
    key === 'stack' ? [] : findFieldErrors(each, /^(field_?)?errors$/i.test(key), isByField ? [key] : []),
  );
}

/** The schema that an error message asks for. Undefined if the message only says that the field is required. */
function requestedSchema(text: string): SchemaObject | undefined {
  const [, listed] =
    /(?:one of|enum value\. Expected)(?: the following values)?:? *\[?(.+)/i.exec(text) ?? [];
  const choice = listed && /[\w-]+/.exec(listed)?.[0];
  if (choice && choice !== 'the') return { enum: [choice] };
  const [, minimum, unit] =
    /(?:at least|>=|(?:greater|longer) than or equal to|(?:fewer|less) than) ?(\d+)( char)?/i.exec(text) ??
    [];
  if (minimum) return unit ? { minLength: Number(minimum) } : { type: 'integer', minimum: Number(minimum) };
  return TYPES.find(([pattern]) => pattern.test(text))?.[1];
}

/** Marks the fields that tend to be unique, so that each run gives them new values. */
export const withFreshIdentity = (body: Value): Value =>
  mapLeaves(body, (leaf, path) =>
    typeof leaf === 'string' && leaf.trim() && IDENTITY.test(nameAt(path)) ? new Fresh(leaf) : leaf,
  );

/** Changes a body as the app's refusal asks. Undefined if the refusal suggests no change. */
export function amended(body: Value, { status, json, text }: Answer): Value | undefined {
  let next = status === 409 || CONFLICT.test(text) ? withFreshIdentity(body) : body;
  // Express's own error page has the message in a `pre`.
  const plain = (/<pre>(.*?)<(?:br|\/pre)>/.exec(text)?.[1] ?? text.slice(0, 500)).replaceAll('&#39;', "'");
  const settled = new Set<string>();
  for (const fieldError of findFieldErrors(json ?? plain)) {
    const envelope = envelopeOf(next);
    const isInside =
      envelope !== undefined && fieldError.path[0] !== envelope && !/^body|^"/.test(fieldError.text);
    const path = isInside ? [envelope, ...fieldError.path] : fieldError.path;
    const name = nameAt(path);
    const isPresent = leavesOf(next).some(([at]) => path.every((key, index) => at[index] === key));
    const schema = requestedSchema(fieldError.text);
    if (UNWANTED.test(fieldError.text)) next = isPresent ? withValue(next, path, undefined) : next;
    else if (schema ? !settled.has(String(path)) : !isPresent)
      next = withValue(next, path, sampleOf(schema ?? typeNamed(name), partOf, false, name));
    // Of several rules for one field, a format or an enum is more specific than a type.
    if (schema && schema.type !== 'string') settled.add(String(path));
  }
  return JSON.stringify(next) === JSON.stringify(body) ? undefined : next;
}

/** `422: A title is required` */
export function refusalText({ status, json, text }: Answer): string {
  if (!status) return 'nothing';
  const messages = leavesOf(json).flatMap(([path, leaf]) =>
    typeof leaf === 'string' && !path.includes('stack') ? leaf : [],
  );
  const words = (json === undefined ? text.replace(/<head>.*<\/head>|<[^>]*>/gs, ' ') : messages.join('; '))
    .replace(/\s+/g, ' ')
    .trim();
  return words ? `${status}: ${words.slice(0, 100)}` : String(status);
}
