// Writes checks as a person would: plain Playwright, one assertion on what the bug changes.
import { readFileSync } from 'node:fs';
import type { Detects } from '../../../contract/case.ts';
import { packagePath } from '../../core/index.ts';
import {
  concurrentGroups,
  Flow,
  Fresh,
  inputsOf,
  isLeaf,
  jsonText,
  leafText,
  nameAt,
  WINDOW,
  type Path,
  type Step,
  type Value,
  type View,
} from '../../source/index.ts';
import type { MadeCheck } from './check.ts';
import { namesOf, requestLine, viewWords } from './words.ts';

const WIDTH = 100;
const RAW = '\0raw';
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export const stringLiteral = (text: string) =>
  `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;

export const members = (path: Path, optional = '') =>
  path
    .map((key) =>
      typeof key === 'string' && IDENTIFIER.test(key)
        ? `${optional}.${key}`
        : `${optional && '?.'}[${typeof key === 'string' ? stringLiteral(key) : key}]`,
    )
    .join('');

const safely = (name: string, path: Path) => name + members(path.slice(0, 1)) + members(path.slice(1), '?');

export function code(value: Value | undefined, check: MadeCheck, indent: string): string {
  if (value instanceof Flow) {
    const read = `${namesOf(check.script).get(value.step)}${members(value.path)}`;
    return value.prefix ? `\`${value.prefix}\${${read}}\`` : read;
  }
  if (value instanceof Fresh) return stringLiteral(value.numbered(check.run));
  if (typeof value === 'string') {
    const [, unit] = /^(.{1,2}?)\1{19,}$/su.exec(value) ?? [];
    return unit ? `${stringLiteral(unit)}.repeat(${value.length / unit.length})` : stringLiteral(value);
  }
  if (value === undefined || isLeaf(value)) return String(value);

  const inner = `${indent}  `;
  const parts = Array.isArray(value)
    ? value.map((each) => code(each, check, inner))
    : Object.entries(value).map(
        ([key, each]) => `${IDENTIFIER.test(key) ? key : stringLiteral(key)}: ${code(each, check, inner)}`,
      );
  const [open, close, pad] = Array.isArray(value) ? ['[', ']', ''] : ['{', '}', parts.length ? ' ' : ''];
  const flat = `${open}${pad}${parts.join(', ')}${pad}${close}`;
  const fits = flat.length + indent.length < WIDTH - 30 && !flat.includes('\n');
  return fits ? flat : `${open}\n${parts.map((part) => `${inner}${part},\n`).join('')}${indent}${close}`;
}

export function call(step: Step, check: MadeCheck, indent: string, staysPut = false): string {
  const segments = step.path.map((leaf) =>
    leaf instanceof Flow
      ? `\${${/id$/i.test(nameAt(leaf.path)) ? code(leaf, check, '') : `encodeURIComponent(${code(leaf, check, '')})`}}`
      : encodeURIComponent(leaf instanceof Fresh ? leaf.numbered(check.run) : leafText(leaf)),
  );
  const path = `/${segments.join('/')}${step.tail ?? ''}`;
  const status = check.statuses[check.script.indexOf(step)] ?? 0;
  const isNamed = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD'].includes(step.method);
  const options = {
    ...(!isNamed && { method: step.method }),
    ...(Object.keys(step.query).length && { params: step.query }),
    ...(Object.keys(step.headers).length && { headers: step.headers }),
    ...(step.raw !== undefined
      ? { data: RAW }
      : step.body !== undefined && { [step.isForm ? 'form' : 'data']: step.body }),
    ...((staysPut || [status, check.bug?.wrong].some((each) => /^30[12378]$/.test(jsonText(each)))) && {
      maxRedirects: 0,
    }),
  };
  const given = [
    path.includes('${') ? `\`${path}\`` : stringLiteral(path),
    ...(Object.keys(options).length ? [code(options, check, indent)] : []),
  ];
  // Playwright would turn a text that is no JSON into a JSON string.
  const all = given
    .join(', ')
    .replace(stringLiteral(RAW), () => `Buffer.from(${stringLiteral(step.raw ?? '')})`);
  return `request.${isNamed ? step.method.toLowerCase() : 'fetch'}(${all})`;
}

/** The code that gives what later steps read of a step's reply. */
export function replyCode(step: Step, check: MadeCheck, indent: string, staysPut = false): string {
  const { capture } = step;
  const sent = call(step, check, indent, staysPut);
  if (!capture) return `json(${sent})`;
  if (capture.from === 'cookie') return `tokenInCookie(request, ${sent}, ${stringLiteral(capture.pattern)})`;
  const pattern = String(new RegExp(capture.pattern));
  return capture.from === 'page'
    ? `tokenInPage(${sent}, ${pattern})`
    : `tokenInMail(request, ${code(step.query.to, check, indent)}, ${pattern})`;
}

