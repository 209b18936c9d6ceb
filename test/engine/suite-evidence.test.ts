// What a host's suite does and does not prove, on real copies.
import { expect, test, vi } from 'vitest';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { withCopy } from '../../src/lab/engine/copy/copy.ts';
import { runSuite } from '../../src/lab/engine/suite/run.ts';
import { tempDir } from '../support/cli.ts';
import { BUGGY, CLEAN, diff, hostFile, NODE_TEST, RIGHT_FIX, suiteFile } from '../support/fixtures.ts';
import { bugOf, expectVerdict, HAS_BUG, qualifier, turns } from '../support/qualify.ts';
import { noEngine, processesWith, withBench } from '../support/sandbox.ts';

const lab = qualifier();

const SUITE = `${NODE_TEST} test/*.test.js`;
const command = (text: string, more: object = {}) => ({
  'bugwalk.yaml': hostFile({ suite: { runner: 'junit', command: text, server: 'lab' }, ...more }),
});
const withTests = (more: string, run = SUITE) =>
  lab.quick({ host: { ...command(run), 'test/items.test.js': suiteFile(more) } });

test('no_tests_ran: a name filter that matches nothing, beside a file with no tests', async () => {
  const filtered = command(`${NODE_TEST} --test-name-pattern=absent test/*.test.js`);
  const ended = await lab.quick({ host: { ...filtered, 'test/empty.test.js': '' } });
  expectVerdict(ended, 'invalid', 'no_tests_ran');
});

test('no_tests_ran: pass lines and exit code 0 with no report', async () => {
  const ended = await lab.quick({ host: command("echo 'ok 1 - lists all'; echo '# pass 2'") });
  expect(expectVerdict(ended, 'invalid', 'no_tests_ran')).toContain('wrote no report');
});

test('fail lines and exit code 1 count for nothing, and output is kept byte for byte', async () => {
  const ended = await withTests('', `${SUITE}; printf 'not ok 1 - caf\\351 \\377\\000\\376 end'; exit 1`);
  expectVerdict(ended, 'qualified');
  const phases = await lab.events(ended.json.job, 'phase_ended');
  const { log } = phases.find(({ copy, phase }) => copy === 'buggy' && phase === 'suite')!;
  expect((await lab.blob(log)).toString('latin1')).toContain('not ok 1 - caf\xe9 \xff\x00\xfe end');
});

test('suite_catches_bug: the first of two tests with one odd title, under exit code 0', async () => {
  const title = "[finds] <it's> & (a.*) 🍐 é";
  const ended = await withTests(
    `test(${JSON.stringify(title)}, async () => assert.equal(${HAS_BUG}, false));
    test(${JSON.stringify(title)}, () => {});`,
    `${SUITE}; echo '# fail 0'`,
  );
  expect(expectVerdict(ended, 'rejected', 'suite_catches_bug')).toContain(`${title}.`);
});

test('suite_catches_bug: a test that flickers on clean code and always fails with the bug', async () => {
  const ended = await withTests(
    `${turns()}test('flickers', async () => assert.ok(turn() % 3 && !(${HAS_BUG})));`,
  );
  expect(expectVerdict(ended, 'rejected', 'suite_catches_bug')).toMatch(/flickers passed on clean code/);
  expect(ended.json.warnings.join('\n')).toMatch(/Set aside 1 test.*flickers/);
});

test("suite_catches_bug: a parent's own assertion after its subtests, beside a test that is set aside", async () => {
  const ended = await withTests(`
    test('is always red', () => assert.fail());
    test('parent', async (t) => {
      await t.test('child', () => {});
      assert.equal(${HAS_BUG}, false);
    });`);
  expect(expectVerdict(ended, 'rejected', 'suite_catches_bug')).toContain('outside any subtest');
});

test("suite_catches_bug: a describe block's `after` hook, which node:test's JUnit report leaves out", async () => {
  const ended = await withTests(`
    import { after, describe } from 'node:test';
    describe('block', () => {
      after(async () => assert.equal(${HAS_BUG}, false));
      test('passes', () => {});
    });`);
  expect(expectVerdict(ended, 'rejected', 'suite_catches_bug')).toContain('"block" fails outside its tests');
});

test('test_not_run: the bug ends the test process early, with exit code 0', async () => {
  const ended = await withTests(`
    test('exits', async () => void (${HAS_BUG} && process.exit(0)));
    test('comes last', () => {});`);
  expect(expectVerdict(ended, 'invalid', 'test_not_run')).toMatch(/^On buggy: /);
});

