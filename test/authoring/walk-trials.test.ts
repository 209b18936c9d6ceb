import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { separatingGroups } from '../../src/lab/authoring/walk/screening/groups.ts';
import { testCallsIn, withRepeatedTests } from '../../src/lab/authoring/walk/screening/test-calls.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { unchecked } from '../../src/lab/engine/mutants/switches.ts';
import { loadShapes } from '../../src/lab/source/shape/shapes.ts';
import { findSites } from '../../src/lab/source/shape/sites.ts';
import { tempDir } from '../support/cli.ts';
import { hostFile, hostFiles, writeFiles } from '../support/fixtures.ts';
import { ROOT } from '../support/installed.ts';
import { screenFile } from '../support/screening.ts';

const NAMES = [...'abcdefghijkl'];
const CODE = `${NAMES.map((name) => `export const ${name} = (text) => text.trim().toLowerCase();`).join('\n')}
export const keyOf = (text) => text.toLowerCase();
export const tidy = (text) => text.trim();
export const label = (text) => text.trim();
export const later = (text) => text.trim();
export const stored = (name) => name.toLowerCase();
export const wanted = (name) => name.toLowerCase();
`;

const suite = (runner) => `import assert from 'node:assert/strict';
import { beforeEach, describe, it, test } from '${runner}';
import * as text from '../src/text.js';

for (const name of ${JSON.stringify(NAMES)})
  test(\`\${name} cleans\`, () => assert.equal(text[name](name === 'f' ? ' x ' : ' X '), 'x'));

describe('keys', () => {
  let store;
  // With the bug on in the test alone, and not in this hook, the test would fail.
  beforeEach(() => void (store = new Set([text.keyOf('Ann')])));
  it('finds what was stored', () => assert.ok(store.has(text.keyOf('Ann'))));
});

describe('names', () => {
  let names;
  // Either bug fails the test, and both together pass it.
  beforeEach(() => void (names = [text.stored('Ann'), text.wanted('Ann')]));
  it('finds a name', () => assert.equal(names[0], names[1]));
});

const seen = new Set();
test('passes only once', () => assert.equal(seen.size + 1, seen.add(text.tidy('x')).size));

let runs = 0;
test('passes every other time', () => assert.equal(text.label('x').repeat(++runs % 2), 'x'));

${
  runner === 'vitest'
    ? "test.for([1, 2])('answers later %i', async (n, { expect }) => expect(text.later(n > 1 ? ' x' : 'x')).toBe('x'));"
    : "test('answers later', (t, done) => void setTimeout(() => done(text.later(' x') === 'x' ? undefined : new Error('no')), 5));"
}
`;

const tree = treeOf({ 'src/text.js': CODE });
const sites = findSites(tree, () => true, await loadShapes([]));

/** Plants each bug by itself, and runs the suite. */
function missedOneByOne() {
  const missed = sites.filter((site) => {
    const buggy = CODE.slice(0, site.start) + site.wrong + CODE.slice(site.end);
    const cwd = writeFiles(tempDir(), {
      'package.json': '{"type": "module"}',
      'src/text.js': buggy,
      'test/text.js': suite('node:test'),
    });
    return spawnSync(process.execPath, ['test/text.js'], { cwd }).status === 0;
  });
  return missed.map(({ line, shape }) => `${line} ${shape}`).sort();
}

async function screened(files) {
  const app = writeFiles(
    tempDir(),
    hostFiles({ 'src/text.js': CODE, 'test/items.test.js': undefined, ...files }),
  );
  const { json, stderr, runs } = await screenFile(app, 'src/text.js');
  const missed = missedOneByOne();
  expect(missed).toHaveLength(4);
  expect(json.blindSpots?.map(({ line, shape }) => `${line} ${shape}`).sort(), stderr).toEqual(missed);

  const caught = json.candidates.filter(({ dropped }) => dropped === 'caught');
  expect(caught.find(({ line }) => line === 2).detail).toMatch(/› b cleans$|^b cleans$/);
  expect(runs.length).toBeLessThan(sites.length);
}

test('a node:test suite is screened in fewer runs than it has sites, with the same result as one by one', async () => {
  await screened({ 'test/text.test.js': suite('node:test') });
});

test('so is a Vitest suite', { tags: 'long' }, async () => {
  await screened({
    'test/text.test.js': suite('vitest'),
    'bugwalk.yaml': hostFile({
      install: `mkdir node_modules && ln -s '${ROOT}/node_modules/vitest' node_modules/`,
      suite: {
        runner: 'junit',
        command: 'node node_modules/vitest/vitest.mjs run --reporter=junit --outputFile="$REPORT_FILE"',
      },
    }),
  });
});

test('only whole tests that run one at a time are repeated, and their lines stay where they were', () => {
  const code = `test('outer', async (t) => {\n  await test('inner', () => {});\n});\ntest.skip('off', () => {});\nit(Name, () => {});\nit('slow', { timeout: 9 }, function () {}, 5)\n`;
  const files = treeOf({ 'a.js': code, 'b.js': `describe.concurrent('x', () => { it('y', () => {}); });` });
  const calls = testCallsIn(files, files.keys());
  expect(calls.map(({ file, line }) => `${file} ${line}`)).toEqual(['a.js 1', 'a.js 6']);
  const repeated = String(
    withRepeatedTests(files, new Map(calls.map((call) => [call, [null, 3]]))).get('a.js').bytes,
  );
  expect(repeated.split('\n')).toHaveLength(code.split('\n').length);
  expect(repeated).toContain("it(bugwalkMark + 'slow', { timeout: 9 }, bugwalkWrap(function () {}), 5)");
});

test('of any two sites, each is in some group without the other', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(), { minLength: 2, maxLength: 70, size: 'max' }), (all) => {
      const groups = separatingGroups(all);
      const isSeparated = (a, b) =>
        a === b || groups.some((group) => group.includes(a) && !group.includes(b));
      return groups.length <= 8 && all.every((a) => all.every((b) => isSeparated(a, b)));
    }),
    { seed: 19, numRuns: 40 },
  );
});

test("turning type checks off leaves the comment with a runner's settings at the top of a file", () => {
  expect(unchecked('a.test.ts', '/** @jsx h */\nlet a; /* b */')).toBe(
    '/** @jsx h */// @ts-nocheck\n\nlet a; /* b */',
  );
});
