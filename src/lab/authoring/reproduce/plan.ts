// A check as data, which rules or a model make from a report. plan-code.ts turns it into Playwright code.
import { z } from 'zod';
import type { BugSignature } from '../../../contract/evidence.ts';
import { proseTokens } from '../../engine/index.ts';
import { Flow, leavesOf } from '../../source/index.ts';
import { literalsIn, marksOf, statusesIn } from './marks.ts';
import { besideRequests, reportedJson, requestsIn } from './requests.ts';

export const PlannedRequest = z.object({
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']),
  url: z
    .string()
    .regex(/^\/(?![/\\])[^\p{Cc}]*$/u, 'must be a path that begins with one /')
    .describe('The path and the query'),
  headers: z.record(z.string(), z.string()).default({}),
  body: z.string().default('').describe('As it is sent'),
});
export type PlannedRequest = z.infer<typeof PlannedRequest>;

export const Plan = z.object({
  steps: z.array(PlannedRequest).min(1).max(60),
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

const PLACEHOLDER = /\{\{(\d+)((?:\.[\w-]+)*)\}\}/g;

/** Each placeholder in a request, with its value: `{{2.task.id}}` is `task.id` of the second step's reply. */
export function placeholdersIn(request: PlannedRequest): Map<string, Flow> {
  const matches = [...JSON.stringify(request).matchAll(PLACEHOLDER)];
  return new Map(
    matches.map(([marker, step, path = '']) => [marker, new Flow(Number(step), path.split('.').slice(1))]),
  );
}

/** Returns what is wrong with a plan, as far as that shows before it runs. */
export function planFaults({ steps, look_at, test, value }: Plan, signature: BugSignature): string[] {
  const faults = steps.flatMap((step, index) =>
    [...placeholdersIn(step)]
      .filter(([, flow]) => !(flow.step >= 1 && flow.step <= index))
      .map(([marker]) => `Step ${index + 1} uses ${marker}, which is no earlier step's reply.`),
  );
  if (test === 'succeeds' || test === 'is_refused')
    return look_at === 'status' ? faults : [...faults, `\`${test}\` needs \`look_at: status\`.`];
  const expected = reportedJson(value);
  if (expected === undefined) return [...faults, '`value` is not JSON. Text needs its quotes.'];
  // A value from the inputs may be expected back, and a value from the actual output may be expected to be absent.
  const { assertion_that_fails, inputs, precondition, actual_output } = signature;
  const words = [assertion_that_fails, inputs, precondition, test === 'lacks' ? actual_output : ''].join(
    '\n',
  );
  const reportTokens = proseTokens(words.toLowerCase());
  const isInReport = (leaf: unknown) =>
    leaf === null ||
    typeof leaf === 'boolean' ||
    reportTokens.includes(proseTokens(JSON.stringify(leaf).toLowerCase()));
  const invented = leavesOf(expected).flatMap(([, leaf]) => (isInReport(leaf) ? [] : JSON.stringify(leaf)));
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
  const steps = z.array(PlannedRequest).min(1).safeParse(requests).data;
  const lacksBody = requests.some(
    ({ text, method, body }) => !text.startsWith('curl') && method.startsWith('P') && !body,
  );
  const hasOtherSteps = /\p{L}/u.test(besideRequests(signature.inputs).replace(FILLER, ''));
  const expectation = signature.assertion_that_fails;
  const { literals, prose } = literalsIn(expectation);
  const isNegated = /\b(not|no|never|without)\b|n['’]t/i.test(
    prose.replace(/\d{3} (Not Found|No Content)/gi, ''),
  );
  if (!steps || signature.precondition !== 'cold' || lacksBody || hasOtherSteps || isNegated)
    return undefined;

  const { statuses } = marksOf(signature);
  const [status, another] = statusesIn(expectation).filter((each) => !statuses.includes(each));
  const plan = { steps, path: [], value: 'null' };
  if (status && !another && statuses.length)
    return { ...plan, look_at: 'status', test: 'equals', value: String(status) };
  if (
    !status &&
    statuses.some((each) => each >= 500) &&
    !/\b(reject|refus|invalid|validat|error|4xx)/i.test(expectation)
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
