// Input that an app is unlikely to have met. None of it names an address or a path of this machine.
import {
  Fresh,
  inputsOf,
  isIdSegment,
  isRecord,
  isWrite,
  routeOf,
  urlOf,
  type AppKnowledge,
  type Path,
  type Step,
  type Value,
} from '../../source/index.ts';

/** It ends an attribute and a script. The number tells which request wrote it. */
export const markup = (number: number): string => `"></script><bw-${number}>`;
/** After a quote that is escaped, it may be safe within an attribute. */
export const UNQUOTED = '(?<!&(?:quot|#34|#x22);>)';
export const MARKUP = new RegExp(`${UNQUOTED}</script><bw-\\d+>`, 'g');

/** As SQL, the first is true and the second false. As text, they have the same length and the same words. */
export const SQL_TRUE = "zq' OR 'qz' LIKE 'qz";
export const SQL_FALSE = "zq' OR 'qz' LIKE 'zq";

const TEXTS = [
  ...['', ' ', "'", '"', '\\', '%', '(', '[', '*', '\0', 'a\r\nb', '日本語🙂', '__proto__', 'constructor'],
  ...[
    '-1',
    '0',
    '1.5',
    'NaN',
    '2147483648',
    '99999999999999999999',
    '2026-13-45',
    '0000-00-00',
    '9999-12-31',
  ],
  // What a regular expression may backtrack over.
  ...[`${'a'.repeat(48)}!`, `${'1'.repeat(48)}!`, `${'a '.repeat(32)}!`, `a@${'a'.repeat(48)}!`],
  'a'.repeat(5000),
];
const VALUES: Value[] = [null, true, 0, -1, 1.5, 2 ** 31, 1e21, [], [null], ['a', 'a'], {}, { toString: 1 }];
const BODIES = ['{', 'null', '[]', '"a"', ''];
const HEADERS: Step['headers'][] = [
  { cookie: 'a=%E0%A4%A' },
  { authorization: 'Bearer a.b.c' },
  { authorization: 'Basic %' },
  { range: 'bytes=9-1' },
];

function withValue(
  value: Value | undefined,
  [key, ...rest]: Path,
  wanted: Value | undefined,
): Value | undefined {
  if (key === undefined)
    return value instanceof Fresh && typeof wanted === 'string' && wanted.trim() ? new Fresh(wanted) : wanted;
  if (Array.isArray(value))
    return value.with(Number(key), withValue(value[Number(key)], rest, wanted) ?? null);
  const record: Record<string, Value> = isRecord(value) ? value : {};
  const { [key]: old, ...others } = record;
  const changed = withValue(old, rest, wanted);
  return changed === undefined ? others : { ...record, [key]: changed };
}

export function withInput(step: Step, input: Path, value: Value | undefined): Step {
  const { path, query, body } = step;
  return {
    ...step,
    ...(withValue({ path, query, ...(body !== undefined && { body }) }, input, value) as object),
  };
}

/** Each place where the request takes a value: those that it uses, and those that its route is known to take. */
function inputsFor(step: Step, { parameters, fields }: AppKnowledge): Path[] {
  const route = routeOf(step);
  const all = [
    ...inputsOf(step).flatMap(([at, leaf]) =>
      at[0] === 'headers' || (at[0] === 'path' && !isIdSegment(leaf)) ? [] : [at, at.slice(0, 2)],
    ),
    ...[...(parameters.get(route)?.keys() ?? [])].map((name) => ['query', name]),
    ...(isRecord(step.body) ? [...(fields.get(route)?.keys() ?? [])].map((name) => ['body', name]) : []),
  ];
  return [...new Map(all.map((at) => [JSON.stringify(at), at])).values()];
}

export function attacksOn(step: Step, knowledge: AppKnowledge, mark: () => number): Step[] {
  const onInputs = inputsFor(step, knowledge).flatMap((input) => {
    const values = [
      markup(mark()),
      // A search would rightly find a condition that a write has stored.
      isWrite(step) ? "a' OR 'b" : SQL_TRUE,
      ...TEXTS,
      ...(input[0] === 'body' ? VALUES : []),
      ...(input[0] === 'path' ? [] : [undefined]),
    ];
    const lists = input[0] === 'body' && input.length === 2 ? [[markup(mark())]] : [];
    return [...values, ...lists].map((value) => withInput(step, input, value));
  });
  const asJson = { ...step.headers, 'content-type': 'application/json' };
  const whole: Step[] = [
    ...(step.body === undefined
      ? []
      : BODIES.map((raw) => ({ ...step, raw, body: undefined, headers: asJson }))),
    ...['%E0%A4%A', '/%', '/'].map((tail) => ({ ...step, tail })),
    ...HEADERS.map((headers) => ({ ...step, headers: { ...step.headers, ...headers } })),
  ];
  const all = [...onInputs, ...whole, { ...step, path: [...step.path, markup(mark())] }];
  // A check would take what follows two slashes for a host.
  return all
    .filter((each) => !urlOf(each).startsWith('//'))
    .map((each) => ({ ...each, route: step.route ?? routeOf(step) }));
}
