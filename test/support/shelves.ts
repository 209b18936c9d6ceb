// The tiny host with more routes and a test file for each, so that most of its tests do not reach the search.
import { SERVER, type Files } from './fixtures.ts';

export const SHELVES_SERVER = SERVER.replace(
  "    if (pathname !== '/items')",
  `    if (pathname === '/about') return send(200, { name: 'fruit' });
    if (pathname === '/count') return send(200, load().length);
    if (pathname === '/stock') return send(200, writeFileSync(file, JSON.stringify([...load(), 'kiwi'])) ?? {});
    if (pathname === '/misses') return send(200, misses);
    if (pathname === '/lookup') return send(200, matchingItems(load(), searchParams.get('q')).length || ++misses);
    if (pathname !== '/items')`,
).replace('createServer((', 'let misses = 0;\n\ncreateServer((');

export const testFile = (tests: string) => `import assert from 'node:assert/strict';
import { test } from 'node:test';

const get = async (path, init) => (await fetch(process.env.BASE_URL + path, init)).json();
const find = (query) => get('/items?q=' + query);

${tests}
`;

export const shelves = (changes: Files = {}): Files => ({
  'src/server.js': SHELVES_SERVER,
  'test/about.test.js': testFile(
    "test('has a name', async () => assert.equal((await get('/about')).name, 'fruit'));",
  ),
  ...changes,
});
