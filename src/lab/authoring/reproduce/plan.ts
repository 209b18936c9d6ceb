// A check as data. Code turns it into Playwright, so nothing that a model or a report wrote is ever run.
import { z } from 'zod';
import type { BugSignature } from '../../../contract/evidence.ts';
import { proseTokens } from '../../engine/index.ts';
import { leavesOf, tryParseJson } from '../../source/index.ts';
import { literalsIn, marksOf, statusesIn } from './marks.ts';
import { besideRequests, reportedJson, requestsIn } from './requests.ts';

export const CHECK_TITLE = 'shows the reported bug';
export const FAILS_WITH = 'as the report expects';

const Step = z.object({
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']),
  url: z
    .string()
    .regex(/^\/(?![/\\])[^\p{Cc}]*$/u, 'must be a path that begins with one /')
    .describe('The path and the query'),
  headers: z.record(z.string(), z.string()).default({}),
  body: z.string().default('').describe('As it is sent'),
});

export const Plan = z.object({
  steps: z.array(Step).min(1).max(60),
  look_at: z.enum(['status', 'json', 'text']).describe("Of the last step's reply"),
  path: z
    .array(z.union([z.string(), z.int()]))
    .default([])
    .describe('Into the JSON. "*" takes every item of a list, and "length" counts them'),
  test: z
    .enum(['equals', 'contains', 'lacks', 'succeeds', 'is_refused'])
    .describe('The last two are for a status'),
  value: z.string().default('null').describe('What the report expects, as JSON'),
});
export type Plan = z.infer<typeof Plan>;

const FLOW = /\{\{(\d+)((?:\.[\w-]+)*)\}\}/g;

/** What is wrong with a plan before it has run. */
export function planFaults({ steps, look_at, test, value }: Plan, signature: BugSignature): string[] {
  const faults = steps.flatMap((step, index) =>
    [...JSON.stringify(step).matchAll(FLOW)]
      .filter(([, number]) => !(Number(number) >= 1 && Number(number) <= index))
      .map(([flow]) => `Step ${index + 1} uses ${flow}, which is no earlier step's reply.`),
  );
  if (test === 'succeeds' || test === 'is_refused')
    return look_at === 'status' ? faults : [...faults, `\`${test}\` needs \`look_at: status\`.`];
  const expected = reportedJson(value);
  if (expected === undefined) return [...faults, '`value` is not JSON. Text needs its quotes.'];
  // What was put in may be what should come out, and what came out may be what should not.
  const { assertion_that_fails, inputs, precondition, actual_output } = signature;
  const words = [assertion_that_fails, inputs, precondition, test === 'lacks' ? actual_output : ''].join(
    '\n',
  );
  const said = proseTokens(words.toLowerCase());
  const isSaid = (leaf: unknown) =>
    leaf === null ||
    typeof leaf === 'boolean' ||
    said.includes(proseTokens(JSON.stringify(leaf).toLowerCase()));
  const invented = leavesOf(expected).flatMap(([, leaf]) => (isSaid(leaf) ? [] : JSON.stringify(leaf)));
  return [
    ...faults,
    ...invented.map((leaf) => `The report does not expect ${leaf}. Assert only what it says.`),
  ];
}

/** Words that a list of steps has around its requests. */
const FILLER =
  /\b(i|we|you|just|when|first|then|and|again|run|ran|send|sent|call(ed)?|do|make|execute|the|an?|this|these|following|requests?|commands?|start|app|server|see|observe|check|look at|response|reply|result|output|error|sh|bash|shell|console|http|code|noformat)\b/gi;

/**
 * Where the inputs are whole requests and nothing else, and the report gives the status or the whole reply that
 * it expects, no model is needed. In any doubt there is no plan.
 */
