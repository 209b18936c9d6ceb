// What a host's suite does and does not prove, on real copies.
import { expect, test } from 'vitest';
import { hostFile, NODE_TEST, suiteFile } from './support/fixtures.ts';
import { bugOf, expectVerdict, HAS_BUG, qualifier, turns } from './support/qualify.ts';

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
