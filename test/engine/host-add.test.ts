import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codes, tempDir, workspace } from '../support/cli.ts';
import {
  caseFile,
  hostFile,
  hostFiles,
  NODE_TEST,
  SERVER,
  suiteFile,
  writeFiles,
} from '../support/fixtures.ts';
import {
  add,
  app,
  bareApp,
  caseOnFruit,
  CATCHING_SUITE,
  expectCaught,
  expectError,
  expectQualified,
  manifest,
  scripts,
  sh,
  stampsOf,
} from '../support/hosts.ts';

const edit = (file: string, change: (text: string) => string) =>
  writeFileSync(file, change(readFileSync(file, 'utf8')));

const logging = (log: string, word: string) => `echo ${word} >> '${log}'`;

test('the tree is pinned, less local secrets, and the app is only read', async () => {
  const lab = workspace();
  const dir = bareApp({
    '.env.test': 'TRACKED=1\n',
    'test/env.test.js': `import assert from 'node:assert/strict';
      import { readdirSync, writeFileSync } from 'node:fs';
      import { test } from 'node:test';
      test('sees no secret', () => {
        assert.deepEqual(readdirSync('.').filter((name) => name.startsWith('.')), ['.env.test']);
        writeFileSync('.left-by-the-suite', '');
      });`,
  });
  await sh(dir, 'git init -q && git add . && echo KEY=1 > .env && echo KEY=1 > .env.local');
  const before = stampsOf(dir);
  const { baseline, file, warnings } = await add(lab, dir);
  expect(stampsOf(dir)).toEqual(before);
  expect(file).toBe(join(lab.home, 'hosts/fruit/bugwalk.yaml'));
  expect(baseline).toEqual({ passed: 3, setAside: 0 });
  expect(warnings).toEqual([
    expect.stringContaining('Left out .env,'),
    expect.stringContaining('Left out .env.local,'),
  ]);

  writeFiles(dir, { 'test/items.test.js': CATCHING_SUITE });
  const edited = stampsOf(dir);
  expectQualified(await lab.run(['qualify', caseOnFruit(), '--quick']));
  expect((await add(lab, dir)).baseline.passed).toBe(4);
  await expectCaught(lab);
  expect(stampsOf(dir)).toEqual(edited);
});

test('data that differs between fresh starts is warned of, and unsound tests are set aside', async () => {
  const runs = join(tempDir(), 'runs');
  const dir = app({
    'src/server.js': SERVER.replace("'plum'", "'plum' + Math.random()"),
    'test/items.test.js': suiteFile(`import { appendFileSync } from 'node:fs';
      import { readFile } from 'node:fs/promises';
      test('is broken', () => assert.fail());
      test('fails every third run', async () => {
        appendFileSync(${JSON.stringify(runs)}, '.');
        assert.ok((await readFile(${JSON.stringify(runs)})).length % 3);
      });`),
    'README.md': 'GET /items lists the fruit.\n',
  });
  const { baseline, setAside, warnings } = await add(workspace(), dir, '--jobs', '1');
  expect(warnings).toContainEqual(expect.stringContaining('Two fresh starts give different data at /items.'));
  expect(baseline).toEqual({ passed: 2, setAside: 2 });
  expect(setAside).toEqual([
    { test: expect.stringContaining('fails every third run'), why: 'flickers' },
    { test: expect.stringContaining('is broken'), why: 'fails' },
  ]);
});

