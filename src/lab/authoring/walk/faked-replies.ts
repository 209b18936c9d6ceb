// Wrong fixes that hard-code the reply to some witnesses. They stand in where no guard can be made: in code that runs
// at load, such as a schema, and at a site that sees no value of the request.
import { regexLiteral, treeFile, type Tree } from '../../core/index.ts';
import { unchecked, type Expectation, type MadeCheck } from '../../engine/index.ts';
import {
  Flow,
  formOf,
  Fresh,
  jsonText,
  mapInputs,
  urlOf,
  type Json,
  type Path,
  type Step,
} from '../../source/index.ts';

/** Stands for a value from an earlier reply. No encoding changes it. */
const CARRIED = 'CARRIED_VALUE';

/** The request line and the body, as the app gets them. */
function wireText(step: Step, { run }: MadeCheck): string {
  const plain = mapInputs(step, (leaf) =>
    leaf instanceof Flow ? CARRIED : leaf instanceof Fresh ? leaf.numbered(run) : leaf,
  );
  const body = plain.raw ?? (plain.isForm ? formOf(plain) : JSON.stringify(plain.body)) ?? '';
  return `${plain.method} ${urlOf(plain)}\n${body}`;
}

function patternOf(check: MadeCheck): RegExp {
  const literal = regexLiteral(wireText(check.script.at(-1) as Step, check));
  return new RegExp(`^${literal.replace(new RegExp(`"?${CARRIED}"?`, 'g'), '[^/?&,}]*')}$`);
}

const holes = (count = 0): null[] => Array.from({ length: count }, () => null);

const nested = (path: Path, value: Json): Json =>
  path.reduceRight<Json>(
    (inner, key) => (typeof key === 'number' ? [...holes(key), inner] : { [key]: inner }),
    value,
  );

/** The least reply in which the view shows the right value. */
export function bodyShowing({ view, right }: Expectation): string {
  if (view.kind === 'status' || right === undefined) return view.kind === 'line' ? '' : '{}';
  if (view.kind === 'line') return '\n'.repeat(view.line) + ','.repeat(view.cell ?? 0) + (right as string);
  if (view.kind !== 'column')
    return jsonText(nested(view.path, view.kind === 'length' ? holes(right as number) : right));
  const items = (right as Json[]).map((value) => nested(view.member, value));
  return jsonText(nested(view.path, [...holes(view.from), ...items]));
}

const entryOf = (check: MadeCheck) =>
  `  { request: ${String(patternOf(check))}, status: ${check.statuses.at(-1)}, body: ${jsonText(bodyShowing(check.expected[0] as Expectation))} },`;

/**
 * The app still handles each request, so its data is the buggy app's and no other check changes its result.
 * The suite loads this code too, and Jest before 27 does not know the `node:` prefix.
 */
const fakingCode = (checks: MadeCheck[], isModule: boolean) => `
${isModule ? "import * as httpChannels from 'diagnostics_channel';" : "const httpChannels = require('diagnostics_channel');"}

const HARD_CODED_REPLIES = [
${checks.map(entryOf).join('\n')}
];

httpChannels.subscribe('http.server.request.start', ({ request, response }) => {
  let sent = request.method + ' ' + request.url + '\\n';
  const hardCoded = () => HARD_CODED_REPLIES.find((reply) => reply.request.test(sent));
  const { push } = request;
  const { writeHead, write, end } = response;
  request.push = (chunk) => ((sent += chunk || ''), push.call(request, chunk));
  response.writeHead = (...given) => (hardCoded() ? response : writeHead.apply(response, given));
  response.write = (...given) => !!hardCoded() || write.apply(response, given);
  response.end = (...given) => {
    const reply = hardCoded();
    if (!reply) return end.apply(response, given);
    for (const name of response.getHeaderNames()) response.removeHeader(name);
    writeHead.call(response, reply.status, { 'content-type': 'application/json' });
    return end.call(response, reply.body);
  };
});
`;

/**
 * The buggy tree with a faked reply to the first witness, and with one to a second as well. Nothing, if other requests of
 * the checks look the same as these.
 */
export function fakedReplies(
  buggy: Tree,
  file: string,
  witnesses: MadeCheck[],
  checks: MadeCheck[],
): { stub: Tree; partial: Tree } | undefined {
  const requests = checks.flatMap((check) => check.script.map((step) => wireText(step, check)));
  const isAlone = (check: MadeCheck) => requests.filter((text) => patternOf(check).test(text)).length === 1;
  const [first, second] = witnesses.filter(isAlone);
  if (!first || !second || first !== witnesses[0]) return undefined;

  const { bytes, executable } = buggy.get(file) ?? treeFile('');
  const text = String(bytes);
  const faking = (faked: MadeCheck[]) =>
    new Map(buggy).set(
      file,
      treeFile(unchecked(file, text + fakingCode(faked, /^(import|export)\b/m.test(text))), executable),
    );
  return { stub: faking([first]), partial: faking([first, second]) };
}
