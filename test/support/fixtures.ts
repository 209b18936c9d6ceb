// A tiny host and a sound case on it. Tests change one thing at a time.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { stringify } from 'yaml';

/** A file whose content is `undefined` is left out. */
export type Files = Record<string, string | Buffer | undefined>;

export function writeFiles(dir: string, files: Files): string {
  for (const [path, content] of Object.entries(files)) {
    if (content === undefined) continue;
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}

/** `src/search.js`, with the given expression for the text that it looks for. */
export const search = (wanted: string, before = '') => `${before}export function matchingItems(items, query) {
  const wanted = ${wanted};
  return items.filter((item) => item.includes(wanted));
}
`;

export const CLEAN = search('query.trim().toLowerCase()');
export const BUGGY = search('query.trim()');

export const SERVER = `import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { matchingItems } from './search.js';

const file = join(process.env.DATA_DIR, 'items.json');
const load = () => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : ['apple', 'pear', 'plum']);

createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://app');
  const send = (status, body) => response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  try {
    if (pathname === '/health') return send(200, { ok: true });
    if (pathname !== '/items') return send(404, { error: 'not found' });
    if (request.method === 'POST') writeFileSync(file, JSON.stringify([...load(), searchParams.get('name')]));
    send(200, matchingItems(load(), searchParams.get('q') ?? ''));
  } catch (error) {
    send(500, { error: error.message });
  }
}).listen(process.env.PORT, '127.0.0.1');
`;

export const suiteFile = (more = '') => `import assert from 'node:assert/strict';
import { test } from 'node:test';

const find = async (query) => (await fetch(process.env.BASE_URL + '/items?q=' + query)).json();

test('lists all', async () => assert.equal((await find('')).length, 3));
test('finds one', async () => assert.deepEqual(await find('app'), ['apple']));
${more}
`;

export const NODE_TEST = 'node --test --test-reporter=junit --test-reporter-destination="$REPORT_FILE"';

export const hostFile = (changes: object = {}) =>
  stringify({
    version: 1,
    name: 'fruit',
    start: 'node src/server.js',
    ready: '/health',
    suite: { runner: 'junit', command: `${NODE_TEST} test/*.test.js` },
    source: ['src/**'],
    ...changes,
  });

export const hostFiles = (changes: Files = {}): Files => ({
  'bugwalk.yaml': hostFile(),
  'package.json': '{ "name": "fruit", "type": "module" }\n',
  'README.md': '# Fruit\n\nSearch ignores letter case.\n',
  'src/search.js': CLEAN,
  'src/server.js': SERVER,
  'test/items.test.js': suiteFile(),
  ...changes,
});

export const diff = (before: string, after: string, path = 'src/search.js') =>
  createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after).replace(/^=+\n/, '');

/** A patch on the buggy tree that makes it look for this expression. */
export const fixTo = (wanted: string, before = '') => diff(BUGGY, search(wanted, before));

export const RIGHT_FIX = diff(BUGGY, CLEAN);

export const checksFile = (more = '') => `import { expect, test } from '@playwright/test';

const find = async (request, query) => (await request.get('/items', { params: { q: query } })).json();

test('finds capitals', async ({ request }) => {
  expect(await find(request, 'PEAR'), 'matches in any case').toEqual(['pear']);
});

test('finds a capital initial', async ({ request }) => {
  expect(await find(request, 'Plum'), 'matches in any case').toEqual(['plum']);
});

// It passes only on data that was reset since the last round.
test('keeps what is added', async ({ request }) => {
  await request.post('/items?name=kiwi');
  expect(await find(request, ' kiwi ')).toEqual(['kiwi']);
});
${more}
`;

export const DETECTS = [
  { check: 'finds capitals', fails_with: 'matches in any case', received: '[]' },
  { check: 'finds a capital initial', fails_with: 'matches in any case' },
];

export const caseFile = (changes: object = {}) =>
  stringify({
    version: 1,
    title: 'Search misses words in capitals',
    host: '../app',
    signature: {
      inputs: 'GET /items?q=APPLE',
      precondition: 'cold',
      assertion_that_fails: 'the apple is found',
      actual_output: 'an empty list',
      env: 'any',
    },
    detects: DETECTS,
    ...changes,
  });

export const caseFiles = (changes: Files = {}): Files => ({
  'case.yaml': caseFile(),
  'bug.patch': diff(CLEAN, BUGGY),
  'report.md': 'I searched for APPLE and got nothing, although we have an apple.\n',
  'checks/search.spec.ts': checksFile(),
  'probes/partial.patch': fixTo('query.trim().replace(/^./, (first) => first.toLowerCase())'),
  'probes/stub.patch': fixTo('/^[A-Z]+$/.test(query) ? query.toLowerCase() : query.trim()'),
  'probes/alternative.patch': fixTo("query.toLocaleLowerCase('en').trim()"),
  ...changes,
});

/** Writes the host to `<dir>/app` and the case to `<dir>/case`, and returns both folders. */
export function writeTinyCase(dir: string, changes: { host?: Files; case?: Files } = {}) {
  return {
    app: writeFiles(join(dir, 'app'), hostFiles(changes.host)),
    case: writeFiles(join(dir, 'case'), caseFiles(changes.case)),
  };
}
