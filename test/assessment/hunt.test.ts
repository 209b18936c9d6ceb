// hunt-faults.test.ts has the ten-minute hunts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { markup } from '../../src/lab/assessment/hunt/attacks.ts';
import { suspectIn } from '../../src/lab/assessment/hunt/faults.ts';
import { dropSlowExamples } from '../../src/lab/assessment/hunt/slow-examples.ts';
import { thrownIn } from '../../src/lab/assessment/hunt/stack.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { Flow } from '../../src/lab/source/traffic/script.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { hostFiles, search, writeFiles } from '../support/fixtures.ts';

const OWN = `import { expect, test } from '@playwright/test';

test('no fruit is listed twice', async ({ request }) => {
  const items = await (await request.post('/items?name=pear')).json();
  expect(items, 'each is there once').toEqual([...new Set(items)]);
});

test('there are apples', async ({ request }) => expect(await (await request.get('/items')).json()).toContain('apple'));
`;

test('a hunt reports many failures of one line once, with a check of one request, and a broken property', async () => {
  const dir = writeFiles(tempDir(), { 'mine.ts': OWN });
  const app = writeFiles(
    join(dir, 'app'),
    hostFiles({ 'src/search.js': search('new RegExp(query).test("") ? "" : query') }),
  );
  const lab = workspace();
  const only = ['--only', 'fuzz', 'properties', '--properties', join(dir, 'mine.ts')];
  const { code, json, stderr } = await lab.run(['hunt', app, '--minutes', '0.3', '--jobs', '1', ...only]);
  expect(json.findings?.map(({ kind, news }) => `${kind} ${news}`).sort(), stderr).toEqual([
    'own_property new',
    'server_error new',
  ]);
  expect([code, json.outcome]).toEqual([1, 'complete']);

  const { id } = json.findings.find(({ kind }) => kind === 'server_error');
  const finding = JSON.parse(readFileSync(join(json.dir, 'open', id, 'finding.json'), 'utf8'));
  expect(finding.signature).toMatchObject({
    inputs: expect.stringMatching(/^GET \/items\?q=[^\n]+$/),
    actual_output: expect.stringMatching(/^The app answers 500\..*Received string: +"500"/s),
  });
});

// Cutting `from` leads to the failure of `to`, and cutting both to a silent one, as a short `to` does.
// A refused write logs an error too.
const NOISY = `import { createServer } from 'node:http';

createServer((request, response) => {
  const { pathname, searchParams: query } = new URL(request.url, 'http://app');
  const send = (status) => response.writeHead(status, { 'content-type': 'application/json' }).end('[]');
  if (request.method !== 'GET') {
    if (query.get('name') !== 'kiwi') console.error(new Error('no such fruit'));
    return send(query.get('name') === 'kiwi' ? 200 : 400);
  }
  if (pathname !== '/items') return send(pathname === '/health' ? 200 : 404);
  if (query.has('to') ? query.get('to').length < 4 : !query.has('from')) return send(500);
  try {
    if (query.has('from')) new Date(query.get('from')).toISOString();
    if (query.has('to')) new Date(query.get('to')).toISOString();
    send(200);
  } catch (error) {
    console.error(error);
    send(500);
  }
}).listen(process.env.PORT, '127.0.0.1');
`;

const NOISY_SUITE = `import assert from 'node:assert/strict';
import { test } from 'node:test';

test('adds and lists', async () => {
  assert.ok((await fetch(process.env.BASE_URL + '/items?name=kiwi', { method: 'POST' })).ok);
  assert.ok((await fetch(process.env.BASE_URL + '/items?from=2026-01-01&to=2026-02-01')).ok);
});
`;

