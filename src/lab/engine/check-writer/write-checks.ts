// Writes checks that compare parts of a script's last reply with clean code's. One that detects a bug has one assertion.
import type { Detects } from '../../../contract/case.ts';
import { jsonText, WINDOW, type Path, type Step, type View } from '../../source/index.ts';
import type { Expectation, MadeCheck } from './made-check.ts';
import { requestLine, viewWords } from './prose.ts';
import { ScriptWriter } from './script-writer.ts';
import { assertionCode, specFile, testCode, TOKEN_HELPERS } from './spec-file.ts';
import { mapItems, memberAccess } from './syntax.ts';

const MAX_TITLE_REQUEST_CHARS = 90;
const ORDER_COMMENT =
  '// These run in order on one app, so a check may count on the data of those before it.\n';

const readPath = (name: string, path: Path) =>
  name + memberAccess(path.slice(0, 1)) + memberAccess(path.slice(1), '?');

/** The code that reads a view. A wrong fix may answer with anything, and must then fail the assertion, not throw. */
function readView(view: View, missingIsNull: boolean): string {
  if (view.kind === 'status') return 'reply.status()';
  if (view.kind === 'line')
    return `lines[${view.line}]${view.cell === undefined ? '' : `?.split(',')[${view.cell}]`}`;
  const value = readPath('body', view.path);
  if (view.kind === 'value') return value;
  if (view.kind !== 'column') return `${value}?.length`;
  const slice = view.from === undefined ? '' : `?.slice(${view.from}, ${view.from + WINDOW})`;
  return mapItems(value + slice, (item) => readPath(item, view.member) + (missingIsNull ? ' ?? null' : ''));
}

function checkLines({ script, run, statuses, expected, bug }: MadeCheck): string[] {
  // A redirect that was observed is the answer itself, so it is not followed.
  const followsRedirect = (step: Step) =>
    ![statuses[script.indexOf(step)], bug?.wrong].some((status) => /^30[12378]$/.test(jsonText(status)));
  const writer = new ScriptWriter(script, { run, followsRedirect });
  const assertions = expected.map(({ view, right }: Expectation) => {
    // A view that reads one field from each item of a list gives null where an item lacks that field.
    const missingIsNull = Array.isArray(right) && [right, bug?.wrong].flat().includes(null);
    const matcher = `${right && typeof right === 'object' ? 'toEqual' : 'toBe'}(${writer.value(right)})`;
    return assertionCode(readView(view, missingIsNull), viewWords(view, true), matcher);
  });
  const kinds = new Set(
    expected.map(({ view }) => (view.kind === 'status' || view.kind === 'line' ? view.kind : 'body')),
  );
  const isMarkup = expected.some(({ view }) => view.kind === 'line' && view.isMarkup);
  return [
    ...writer.statements(),
    // The status comes first, since the body of an error may not parse.
    ...(kinds.has('status') ? assertions.splice(0, 1) : []),
    ...(kinds.has('body') ? ['const body = await reply.json();'] : []),
    ...(kinds.has('line')
      ? [`const lines = (await reply.text()).split(/\\r?\\n/)${isMarkup ? '.map(plainMarkup)' : ''};`]
      : []),
    ...assertions,
  ];
}

function uniqueTitles(checks: MadeCheck[]): string[] {
  const titles: string[] = [];
  for (const check of checks) {
    const [first] = check.expected;
    const claim =
      check.bug && first
        ? `gives the right ${viewWords(first.view, true).replace(/^the /, '')}`
        : 'works as before';
    const base = `${requestLine(check, check.script.at(-1) as Step, MAX_TITLE_REQUEST_CHARS)} ${claim}`;
    let title = base;
    for (let count = 2; titles.includes(title); count++) title = `${base}, example ${count}`;
    titles.push(title);
  }
  return titles;
}

/** `remark` is a comment for the top of the file. */
export function writeChecks(
  checks: MadeCheck[],
  remark = '',
): { files: Record<string, Buffer | string>; detects: Detects[]; titles: string[] } {
  const titles = uniqueTitles(checks);
  const tests = checks.map((check, index) => testCode(titles[index] ?? '', checkLines(check)));
  const { code, helperFiles } = specFile(tests, {
    comment: remark + ORDER_COMMENT,
    helpers: [TOKEN_HELPERS],
  });
  const detects = checks.flatMap(({ bug, expected: [first] }, index) =>
    bug && first
      ? [
          {
            check: titles[index] ?? '',
            fails_with: viewWords(first.view, true),
            received: jsonText(bug.wrong),
          },
        ]
      : [],
  );
  return { files: { 'api.spec.ts': code, ...helperFiles }, detects, titles };
}
