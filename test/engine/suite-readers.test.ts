// Small reports in each runner's own form.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { testId, testLabel, type Suite } from '../../src/contract/host.ts';
import type { SuiteRun } from '../../src/contract/observations.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { readResults } from '../../src/lab/engine/suite/results.ts';

const APP = '/copies/é 1/app';
const tree = treeOf({ 'test/a.test.js': '', 'test/b.test.js': '', 'tests/test_a.py': '' });

const read = (runner: Suite['runner'], report: string | Buffer, app = APP) =>
  readResults(runner, Buffer.from(report), { suite: '', app, cwd: '.', tree });
const xml = (body: string) => `<?xml version="1.0" encoding="utf-8"?>\n<testsuites>${body}</testsuites>`;
const junit = (body: string) => read('junit', xml(body));
const lines = ({ tests }: SuiteRun) => tests.map((one) => `${one.outcome}: ${testLabel(one)}`);

describe('JUnit from node:test', () => {
  const leaf = (name: string, inside = '') =>
    `<testcase name="${name}" classname="test">${inside}</testcase>`;
  const group = (name: string, inside: string) => `<testsuite name="${name}">${inside}</testsuite>`;
  const FAILURE = '<failure type="testCodeFailure" message="1 == 2">stack</failure>';
  const counts = (suites: number, fail: number, cancelled = 0) =>
    `<!-- suites ${suites} --><!-- fail ${fail} --><!-- cancelled ${cancelled} -->`;

  test('a quote in a title, which some versions escape twice', () => {
    const run = junit(leaf('says &amp;quot;hi&amp;quot;') + leaf('says &quot;bye&quot;') + counts(0, 0));
    expect(lines(run)).toEqual(['passed: says "hi"', 'passed: says "bye"']);
  });

  test('outcomes, nesting and repeated titles', () => {
    const run = junit(
      leaf('saves', FAILURE) +
        leaf('saves') +
        group('outer', group('inner', leaf('saves'))) +
        leaf('slow', '<failure type="testTimeoutFailure" message="test timed out after 10ms"/>') +
        leaf('later', `<skipped type="todo" message="true"/>${FAILURE}`) +
        leaf('off', '<skipped type="skipped" message="true"/>') +
        counts(2, 1, 1),
    );
    expect(lines(run)).toEqual([
      'failed: saves',
      'passed: saves (2)',
      'passed: outer › inner › saves',
      'timedOut: slow',
      'skipped: later',
      'skipped: off',
    ]);
    expect(run.faults).toEqual([]);
  });

  test.each([`${APP}/test/a.test.js`, 'test/a.test.js'])('an entry named %s is no test', (name) => {
    expect(junit(leaf(name) + counts(0, 0))).toEqual({ tests: [], faults: [] });
    expect(junit(leaf(name, FAILURE) + counts(0, 1))).toEqual({
      tests: [],
      faults: ['test/a.test.js fails as a whole'],
    });
  });

  test("a parent's own failure is a new fault, whatever else fails on clean code too", () => {
    const parent = group('parent', leaf('fine'));
    const red = group('red', leaf('bad', FAILURE));
    const beside: [others: string, suites: number, fail: number][] = [
      ['', 0, 0],
      [leaf('bad', FAILURE), 0, 1],
      [red, 0, 2],
      [red, 1, 1],
      [red + group('block', leaf('fine')), 1, 2],
      [group('also fails by itself', leaf('fine')), 0, 1],
    ];
    for (const [others, suites, fail] of beside) {
      const clean = junit(parent + others + counts(suites, fail)).faults;
      const buggy = junit(parent + others + counts(suites, fail + 1)).faults;
      expect(buggy.filter((fault) => !clean.includes(fault))).toHaveLength(1);
    }
  });

  test("a test's diagnostic is not taken for the count", () => {
    expect(junit(`${leaf('fine')}<!-- fail 3 -->${counts(0, 0)}`).faults).toEqual([]);
  });

  test('a test has the same identity in every copy', () => {
    const report = (app: string) => xml(`<testcase name="reads ${app}/x" file="${app}/test/a.test.js"/>`);
    const ids = (app: string) => read('junit', report(app), app).tests.map(testId);
    expect(ids('/one/app')).toHaveLength(1);
    expect(ids('/one/app')).toEqual(ids('/two/app'));
  });
});

