import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkCode } from '../../src/lab/authoring/reproduce/plan-code.ts';
import { Plan } from '../../src/lab/authoring/reproduce/plan.ts';
import { ScriptWriter } from '../../src/lab/engine/check-writer/script-writer.ts';
import { specFile, testCode, TOKEN_HELPERS } from '../../src/lab/engine/check-writer/spec-file.ts';
import { Expression, joinedText, literal } from '../../src/lab/engine/check-writer/syntax.ts';
import { verbatimStep } from '../../src/lab/engine/check-writer/verbatim-step.ts';
import { Flow, Fresh, stepOf } from '../../src/lab/source/traffic/script.ts';

const text = fc.string({ unit: fc.constantFrom(...'\'"`\\${}/?#%.a\n\u2028é', '\ud800') });

/** Runs a spec file with a `request` that notes each call, and gives every call the same reply. */
async function run(code: string, reply: unknown = {}) {
  const [sent, compared] = [[], []];
  const send = (method) => async (url, options) => {
    sent.push([method, url, options]);
    return { json: async () => reply };
  };
  await runInNewContext(code.replace(/^import .*|: Promise<APIResponse>/gm, ''), {
    test: (_, body) => body({ request: new Proxy({}, { get: (_, method) => send(method) }) }),
    expect: (actual) => ({ toEqual: (expected) => compared.push(actual, expected) }),
    Buffer: { from: (body) => `bytes of ${body}` },
  });
  return { sent, compared };
}
const fileFor = (script, options = {}) =>
  specFile([testCode('t', new ScriptWriter(script, { run: 7 }).statements())], options);

test('any value reads back from its code as it was', () => {
  const values = fc.oneof(text, fc.jsonValue(), fc.dictionary(text, text));
  const examples = [[JSON.parse('{"__proto__":{"a":1}}')], ['ab'.repeat(40)]];
  const readsBack = (value) =>
    void expect(runInNewContext(`JSON.stringify(${literal(value, '')})`)).toBe(JSON.stringify(value));
  fc.assert(fc.property(values, readsBack), { examples });
});

test('text beside an expression stays text', () => {
  const staysText = (a, b, c) =>
    void expect(runInNewContext(joinedText([a, b, new Expression('1 + 1'), c]).code)).toBe(`${a}${b}2${c}`);
  fc.assert(fc.property(text, text, text, staysText), { examples: [['$', '{0}', '`']] });
});

test('a verbatim address is sent as it was given', () =>
  fc.assert(
    fc.asyncProperty(text, async (rest) => {
      const { sent } = await run(fileFor([verbatimStep('GET', `/${rest}`)]).code);
      expect(sent).toEqual([['get', `/${rest}`, undefined]]);
    }),
  ));

test('values from a reply reach the path, the query, the headers and the body of a later request', async () => {
  const [id, slug] = [new Flow(1, ['id']), new Flow(1, ['slug'])];
  const script = [
    { ...stepOf('POST', '/classes'), body: { name: new Fresh('Art') } },
    {
      ...stepOf('OPTIONS', '/', 2),
      ...{ path: ['a b', slug], query: { id }, body: [id] },
      headers: { authorization: new Flow(1, ['id'], '`${0} ') },
    },
  ];
  expect((await run(fileFor(script).code, { id: 4, slug: 'x/y' })).sent).toEqual([
    ['post', '/classes', { data: { name: 'Art7' } }],
    [
      'fetch',
      '/a%20b/x%2Fy',
      { method: 'OPTIONS', params: { id: 4 }, headers: { authorization: '`${0} 4' }, data: [4] },
    ],
  ]);
});

test('a file gets only the helpers that it calls', () => {
  const capturing = { ...stepOf('GET', '/'), capture: { from: 'cookie', pattern: 'csrf' } };
  const using = { ...stepOf('POST', '/', 2), headers: { token: new Flow(1, ['token']) } };
  const { code, helperFiles } = fileFor([capturing, using], { helpers: [TOKEN_HELPERS] });
  expect(code).toContain("import { tokenInCookie } from './tokens.ts';");
  expect(Object.keys(helperFiles)).toEqual(['tokens.ts']);
  expect(fileFor([stepOf('GET', '/')], { helpers: [TOKEN_HELPERS] }).helperFiles).toEqual({});
});

test("a placeholder is filled in a model's plan, and is text in a report's", async () => {
  const request = {
    method: 'PUT',
    url: '/a/{{1.list.0.id}}?b={{1.no.such}}',
    body: '{"id": {{1.list.0.id}}}',
  };
  const plan = Plan.parse({
    steps: [
      { method: 'POST', url: '/Buffer' },
      { ...request, headers: { 'x-a': 'is {{1.list.0.id}}.' } },
    ],
    ...{ look_at: 'json', path: ['list', '*', 'id'], test: 'equals', value: '[6]' },
  });
  const { sent, compared } = await run(checkCode(plan, true), { list: [{ id: 5 }] });
  expect(sent[1]).toEqual([
    'put',
    '/a/5?b=undefined',
    { headers: { 'x-a': 'is 5.' }, data: 'bytes of {"id": 5}' },
  ]);
  expect(compared).toEqual([[5], [6]]);
  expect((await run(checkCode(plan, false))).sent[1][1]).toBe(request.url);
});
