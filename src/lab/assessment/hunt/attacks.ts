// Input that an app is unlikely to have met. None of it names an address or a path of this machine.
import { isDeepStrictEqual } from 'node:util';
import {
  Fresh,
  inputsOf,
  isIdSegment,
  isRecord,
  isWrite,
  intendedRouteOf,
  routeOf,
  urlOf,
  withValue,
  type AppKnowledge,
  type Path,
  type Step,
  type Value,
} from '../../source/index.ts';

/** Markup that closes an attribute and a script element. The number tells which request sent it. */
export const markup = (number: number): string => `"></script><bw-${number}>`;
/** Leaves out markup that follows an escaped quote, which may be safe inside an attribute. */
export const UNQUOTED = '(?<!&(?:quot|#34|#x22);>)';
export const MARKUP = new RegExp(`${UNQUOTED}</script><bw-\\d+>`, 'g');

/** As SQL, the first is true and the second false. As text, they have the same length and the same words. */
export const SQL_TRUE = "zq' OR 'qz' LIKE 'qz";
export const SQL_FALSE = "zq' OR 'qz' LIKE 'zq";

const ODD_TEXTS = [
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
  // Texts on which a regular expression may backtrack for a long time.
  ...[`${'a'.repeat(48)}!`, `${'1'.repeat(48)}!`, `${'a '.repeat(32)}!`, `a@${'a'.repeat(48)}!`],
  'a'.repeat(5000),
];
const ODD_VALUES: Value[] = [
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 31,
  1e21,
  [],
  [null],
  ['a', 'a'],
  {},
  { toString: 1 },
];
const ODD_BODIES = ['{', 'null', '[]', '"a"', ''];
const ODD_HEADERS: Step['headers'][] = [
  { cookie: 'a=%E0%A4%A' },
  { authorization: 'Bearer a.b.c' },
  { authorization: 'Basic %' },
  { range: 'bytes=9-1' },
];

/** Sets one input of a step, or with `undefined` leaves it out. A text that had to be unique stays unique. */
export function withInput(step: Step, input: Path, value: Value | undefined): Step {
  const { path, query, body } = step;
  const wasUnique = inputsOf(step).some(
    ([at, leaf]) => leaf instanceof Fresh && isDeepStrictEqual(at, input),
  );
  const wanted = wasUnique && typeof value === 'string' && value.trim() ? new Fresh(value) : value;
  return {
    ...step,
    ...(withValue({ path, query, ...(body !== undefined && { body }) }, input, wanted) as object),
  };
}

/** Returns each place where the request takes a value: those that it uses, and those that its route is known to take. */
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
      // A write gets another condition, since a search would rightly find one that a write had stored.
      isWrite(step) ? "a' OR 'b" : SQL_TRUE,
      ...ODD_TEXTS,
      ...(input[0] === 'body' ? ODD_VALUES : []),
      ...(input[0] === 'path' ? [] : [undefined]),
    ];
    const lists = input[0] === 'body' && input.length === 2 ? [[markup(mark())]] : [];
    return [...values, ...lists].map((value) => withInput(step, input, value));
  });
  const asJson = { ...step.headers, 'content-type': 'application/json' };
  const whole: Step[] = [
    ...(step.body === undefined
      ? []
      : ODD_BODIES.map((raw) => ({ ...step, raw, body: undefined, headers: asJson }))),
    ...['%E0%A4%A', '/%', '/'].map((tail) => ({ ...step, tail })),
    ...ODD_HEADERS.map((headers) => ({ ...step, headers: { ...step.headers, ...headers } })),
  ];
  const all = [...onInputs, ...whole, { ...step, path: [...step.path, markup(mark())] }];
  // Playwright would read what follows two slashes as the name of a host.
  return all
    .filter((each) => !urlOf(each).startsWith('//'))
    .map((each) => ({ ...each, route: intendedRouteOf(step) }));
}