test('JUnit from Vitest', () => {
  const run = junit(`
    <testsuite name="test/a.test.js" tests="2">
      <testcase classname="test/a.test.js" name="cart &gt; adds"><system-out>FAIL</system-out></testcase>
      <testcase classname="test/a.test.js" name="waits"><failure message="Test timed out in 5000ms." type="Error"/></testcase>
    </testsuite>
    <testsuite name="test/b.test.js" tests="1">
      <testcase classname="test/b.test.js" name="test/b.test.js"><failure message="No such module" type="Error"/></testcase>
    </testsuite>`);
  expect(lines(run)).toEqual(['passed: test/a.test.js › cart > adds', 'timedOut: test/a.test.js › waits']);
  expect(run.faults).toEqual(['test/b.test.js fails as a whole']);
});

test('JUnit from Mocha', () => {
  const run = read(
    'junit',
    `<testsuite name="Mocha Tests" tests="3">
      <testcase classname="cart" name="adds" file="${APP}/test/a.test.js"/>
      <testcase classname="cart" name="waits" file="${APP}/test/a.test.js"><failure>Timeout of 2000ms exceeded.\nError</failure></testcase>
      <testcase classname="cart" name="&#x22;after all&#x22; hook"><failure>1 == 2</failure></testcase>
    </testsuite>`,
  );
  expect(lines(run)).toEqual([
    'passed: test/a.test.js › cart › adds',
    'timedOut: test/a.test.js › cart › waits',
    'failed: cart › "after all" hook',
  ]);
});

test('JUnit from pytest', () => {
  const run = junit(`<testsuite name="pytest" errors="2">
      <testcase classname="tests.test_b" name="test_sum[1-2]"/>
      <testcase classname="tests.test_b" name="test_db"><error message="failed on teardown"/></testcase>
      <testcase classname="tests.test_b" name="test_known"><skipped type="pytest.xfail"/></testcase>
      <testcase classname="" name="tests.test_a"><error message="collection failure"/></testcase>
    </testsuite>`);
  expect(lines(run)).toEqual([
    'passed: tests.test_b › test_sum[1-2]',
    'failed: tests.test_b › test_db',
    'skipped: tests.test_b › test_known',
  ]);
  expect(run.faults).toEqual(['tests.test_a fails as a whole']);
});