export function planByRules(signature: BugSignature): Plan | undefined {
  const requests = requestsIn(signature.inputs);
  const steps = z.array(Step).min(1).safeParse(requests).data;
  const lacksBody = requests.some(
    ({ text, method, body }) => !text.startsWith('curl') && method.startsWith('P') && !body,
  );
  const hasOtherSteps = /\p{L}/u.test(besideRequests(signature.inputs).replace(FILLER, ''));
  const wish = signature.assertion_that_fails;
  const { literals, prose } = literalsIn(wish);
  const isNegated = /\b(not|no|never|without)\b|n['’]t/i.test(
    prose.replace(/\d{3} (Not Found|No Content)/gi, ''),
  );
  if (!steps || signature.precondition !== 'cold' || lacksBody || hasOtherSteps || isNegated)
    return undefined;

  const { statuses } = marksOf(signature);
  const [status, another] = statusesIn(wish).filter((each) => !statuses.includes(each));
  const plan = { steps, path: [], value: 'null' };
  if (status && !another && statuses.length)
    return { ...plan, look_at: 'status', test: 'equals', value: String(status) };
  if (
    !status &&
    statuses.some((each) => each >= 500) &&
    !/\b(reject|refus|invalid|validat|error|4xx)/i.test(wish)
  )
    return { ...plan, look_at: 'status', test: 'succeeds' };
  const [json, more] = literals;
  return json &&
    !more &&
    /^[[{]/.test(json) &&
    reportedJson(json) !== undefined &&
    !/\b(includes?|contains?|like)\b/i.test(prose)
    ? { ...plan, look_at: 'json', test: 'equals', value: json }
    : undefined;
}

const literal = (value: unknown) => JSON.stringify(value);
const member = (key: string | number) =>
  /^[a-z_]\w*$/i.test(String(key)) ? `?.${key}` : `?.[${literal(key)}]`;

/** Text in which `{{1.id}}` stands for a value from the first reply. */
function textCode(text: string, flows: boolean): string {
  const parts = flows ? text.split(FLOW) : [text];
  const codes = parts.map((part, at) => {
    if (at % 3 === 0) return part || parts.length === 1 ? literal(part) : '';
    return at % 3 === 1
      ? `String((await reply${part}.json())${(parts[at + 1] ?? '').split('.').slice(1).map(member).join('')})`
      : '';
  });
  return codes.filter(Boolean).join(' + ');
}

function stepCode(
  { method, url, headers, body }: Plan['steps'][number],
  index: number,
  flows: boolean,
): string {
  const isTyped = Object.keys(headers).some((name) => name.toLowerCase() === 'content-type');
  const all = {
    ...(!isTyped && tryParseJson(body) !== undefined && { 'content-type': 'application/json' }),
    ...headers,
  };
  const pairs = Object.entries(all).map(([name, value]) => `${literal(name)}: ${textCode(value, flows)}`);
  const options = [
    `method: ${literal(method)}`,
    ...(pairs.length ? [`headers: { ${pairs.join(', ')} }`] : []),
    // Playwright would put a string that is not JSON in quotes.
    ...(body ? [`data: Buffer.from(${textCode(body, flows)})`] : []),
  ];
  return `  const reply${index + 1} = await request.fetch(${textCode(url, flows)}, {\n${options.map((line) => `    ${line},\n`).join('')}  });`;
}

function pathCode(from: string, [key, ...rest]: Plan['path']): string {
  if (key === undefined) return from;
  return key === '*'
    ? `${from}?.map((item) => ${pathCode('item', rest)})`
    : pathCode(from + member(key), rest);
}

function assertionCode({ steps, look_at, path, test, value }: Plan): string {
  const reply = `reply${steps.length}`;
  const subject = {
    status: `${reply}.status()`,
    text: `await ${reply}.text()`,
    json: pathCode(`(await ${reply}.json())`, path),
  };
  const expected = tryParseJson(value);
  const contain = `toContain${typeof expected === 'object' ? 'Equal' : ''}(${literal(expected)})`;
  const matcher = {
    equals: `toEqual(${literal(expected)})`,
    contains: contain,
    lacks: `not.${contain}`,
    succeeds: 'toBeLessThan(400)',
    is_refused: 'toBeGreaterThanOrEqual(400)',
  }[test];
  const start = `  expect(${subject[look_at]}, '${FAILS_WITH}')`;
  return test === 'is_refused' ? `${start}.${matcher};\n${start}.toBeLessThan(500);` : `${start}.${matcher};`;
}

const file = (lines: string[]) =>
  `import { expect, test } from '@playwright/test';\n\ntest('${CHECK_TITLE}', async ({ request }) => {\n${lines.join('\n')}\n});\n`;

/** Only a model's plan has flows. In a report, `{{1}}` is text. */
export const checkCode = (plan: Plan, flows: boolean): string =>
  file([...plan.steps.map((step, index) => stepCode(step, index, flows)), assertionCode(plan)]);

/** The report's requests, for a person to finish. */
export function draftCode(signature: BugSignature): string {
  const steps = requestsIn(signature.inputs).flatMap((request) => Step.safeParse(request).data ?? []);
  return file([
    "  // Set up the signature's precondition, and use exactly its inputs. For a browser, take `page`.",
    ...steps.map((step, index) => stepCode(step, index, false)),
    '  // Put what should happen in place of the next line, as in',
    `  // expect(await reply${steps.length || 1}.json(), '${FAILS_WITH}').toEqual(...);`,
    "  throw new Error('This check has no assertion yet.');",
  ]);
}