describe("the workspace's host file", () => {
  test('says what could not be worked out, and keeps what the user fills in', async () => {
    const lab = workspace();
    const dir = bareApp({
      'test/items.test.js': undefined,
      'package.json': manifest({}),
      'verify.js': suiteFile(),
    });
    const file = join(lab.home, 'hosts/fruit/bugwalk.yaml');
    expectError(await lab.run(['host', 'add', dir]), 2, 'suite: Which command runs the tests?', file);

    appendFileSync(file, `\n# Mine.\nsuite:\n  runner: junit\n  command: ${NODE_TEST} verify.js\n`);
    const { baseline, name, written } = await add(lab, dir, '--name', 'fruit bowl');
    expect({ name, passed: baseline.passed }).toEqual({ name: 'fruit bowl', passed: 2 });
    expect(written).toMatchObject({ name, ready: '/health', suite: { command: `${NODE_TEST} verify.js` } });
    const mine = readFileSync(file, 'utf8');
    expect(mine).toContain('# Mine.');

    // Another app takes the name that this one gave up.
    expectError(
      await lab.run([
        'host',
        'add',
        bareApp({ 'test/items.test.js': undefined, 'package.json': manifest({}) }),
      ]),
      2,
      'fruit-2',
    );
    expect(readFileSync(file, 'utf8')).toBe(mine);

    expectError(await lab.run(['host', 'add', dir, '--detect']), 2, '.bak');
    const backups = readdirSync(dirname(file)).filter((each) => each.endsWith('.bak'));
    expect(backups.map((each) => readFileSync(join(dirname(file), each), 'utf8'))).toEqual([mine]);
  });

  test('takes for `ready` a health path that is slow to pass, and says so when every path fails', async () => {
    const lab = workspace();
    const serving = (status: string) =>
      bareApp({
        'src/server.js': `import { createServer } from 'node:http';
          let asked = 0;
          createServer(({ url }, response) => response.writeHead(${status}).end()).listen(process.env.PORT, '127.0.0.1');`,
        'test/items.test.js': "import { test } from 'node:test'; test('passes', () => {});",
      });
    const [slow, closed] = await Promise.all([
      add(lab, serving("url === '/health' && ++asked < 3 ? 503 : 200")),
      workspace().run(['host', 'add', serving('500')]),
    ]);
    expect(slow.written.ready).toBe('/health');
    expect([closed.code, codes(closed)]).toEqual([3, ['start_failed']]);
    expect(closed.json.reasons[0].message).toMatch(
      /\/ answers 500, \/login answers 500.*`start` at .*bugwalk.yaml:\d+/s,
    );
  });

  test('follows the app until the user edits it', async () => {
    const lab = workspace();
    const dir = bareApp({ 'test/items.test.js': undefined, 'package.json': manifest({}) });
    expectError(await lab.run(['host', 'add', dir]), 2, 'could not be worked out');
    writeFiles(dir, {
      'test/items.test.js': suiteFile(),
      'package.json': manifest({ scripts: scripts('node --test') }),
    });
    const { file } = await add(lab, dir);

    edit(file, (text) => text.replace(/^start: .*/m, 'start: exit 7'));
    const result = await lab.run(['host', 'add', dir]);
    expect([result.code, codes(result)]).toEqual([3, ['start_failed']]);
    expect(result.json.reasons[0].message).toContain('exited with 7');
  });
});

test('across processes, an install runs once and a build once a tree, and a build runs its own tree', async () => {
  const lab = workspace();
  const log = join(tempDir(), 'log');
  const dir = app({
    'bugwalk.yaml': hostFile({
      install: logging(log, 'install'),
      build: `${logging(log, 'build')} && mkdir dist && echo "import '$PWD/src/server.js';" > dist/main.js`,
      start: 'node dist/main.js',
    }),
  });
  await add(lab, dir);
  const results = await Promise.all([1, 2].map(() => lab.run(['qualify', caseOnFruit(), '--quick'])));
  results.forEach(expectQualified);
  // The fixed tree is the clean one.
  expect(readFileSync(log, 'utf8')).toBe('install\nbuild\nbuild\n');
});

test('an install that copies the source is refused', async () => {
  const dir = app({ 'bugwalk.yaml': hostFile({ install: 'cp -R src lib', start: 'node lib/server.js' }) });
  const result = await workspace().run(['host', 'add', dir]);
  expect([result.code, codes(result)]).toEqual([3, ['install_failed']]);
  expect(result.json.reasons[0].message).toMatch(
    /copies src\/\w+\.js to lib\/\w+\.js.*move the rest to `build`/,
  );
});

test('a library that the app keeps under vendor/ may also be installed', async () => {
  const install = 'mkdir node_modules && cp -R src/vendor/router node_modules';
  const dir = app({ 'bugwalk.yaml': hostFile({ install }), 'src/vendor/router/index.js': SERVER });
  const result = await workspace().run(['host', 'add', dir]);
  expect([result.code, codes(result)]).toEqual([0, []]);
});

test('a suite that writes no report gives no baseline, whatever it prints', async () => {
  const dir = app({ 'bugwalk.yaml': hostFile({ suite: { runner: 'junit', command: 'node --test' } }) });
  const result = await workspace().run(['host', 'add', dir]);
  expect([result.code, codes(result)]).toEqual([3, ['no_tests_ran']]);
  expect(result.json.reasons[0].message).toContain('$REPORT_FILE');
});