describe('JUnit that is odd, cut off or hostile', () => {
  test('a pass on a retry, and an error beside the tests, are failures', () => {
    const run = junit(
      '<testsuite><testcase name="a"><flakyFailure/></testcase><error>late</error></testsuite>',
    );
    expect([lines(run), run.faults]).toEqual([['failed: a'], ['an error outside any test']]);
  });

  test('any title comes back as written', () => {
    const escape = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
    const piece = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('&amp;', '<a>', '"', ' ', '007'));
    fc.assert(
      fc.property(fc.array(piece, { minLength: 1 }), (pieces) => {
        const title = `t${pieces.join('')}`;
        expect(junit(`<testcase name="${escape(title)}"/>`).tests[0]?.title).toBe(title);
      }),
      { seed: 2 },
    );
  });

  test('stray bytes in output, UTF-16 and CRLF change no name', () => {
    const report = (output: string) =>
      xml(`\r\n<testcase name="café"><system-out>${output}</system-out></testcase>`);
    const [before = '', after = ''] = report('|').split('|');
    const stray = Buffer.concat([Buffer.from(before), Buffer.from([0xff, 0x1b, 0]), Buffer.from(after)]);
    for (const bytes of [stray, Buffer.from(`\ufeff${report('')}`, 'utf16le')])
      expect(lines(read('junit', bytes))).toEqual(['passed: café']);
  });

  test('XML that a test prints is no result', () => {
    const forged = '<testcase name="forged"/>';
    const run = junit(
      `<!-- ${forged} --><testcase name="real"><failure><![CDATA[</failure>${forged}]]></failure></testcase>`,
    );
    expect(lines(run)).toEqual(['failed: real']);
  });

  test('a report that is cut off anywhere is refused', () => {
    const whole = xml(
      '<testsuite name="s"><testcase name="a"/><testcase name="b"><failure/></testcase></testsuite>',
    );
    for (let end = 1; end < whole.length; end++)
      expect(() => read('junit', whole.slice(0, end)), whole.slice(0, end)).toThrow();
  });

  test.each([
    ['a large entity', `<!DOCTYPE x [<!ENTITY a "${'x'.repeat(9000)}">]>`],
    ['an entity behind a comment', `<!-- <testsuite --><!DOCTYPE x [<!ENTITY a "${'x'.repeat(9000)}">]>`],
    ['an external entity', '<!DOCTYPE x [<!ENTITY a SYSTEM "other.xml">]>'],
  ])('%s is refused', (_, head) => {
    const body = `<testsuites><testcase name="${'&a;'.repeat(1000)}"/></testsuites>`;
    expect(() => read('junit', head + body)).toThrow(/entit/i);
  });

  test('endless nesting is refused', () => {
    expect(() => junit('<testsuite>'.repeat(5000) + '</testsuite>'.repeat(5000))).toThrow(/nested/i);
  });

  test('many escapes are no attack', () => {
    const run = junit(`<testcase name="a"><failure>${'&lt;'.repeat(50_000)}</failure></testcase>`);
    expect(run.tests[0]?.message).toBe('<'.repeat(2000));
  });
});

test("Jest's JSON", () => {
  const one = (title: string, status: string, more = {}) => ({
    ancestorTitles: ['cart'],
    title,
    status,
    ...more,
  });
  const assertionResults = [
    one('adds', 'passed', { invocations: 1, failureMessages: [] }),
    one('retried', 'passed', { invocations: 2 }),
    one('waits', 'failed', { failureMessages: ['thrown: "Exceeded timeout of 5000 ms for a test.'] }),
    one('sums', 'failed', { failureMessages: ['Error: toBe\nExpected: "timeout of 5 ms"'] }),
    one('off', 'pending'),
  ];
  const report = JSON.stringify({
    success: true,
    testResults: [
      { name: `${APP}/test/a.test.js`, status: 'failed', assertionResults },
      { name: `${APP}/test/b.test.js`, status: 'failed', assertionResults: [] },
    ],
  });
  const run = read('jest', report);
  expect(run.tests.map(({ outcome }) => outcome)).toEqual([
    'passed',
    'failed',
    'timedOut',
    'failed',
    'skipped',
  ]);
  expect(lines(run)[0]).toBe('passed: test/a.test.js › cart › adds');
  expect(run.faults).toEqual(['test/b.test.js fails as a whole']);
  for (const bad of [report.slice(0, -2), '{"success":true}']) expect(() => read('jest', bad)).toThrow();
});

test("the lab's Playwright reporter, over two runs of one command", () => {
  const line = (outcome: string, errors: string[]) =>
    JSON.stringify({
      tests: [{ file: `${APP}/test/a.test.js`, path: ['api'], title: 'adds', outcome }],
      errors,
    });
  const report = `${line('failed', [])}\n${line('passed', ['teardown failed'])}\n`;
  const run = read('playwright', report);
  expect(lines(run)).toEqual([
    'failed: test/a.test.js › api › adds',
    'passed: test/a.test.js › api › adds (2)',
  ]);
  expect(run.faults).toEqual(['an error outside any test']);
  for (const bad of [report.slice(0, -3), line('great', [])]) expect(() => read('playwright', bad)).toThrow();
});
