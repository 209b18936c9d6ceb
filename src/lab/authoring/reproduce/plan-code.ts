// Gives a plan to the engine's writer, which quotes all of its texts. Nothing that a model or a report wrote is run.
import type { BugSignature } from '../../../contract/evidence.ts';
import {
  assertionCode,
  mapItems,
  memberAccess,
  ScriptWriter,
  specFile,
  testCode,
  verbatimStep,
  type VerbatimStep,
} from '../../engine/index.ts';
import { tryParseJson } from '../../source/index.ts';
import { placeholdersIn, PlannedRequest, type Plan } from './plan.ts';
import { requestsIn } from './requests.ts';

export const CHECK_TITLE = 'shows the reported bug';
export const FAILS_WITH = 'as the report expects';

function toStep({ method, url, headers, body }: PlannedRequest, index: number): VerbatimStep {
  const hasType = Object.keys(headers).some((name) => name.toLowerCase() === 'content-type');
  const isJson = tryParseJson(body) !== undefined;
  return {
    ...verbatimStep(method, url, index + 1),
    headers: { ...(!hasType && isJson && { 'content-type': 'application/json' }), ...headers },
    ...(body && { raw: body }),
  };
}

function readPath(from: string, [key, ...rest]: Plan['path']): string {
  if (key === undefined) return from;
  return key === '*'
    ? mapItems(from, (item) => readPath(item, rest))
    : readPath(from + memberAccess([key], '?'), rest);
}

function assertions(writer: ScriptWriter, { look_at, path, test, value }: Plan): string[] {
  const actual = {
    status: 'reply.status()',
    text: 'await reply.text()',
    json: readPath('(await reply.json())', path),
  }[look_at];
  const expected = tryParseJson(value);
  const contain = () => `toContain${typeof expected === 'object' ? 'Equal' : ''}(${writer.value(expected)})`;
  const matchers = {
    equals: () => [`toEqual(${writer.value(expected)})`],
    contains: () => [contain()],
    lacks: () => [`not.${contain()}`],
    succeeds: () => ['toBeLessThan(400)'],
    is_refused: () => ['toBeGreaterThanOrEqual(400)', 'toBeLessThan(500)'],
  }[test]();
  return matchers.map((matcher) => assertionCode(actual, FAILS_WITH, matcher));
}

const fileCode = (lines: string[]) => specFile([testCode(CHECK_TITLE, lines)]).code;

/** Only a model's plan has placeholders. In a report, `{{1}}` is text. */
export function checkCode(plan: Plan, hasPlaceholders: boolean): string {
  const script = plan.steps.map((request, index) => ({
    ...toStep(request, index),
    ...(hasPlaceholders && { placeholders: placeholdersIn(request) }),
  }));
  const writer = new ScriptWriter(script);
  return fileCode([...writer.statements(), ...assertions(writer, plan)]);
}

/** A check that sends the report's requests, and whose assertion a person is to write. */
export function draftCode(signature: BugSignature): string {
  const requests = requestsIn(signature.inputs).flatMap(
    (request) => PlannedRequest.safeParse(request).data ?? [],
  );
  return fileCode([
    "// Set up the signature's precondition, and use exactly its inputs. For a browser, take `page`.",
    ...new ScriptWriter(requests.map(toStep)).statements(),
    '// Put what should happen in place of the next line, as in',
    `// ${assertionCode('await reply.json()', FAILS_WITH, 'toEqual(...)')}`,
    "throw new Error('This check has no assertion yet.');",
  ]);
}