test('each 5xx of one route keeps its own error and a check of one input', async () => {
  const app = writeFiles(tempDir(), hostFiles({ 'src/server.js': NOISY, 'test/items.test.js': NOISY_SUITE }));
  const { json, stderr } = await workspace().run(['hunt', app, '--minutes', '0.25', '--only', 'fuzz']);
  const findings = json.findings.map(({ id }) => {
    const { errorSignature, signature } = JSON.parse(
      readFileSync(join(json.dir, 'open', id, 'finding.json'), 'utf8'),
    );
    return [errorSignature, signature.inputs];
  });
  expect(findings.sort(), stderr).toEqual([
    ['server_error GET /items 500', expect.stringMatching(/^GET \/items(\?to=[^&\n]{0,36})?$/)],
    [
      expect.stringContaining("new Date(query.get('from'))"),
      expect.stringMatching(/^GET \/items\?from=[^&\n]*$/),
    ],
    [
      expect.stringContaining("new Date(query.get('to'))"),
      expect.stringMatching(/^GET \/items\?to=[^&\n]*$/),
    ],
  ]);
});

test('a slow example is dropped only where its route has a quick one that works', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const taking = (ms, status = 200) => [{ ms, status }];
  const examples = new Map([
    ['mixed', [taking(1100), taking(5), taking(400)]],
    ['slow', [taking(900), taking(3000)]],
    ['refused', [taking(900), taking(1, 404)]],
  ]);
  await dropSlowExamples(async (script) => script.map((step) => (vi.advanceTimersByTime(step.ms), step)), {
    examples,
  });
  expect([...examples.values()].map((all) => all.map(([{ ms }]) => ms))).toEqual([
    [5, 400],
    [900, 3000],
    [900, 1],
  ]);
});

test('what a hunt cannot use is refused before anything runs', async () => {
  const lab = workspace();
  const refusal = async (...flags) => (await lab.run(['hunt', 'task-report', ...flags])).json.error;
  const notes = join(writeFiles(tempDir(), { 'notes.txt': '' }), 'notes.txt');
  expect(await refusal('--properties', notes)).toContain('has no Playwright tests');
  expect(await refusal('--findings', join(notes, 'in'))).toContain('Give another folder as --findings');
});

test.each([
  ['a field', markup(1), 'a', 'markup /books `title`'],
  ['a query', markup(2), markup(1), 'markup GET /search `q`'],
  ['neither, if both sent it', markup(1), markup(1), undefined],
  ['neither, if a reply passed it on', markup(1), new Flow(1, ['title']), undefined],
])('markup on a page is blamed on %s', (_, title, q, expected) => {
  const script = [
    { id: 1, method: 'POST', path: ['books'], query: {}, headers: {}, body: { title } },
    { id: 2, method: 'GET', path: ['search'], query: { q }, headers: {} },
  ];
  const answers = [
    { status: 201, text: '', headers: {}, json: { title } },
    { status: 200, text: `<p>${markup(1)}</p>`, headers: { 'content-type': 'text/html' } },
  ];
  expect(suspectIn(script, answers)?.errorSignature).toBe(expected);
});

describe('an error signature', () => {
  const tree = treeOf({ 'src/a.js': 'one\n  return name.trim();\n', 'app.py': 'x\nreturn 1 / n\n' });
  const stack = `TypeError: name.trim is not a function
    at parse (/w/app/node_modules/lib/index.js:9:1)
    at clean (file:///w%20%C3%A9/app/src/a.js:2:15)
    at /w/app/src/b.js:7:3`;

  test.each([
    stack,
    JSON.stringify({ level: 50, stack: `${stack}\n` }),
    `<pre>${stack.replaceAll('\n', '<br>').replaceAll('  ', ' &nbsp;')}</pre>`,
  ])("is the innermost line of the app's own code (%#)", (log) =>
    expect(thrownIn(log, tree)).toEqual({
      place: 'src/a.js: return name.trim();',
      message: 'TypeError: name.trim is not a function',
    }),
  );

  test('is read from the end of a Python traceback', () => {
    const log =
      'Traceback (most recent call last):\n  File "/w/app/app.py", line 1, in main\n  File "/w/app/app.py", line 2, in share\nZeroDivisionError: division by zero';
    expect(thrownIn(log, tree).place).toBe('app.py: return 1 / n');
  });
});
