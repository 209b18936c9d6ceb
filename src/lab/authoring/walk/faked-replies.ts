// Builds wrong fixes that hard-code the reply to some witnesses. They are used where no guard is possible: in code that
// runs at load time, such as a schema, and at a site that sees no value from the request.
import type { Tree } from '../../core/index.ts';
import type { Expectation, MadeCheck } from '../../engine/index.ts';
import { jsonText, type Json, type Path } from '../../source/index.ts';
import { requestPattern, wireText, withReplyHook } from './reply-hook.ts';

const nulls = (count = 0): null[] => Array.from({ length: count }, () => null);

const nested = (path: Path, value: Json): Json =>
  path.reduceRight<Json>(
    (inner, key) => (typeof key === 'number' ? [...nulls(key), inner] : { [key]: inner }),
    value,
  );

/** Returns the smallest reply body in which the view shows the right value. */
export function bodyShowing({ view, right }: Expectation): string {
  if (view.kind === 'status' || right === undefined) return view.kind === 'line' ? '' : '{}';
  if (view.kind === 'line') return '\n'.repeat(view.line) + ','.repeat(view.cell ?? 0) + (right as string);
  if (view.kind !== 'column')
    return jsonText(nested(view.path, view.kind === 'length' ? nulls(right as number) : right));
  const items = (right as Json[]).map((value) => nested(view.member, value));
  return jsonText(nested(view.path, [...nulls(view.from), ...items]));
}

const hardCodedEntry = (check: MadeCheck) =>
  `  { request: ${String(requestPattern(check))}, status: ${check.statuses.at(-1)}, body: ${jsonText(bodyShowing(check.expected[0] as Expectation))} },`;

/** The app still handles each request, so its data stays the same as the buggy app's and no other check's result changes. */
const FAKING_CODE = `  const hardCoded = () => HARD_CODED_REPLIES.find((reply) => reply.request.test(sent));
  const { writeHead, write, end } = response;
  response.writeHead = (...given) => (hardCoded() ? response : writeHead.apply(response, given));
  response.write = (...given) => !!hardCoded() || write.apply(response, given);
  response.end = (...given) => {
    const reply = hardCoded();
    if (!reply) return end.apply(response, given);
    for (const name of response.getHeaderNames()) response.removeHeader(name);
    writeHead.call(response, reply.status, { 'content-type': 'application/json' });
    return end.call(response, reply.body);
  };`;

/**
 * Returns the buggy tree with the reply to the first witness faked (the stub), and with a second one faked too (the
 * partial fix). Returns undefined if those requests cannot be told apart from the checks' other requests.
 */
export function fakedReplies(
  buggy: Tree,
  file: string,
  witnesses: MadeCheck[],
  checks: MadeCheck[],
): { stub: Tree; partial: Tree } | undefined {
  const requests = checks.flatMap((check) => check.script.map((step) => wireText(step, check)));
  const hasUniqueRequest = (check: MadeCheck) =>
    requests.filter((text) => requestPattern(check).test(text)).length === 1;
  const [first, second] = witnesses.filter(hasUniqueRequest);
  if (!first || !second || first !== witnesses[0]) return undefined;

  const faking = (faked: MadeCheck[]) =>
    withReplyHook(
      buggy,
      file,
      `const HARD_CODED_REPLIES = [\n${faked.map(hardCodedEntry).join('\n')}\n];`,
      FAKING_CODE,
    );
  return { stub: faking([first]), partial: faking([first, second]) };
}