/** The import of the helpers that `replyCode` has used in a text, and their file. */
export function tokenHelpers(text: string): { line: string; files: Record<string, Buffer> } {
  const names = [...new Set(text.match(/\btokenIn(Page|Cookie|Mail)(?=\()/g))].sort();
  if (!names.length) return { line: '', files: {} };
  return {
    line: `import { ${names.join(', ')} } from './tokens.ts';\n`,
    files: { 'tokens.ts': readFileSync(packagePath('resources', 'checks', 'tokens.ts')) },
  };
}

/** A wrong fix may answer with anything, and must then fail the assertion and not throw before it. */
function reading(view: View): string {
  if (view.kind === 'status') return 'reply.status()';
  if (view.kind === 'line')
    return `lines[${view.line}]${view.cell === undefined ? '' : `?.split(',')[${view.cell}]`}`;
  const value = safely('body', view.path);
  if (view.kind === 'value') return value;
  if (view.kind !== 'column') return `${value}?.length`;
  const some = view.from === undefined ? '' : `?.slice(${view.from}, ${view.from + WINDOW})`;
  return `${value}${some}?.map((item) => ${safely('item', view.member)})`;
}

function test(check: MadeCheck, title: string): string {
  const { script, expected } = check;
  const names = namesOf(script);
  const used = new Set(
    script.flatMap(inputsOf).flatMap(([, leaf]) => (leaf instanceof Flow ? leaf.step : [])),
  );
  const linesOf = (group: Step[]) => {
    const [step] = group as [Step];
    if (step === script.at(-1)) return `const reply = await ${call(step, check, '  ')};`;
    if (group.length === 1)
      return used.has(step.id)
        ? `const ${names.get(step.id)} = await ${replyCode(step, check, '  ')};`
        : `await ${call(step, check, '  ')};`;
    const calls = group.map((each) =>
      used.has(each.id) ? replyCode(each, check, '    ') : call(each, check, '    '),
    );
    const kept = group
      .map(({ id }) => (used.has(id) ? names.get(id) : ''))
      .join(', ')
      .replace(/(, )+$/, '');
    return `${kept && `const [${kept}] = `}await Promise.all([\n${calls.map((each) => `    ${each},\n`).join('')}  ]);`;
  };
  const lines = concurrentGroups(script).flatMap((group) => [
    ...(group[0]?.pauseMs ? [`await setTimeout(${group[0].pauseMs});`] : []),
    linesOf(group),
  ]);
  const kinds = new Set(
    expected.map(({ view }) => (view.kind === 'status' || view.kind === 'line' ? view.kind : 'body')),
  );
  const assertions = expected.map(({ view, right }) => {
    // A member that an item lacks was seen as null.
    const read =
      view.kind === 'column' && Array.isArray(right) && [right, check.bug?.wrong].flat().includes(null)
        ? reading(view).replace(/\)$/, ' ?? null)')
        : reading(view);
    return `expect(${read}, ${stringLiteral(viewWords(view, true))}).${right && typeof right === 'object' ? 'toEqual' : 'toBe'}(${code(right, check, '  ')});`;
  });
  const body = [
    ...lines,
    ...(kinds.has('status') ? assertions.splice(0, 1) : []),
    ...(kinds.has('body') ? ['const body = await reply.json();'] : []),
    ...(kinds.has('line') ? ['const lines = (await reply.text()).split(/\\r?\\n/);'] : []),
    ...assertions,
  ];
  return `test(${stringLiteral(title)}, async ({ request }) => {\n${body.map((line) => `  ${line}\n`).join('')}});\n`;
}

/** `remark` is a comment for the top of the file. */
export function writeChecks(
  checks: MadeCheck[],
  remark = '',
): { files: Record<string, Buffer | string>; detects: Detects[]; titles: string[] } {
  const titles: string[] = [];
  for (const check of checks) {
    const [first] = check.expected;
    const about =
      check.bug && first
        ? `gives the right ${viewWords(first.view, true).replace(/^the /, '')}`
        : 'works as before';
    const title = `${requestLine(check, check.script.at(-1) as Step, 90)} ${about}`;
    let free = title;
    for (let count = 2; titles.includes(free); count++) free = `${title}, example ${count}`;
    titles.push(free);
  }
  const tests = checks.map((check, at) => test(check, titles[at] ?? ''));
  const helper = tests.some((each) => each.includes(' json('))
    ? 'const json = async (pending: Promise<APIResponse>) => (await pending).json();\n\n'
    : '';
  const tokens = tokenHelpers(tests.join());
  const timers = tests.join().includes('await setTimeout(')
    ? "import { setTimeout } from 'node:timers/promises';\n"
    : '';
  const head = `${remark}// These run in order on one app, so a check may count on the data of those before it.
${timers}import { expect, test${helper && ', type APIResponse'} } from '@playwright/test';\n${tokens.line}\n${helper}`;

  const detects = checks.flatMap(({ bug, expected: [first] }, at) =>
    bug && first
      ? [{ check: titles[at] ?? '', fails_with: viewWords(first.view, true), received: jsonText(bug.wrong) }]
      : [],
  );
  return { files: { 'api.spec.ts': head + tests.join('\n'), ...tokens.files }, detects, titles };
}