test('`dir`, several suites, `env` and `node` take effect', async () => {
  // A Node that only a version manager's folder holds, and that tells when it is the one in use.
  const nvm = writeFiles(tempDir(), {
    'versions/node/v99.1.0/bin/node': `#!/bin/sh\nCHOSEN_NODE=99 exec '${process.execPath}' "$@"\n`,
  });
  await sh(nvm, 'chmod +x versions/node/*/bin/node');
  const inWeb = Object.entries(hostFiles({ 'bugwalk.yaml': undefined })).map(([path, text]) => [
    `web/${path}`,
    text,
  ]);
  const dir = writeFiles(tempDir(), {
    ...Object.fromEntries(inWeb),
    'unit/search.test.mjs': `import assert from 'node:assert/strict';
      import { test } from 'node:test';
      import { matchingItems } from '../web/src/search.js';
      const { env } = process;
      test('has its variables', () =>
        assert.deepEqual([env.API, env.RATE, env.TZ, env.CHOSEN_NODE, env.USERS_KEY], [env.BASE_URL + '/api', '1.50', 'Asia/Tokyo', '99', undefined]));
      test('finds capitals in-process', () => assert.deepEqual(matchingItems(['pear'], 'PEAR'), ['pear']));`,
    'bugwalk.yaml': `${hostFile({
      dir: 'web',
      node: '>=99',
      source: ['web/src'],
      suite: [
        { name: 'api', runner: 'junit', command: NODE_TEST },
        { name: 'unit', runner: 'junit', command: NODE_TEST, dir: 'unit', server: 'own' },
      ],
    })}env:\n  API: $BASE_URL/api\n  RATE: 1.50\n  TZ: Asia/Tokyo\n`,
  });
  const plain = workspace();
  const lab = {
    ...plain,
    run: (args: string[]) => plain.run(args, { env: { NVM_DIR: nvm, USERS_KEY: 'secret' } }),
  };
  expect((await add(lab, dir)).baseline).toEqual({ passed: 4, setAside: 0 });
  const kase = caseOnFruit({
    'probes/partial.patch': undefined,
    'probes/stub.patch': undefined,
    'probes/alternative.patch': undefined,
  });
  edit(join(kase, 'bug.patch'), (text) => text.replaceAll('/src/', '/web/src/'));
  await expectCaught(lab, kase, 'unit › finds capitals in-process');
});

describe('bad input gets exit 2 and a remedy', () => {
  const lab = workspace();

  test('a malformed host file, by file and line', async () => {
    const dir = app({ 'bugwalk.yaml': hostFile().replace('start:', 'strat:') });
    const at = join(dir, 'bugwalk.yaml');
    expectError(
      await lab.run(['host', 'add', dir]),
      2,
      `${at}:3: \`strat\` is not a known key here. Check`,
      '`start` is missing',
    );
  });

  test.each([
    ['an empty `detects`', caseFile({ detects: [] }), ':10: `detects` is empty. List at least one.'],
    [
      'a tab',
      caseFile().replace('  inputs', '\tinputs'),
      ':5: Tabs are not allowed as indentation. Indent with spaces.',
    ],
    ['an unknown host', caseFile({ host: 'nobody' }), ':3: "nobody" is neither an added host'],
  ])('a case file with %s, by file and line', async (_, text, message) => {
    const kase = caseOnFruit({ 'case.yaml': text });
    expectError(await lab.run(['qualify', kase, '--quick']), 2, join(kase, 'case.yaml') + message);
  });

  test.each([
    ['a missing folder', () => [join(tempDir(), 'nothing')], 'is not a folder. Give'],
    ['an empty folder', () => [tempDir()], 'is empty. Give'],
    ['a name that is a path', () => [bareApp(), '--name', '../up'], 'cannot name a host. Use'],
    ['--detect for an app with a host file', () => [app(), '--detect'], 'Remove it to use --detect'],
  ])('%s', async (_, args, message) => expectError(await lab.run(['host', 'add', ...args()]), 2, message));
});

test('host and case files saved on Windows work', async () => {
  const lab = workspace();
  const utf16 = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  await add(lab, app({ 'bugwalk.yaml': utf16(hostFile({ name: 'café' })) }));
  const text = caseFile({ host: 'café' }).replaceAll('\n', '\r\n');
  expectQualified(
    await lab.run(['qualify', caseOnFruit({ 'case.yaml': Buffer.from(text, 'latin1') }), '--quick']),
  );
});
