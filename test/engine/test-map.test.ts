// Which tests the map picks for the tiny case's bug, and when it is not sure.
import { afterAll, expect, test } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { runJob } from '../../src/lab/core/job/job.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { prepareBench } from '../../src/lab/engine/baseline/prepare.ts';
import { chooseSandbox } from '../../src/lab/engine/sandbox/backends.ts';
import { selectionFor } from '../../src/lab/engine/test-map/select.ts';
import { TestMap } from '../../src/lab/engine/test-map/take.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { tempDir } from '../support/cli.ts';
import { BUGGY, CLEAN, hostFile, hostFiles, NODE_TEST, type Files } from '../support/fixtures.ts';
import { turns } from '../support/qualify.ts';
import { shelves, testFile } from '../support/shelves.ts';

const lab = await openLab(tempDir());
afterAll(() => lab.close());

/** The test files that are picked for each edit of the host. */
async function picked(changes: Files, ...edits: Record<string, string>[]) {
  const files = Object.entries(hostFiles(shelves(changes))).flatMap(([path, text]) =>
    text === undefined ? [] : [[path, text] as const],
  );
  const tree = treeOf(Object.fromEntries(files));
  const host = hostOf(tree, tree.get('bugwalk.yaml')!.bytes, 'bugwalk.yaml');
  const sandbox = await chooseSandbox('local', { trusted: true });
  return runJob(lab, { kind: 'qualify', subject: 'map' }, {}, async (job) => {
    const bench = await prepareBench(job, host, sandbox);
    const map = new TestMap(bench);
    const results = [];
    for (const edit of edits.length ? edits : [{ 'src/search.js': BUGGY }])
      results.push((await selectionFor(bench, map, new Map([...tree, ...treeOf(edit)])))?.files ?? 'all');
    return results;
  });
}

const more = (code: string): Files => ({ 'test/more.test.js': testFile(code) });

test('picks the files that reach a changed function, none for one that never runs, and all for other edits', async () => {
  const unused = (value: number) => `${CLEAN}export const unused = () => ${value};\n`;
  const results = await picked(
    { 'src/search.js': unused(1), 'src/words.json': '[]', 'src/idle.js': 'export default () => 1;' },
    { 'src/search.js': unused(1).replace(CLEAN, BUGGY) },
    { 'src/search.js': unused(2) },
    { 'src/search.js': `${unused(1)}unused();\n` },
    { 'src/words.json': '[1]' },
    { 'src/new.js': '' },
    { 'src/idle.js': 'export default () => 2;' },
  );
  expect(results).toEqual([[['test/items.test.js']], [[]], 'all', 'all', 'all', 'all']);
});

test('follows code through a build', async () => {
  const built = hostFile({ build: 'cp -R src dist', start: 'node dist/server.js' });
  expect(await picked({ 'bugwalk.yaml': built })).toEqual([[['test/items.test.js']]]);
});

const spec = (imports: string, title: string, path: string) => `${imports}
  test('${title}', async () => expect((await fetch('http://127.0.0.1:' + process.env.PORT + '${path}')).status).toBe(200));`;

test.for([
  [
    '@playwright/test@1',
    'playwright',
    'npx playwright test',
    "import { expect, test } from '@playwright/test';",
  ],
  [
    'vitest@3',
    'junit',
    'npx vitest run --pool=threads --reporter=junit --outputFile="$REPORT_FILE"',
    "import { expect, test } from 'vitest';",
  ],
  [
    'jest@29',
    'jest',
    'NODE_OPTIONS="$NODE_OPTIONS --experimental-vm-modules" npx jest --json --outputFile="$REPORT_FILE"',
    '',
  ],
] as const)(
  'picks files for %s, and sees a call in its own process',
  { tags: 'long' },
  async ([dependency, runner, command, imports]) => {
    const withUnit = (value: number) => `${CLEAN}export const unit = () => ${value};\n`;
    const results = await picked(
      {
        'bugwalk.yaml': hostFile({
          install: `npm install --no-save --prefer-offline ${dependency}`,
          suite: { runner, command },
        }),
        'src/search.js': withUnit(1),
        'test/items.test.js': spec(imports, 'lists', '/items'),
        'test/about.test.js': `import { unit } from '../src/search.js';
          ${spec(imports, 'tells', '/about')}
          test('is one', () => expect(unit()).toBe(1));`,
      },
      { 'src/search.js': withUnit(1).replace(CLEAN, BUGGY) },
      { 'src/search.js': withUnit(2) },
    );
    expect(results).toEqual([[['test/items.test.js']], 'all']);
  },
);

const CALLS_SEARCH = "import('./src/search.js').then((m) => m.matchingItems([], ''))";

test.each<[string, Files]>([
  ['runs in a write', more("test('adds', () => get('/items?name=fig', { method: 'PUT' }));")],
  ['runs in the seed command', { 'bugwalk.yaml': hostFile({ seed: `node -e "${CALLS_SEARCH}"` }) }],
  [
    'is read as text',
    more(`import { readFileSync } from 'node:fs';
      test('is tidy', () => assert.doesNotMatch(readFileSync('src/search.js', 'utf8'), /debugger/));`),
  ],
  [
    'may run in a process that is not watched',
    more(`import { execFile } from 'node:child_process';
      test('runs alone', (_, done) => void execFile(process.execPath, ['-e', "${CALLS_SEARCH}"], { env: {} }, done));`),
  ],
  [
    'is reached by a test in only some runs',
    more(`${turns()}test('tries', async () => { if (turn() % 3 === 0) await find('plu'); });`),
  ],
  [
    'answers by what another file has left',
    {
      'bugwalk.yaml': hostFile({
        suite: { runner: 'junit', command: `${NODE_TEST} --test-concurrency=1 test/*.test.js` },
      }),
      ...more("test('stocks', () => get('/stock', { method: 'POST' }));"),
      'test/then.test.js': testFile("test('looks', () => find('kiwi'));"),
    },
  ],
  [
    'is tested by an unknown runner',
    { 'bugwalk.yaml': hostFile({ suite: { runner: 'junit', command: `${NODE_TEST} test/*.js; true` } }) },
  ],
  ['is checked for types as it is tested', { 'jest.config.json': '{ "preset": "ts-jest" }' }],
  ['runs in the build', { 'bugwalk.yaml': hostFile({ build: `node -e "${CALLS_SEARCH}"` }) }],
  [
    'runs in a context of its own',
    more(`import { Worker } from 'node:worker_threads';
      import { once } from 'node:events';
      test('runs apart', () => once(new Worker("${CALLS_SEARCH}", { eval: true, env: {}, execArgv: [] }), 'exit'));`),
  ],
])('picks all tests if the code %s', async (_, changes) => {
  expect(await picked(changes)).toEqual(['all']);
});