test('timeout: a test that never ends', async () => {
  const ended = await lab.quick({
    host: {
      ...command(SUITE, { limits: { suite_seconds: 1 } }),
      'test/items.test.js': suiteFile(`test('hangs', () => new Promise(() => setInterval(() => {}, 1000)));`),
    },
  });
  expect(expectVerdict(ended, 'incomplete', 'timeout')).toContain('limits.suite_seconds');
});

test('an app that rewrites a test, even to what it was, does not pass the suite', async () => {
  const rewrite = `import * as fs from 'node:fs';
    fs.writeFileSync('test/items.test.js', fs.readFileSync('test/items.test.js'));\n`;
  const ended = await lab.quick({ host: command(SUITE), case: bugOf('query.trim()', rewrite) });
  expect(expectVerdict(ended, 'rejected', 'suite_catches_bug')).toContain('test/items.test.js is rewritten');
});

test('nor does one that rewrites test data or a package, unless clean code does so too', async () => {
  const rewrite = (path: string) => `fs.appendFileSync('${path}', ' ');\n`;
  const ended = await lab.quick({
    host: {
      ...command(SUITE, { install: 'mkdir -p node_modules/runner && echo >node_modules/runner/index.js' }),
      'test/items.test.js': suiteFile(`import * as fs from 'node:fs';\n${rewrite('test/scratch.json')}`),
      'test/scratch.json': '[]',
      'test/expected.json': '[]',
    },
    case: bugOf(
      'query.trim()',
      `import * as fs from 'node:fs';\n${rewrite('test/expected.json')}${rewrite('node_modules/runner/index.js')}`,
    ),
  });
  const text = expectVerdict(ended, 'rejected', 'suite_catches_bug');
  expect(text).toMatch(/test\/expected\.json is rewritten.*node_modules\/runner is rewritten/);
  expect(text).not.toContain('scratch');
});

test('out_of_scope: a bug that weakens a test whose file has no test-like name', async () => {
  const path = 'src/integration/orders.js';
  const strict = suiteFile(
    "test('finds capitals', async () => assert.equal((await find('PEAR')).length, 1));",
  );
  const ended = await lab.quick({
    host: { ...command(`${NODE_TEST} ${path}`), [path]: strict },
    case: {
      'bug.patch': diff(CLEAN, BUGGY) + diff(strict, strict.replace('length, 1', 'length >= 0, true'), path),
    },
  });
  expect(expectVerdict(ended, 'rejected', 'out_of_scope')).toContain(`bug.patch changes ${path}`);
});

test('titles that change by chance or with the source files neither stop a case nor hide a catch', async () => {
  const changing = `import { readdirSync } from 'node:fs';
    const id = () => Math.random().toString(36).replace(/\\d/g, '');
    test('tracks parcel ' + id(), () => assert.fail('no carrier here'));
    for (const file of readdirSync('src')) test(file + ' is named well', () => {});`;
  const host = (more = '') => ({
    ...command(SUITE),
    'src/unused.js': 'export {};\n',
    'test/items.test.js': suiteFile(changing + more),
  });
  const removal = '--- a/src/unused.js\n+++ /dev/null\n@@ -1 +0,0 @@\n-export {};\n';
  expectVerdict(await lab.quick({ host: host(), case: { 'fix.patch': RIGHT_FIX + removal } }), 'qualified');
  const catching = host(`test('finds order ' + id(), async () => assert.ok(!(${HAS_BUG})));`);
  expect(expectVerdict(await lab.quick({ host: catching }), 'rejected', 'suite_catches_bug')).toContain(
    'finds order {varies}',
  );
});

test.skipIf(noEngine())('no process of the copy is left when its report is read', () => {
  const word = `300.${Date.now()}`;
  const stray = `setsid env -i sleep ${word} </dev/null >/dev/null 2>&1 &`;
  const tree = treeOf({ 'src/app.js': '', 'test/a.test.js': "require('node:test')('passes', () => {});" });
  const suite = { runner: 'junit', command: `(${stray}); ${SUITE}` };
  return withBench('docker', tempDir(), { tree, suite }, (bench) =>
    withCopy(bench, { id: 'copy', tree }, async (copy) => {
      const get = copy.sandbox.get.bind(copy.sandbox);
      const alive: number[] = [];
      vi.spyOn(copy.sandbox, 'get').mockImplementation((path, limit) => {
        alive.push(processesWith(`sleep\0${word}`).length);
        return get(path, limit);
      });
      expect((await runSuite(copy, 0, bench.host.file.suite[0]!)).tests).toHaveLength(1);
      expect(new Set(alive)).toEqual(new Set([0]));
    }),
  );
});
