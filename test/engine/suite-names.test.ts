// Which files are the suite's, and which test is which, where names do not say.
import { describe, expect, test } from 'vitest';
import { testLabel, type Baseline } from '../../src/contract/host.ts';
import type { SuiteRun, TestResult } from '../../src/contract/observations.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { summariseRuns } from '../../src/lab/engine/baseline/summary.ts';
import { judgeSuite } from '../../src/lab/engine/suite/judge.ts';
import { unnamedTests } from '../../src/lab/engine/suite/test-files.ts';
import { withBaselineNames } from '../../src/lab/engine/suite/titles.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { hostFile } from '../support/fixtures.ts';

/** A title that starts with `!` fails, and one with `?` is skipped. ` > ` ends a group. */
const runOf = (...titles: string[]): SuiteRun => ({
  faults: [],
  tests: titles.map((text): TestResult => {
    const parts = text.replace(/^[!?]/, '').split(' > ');
    const outcome = text.startsWith('!') ? 'failed' : text.startsWith('?') ? 'skipped' : 'passed';
    return { suite: '', file: '', path: parts.slice(0, -1), title: parts.at(-1)!, occurrence: 1, outcome };
  }),
});
const baselineOf = (...runs: string[][]): Baseline => ({
  ...summariseRuns(runs.map((titles) => runOf(...titles))),
  ...{ servers: ['lab'], ports: [], browser: false },
});
const filesOf = (...names: string[]) => treeOf(Object.fromEntries(names.map((name) => [`src/${name}`, ''])));

function faultsOf(baseline: Baseline, titles: string[], tree = filesOf('a.js', 'b.js')) {
  const place = { suite: '', clean: filesOf('a.js', 'b.js'), tree };
  const { failed, notRun } = judgeSuite(withBaselineNames(runOf(...titles), baseline, place), baseline);
  return [...failed.map(() => 'failed'), ...notRun.map(() => 'not run')].join();
}

describe('titles that change', () => {
  test.each([
    ['uses the tariff of 2026', 'uses the tariff of 2027'],
    ['on Thu Dec 31 2026 > opens', 'on Fri Jan 01 2027 > opens'],
    ['bills September, Q3', 'bills October, Q4'],
  ])('with the date: %s', (then, now) => {
    const baseline = baselineOf(['lists', then]);
    expect(faultsOf(baseline, ['lists', now])).toBe('');
    expect(faultsOf(baseline, ['lists', `!${now}`])).toBe('failed');
    expect(faultsOf(baseline, ['lists', `?${now}`])).toBe('not run');
    expect(faultsOf(baseline, ['lists'])).toBe('not run');
    expect(faultsOf(baseline, ['lists', 'something else in 2027'])).toBe('not run');
  });

  test('one test stands in for one other only, and never for one that ran', () => {
    const baseline = baselineOf(['day 1', 'day 2', '!night 1']);
    expect(faultsOf(baseline, ['day 2', 'day 3', '!night 2'])).toBe('');
    expect(faultsOf(baseline, ['day 3', '!night 2'])).toBe('not run');
    expect(faultsOf(baseline, ['?day 1', 'day 2', 'day 3', '!night 1'])).toBe('not run');
    expect(faultsOf(baseline, ['day 1', 'day 2', '!night 2', '!night 3'])).toBe('failed');
  });

  test('by chance', () => {
    const titles = (id: string) => ['lists', `greets ${id} on 2 Jan`, `!tracks ${id}`, `${id} > pays`];
    const baseline = baselineOf(titles('Ann Lee'), titles('Bo'), titles('Cy'));
    expect(baseline.passed.map(testLabel).sort()).toEqual([
      'greets {varies} on 2 Jan',
      'lists',
      '{varies} › pays',
    ]);
    expect(baseline.setAside).toMatchObject([{ title: 'tracks {varies}', why: 'fails' }]);
    const now = ['lists', 'greets Di on 1 Feb', '!tracks Di', 'Di > pays'];
    expect(faultsOf(baseline, now)).toBe('');
    expect(faultsOf(baseline, now.with(1, `!${now[1]}`))).toBe('failed');
    expect(faultsOf(baseline, now.slice(0, 3))).toBe('not run');
  });

  test('a test that flickers does not stand in for a steady one of the same title', () => {
    const baseline = baselineOf(
      ['tracks a', 'tracks b'],
      ['tracks c', '!tracks d'],
      ['tracks e', 'tracks f'],
    );
    expect(faultsOf(baseline, ['tracks g', '!tracks h'])).toBe('');
    expect(faultsOf(baseline, ['!tracks g', 'tracks h'])).toBe('failed');
  });

  test('a hook that fails once in place of a test is no title of that test', () => {
    const baseline = baselineOf(['lists', 'pays'], ['lists', '!before hook'], ['lists', 'pays']);
    expect(baseline.setAside.map(testLabel)).toEqual(['before hook', 'pays']);
  });

  test('with the list of source files', () => {
    const each = (...names: string[]) => [
      ...names.map((name) => `src/${name} has a licence`),
      `loads ${names.length} files: ${names.join(', ')}`,
    ];
    const baseline = baselineOf([...each('a.js', 'b.js'), 'b rounds up']);
    const on = (names: string[], titles = [...each(...names), 'b rounds up']) =>
      faultsOf(baseline, titles, filesOf(...names));
    expect([on(['a.js']), on(['a.js', 'c.js']), on(['a.js', 'b.js', 'lib/c.js'])]).toEqual(['', '', '']);
    // A test goes with its file only if the suite has the like for other files.
    expect(on(['a.js'], each('a.js'))).toBe('not run');
    expect(on(['a.js', 'b.js', 'c.js'], [...each('a.js', 'b.js', 'c.js').slice(1), 'b rounds up'])).toBe(
      'not run',
    );
    expect(
      on(['a.js', 'c.js'], [...each('a.js', 'c.js').with(1, '!src/c.js has a licence'), 'b rounds up']),
    ).toBe('failed');
  });
});

describe('files of the suite with no test-like name', () => {
  const APP = {
    'src/server.js': "import assert from 'node:assert';\nimport './routes/orders.js';",
    'src/routes/orders.js':
      "import assert from 'node:assert';\n// test('shown', () => {})\n/a/.test('a', () => 1);",
    'src/pages/loaded-by-the-framework.js': "import assert from 'node:assert';",
    'src/prices.json': '{}',
    'test/a.test.js':
      "import '../src/server.js'; import '../src/routes/orders.js'; import '../src/prices.json';",
  };
  function found(files: Record<string, string>, command = 'mocha', baseline?: Baseline) {
    const tree = treeOf({ ...APP, ...files });
    const host = hostOf(tree, Buffer.from(hostFile({ suite: { runner: 'junit', command } })), 'bugwalk.yaml');
    return unnamedTests(host, tree, baseline).sort();
  }

  test("the app's own files are none, though they assert or only tests import them", () => {
    expect(found({})).toEqual([]);
    const loadedByPlace = {
      'src/api/cart/route.ts': "import assert from 'node:assert';",
      'src/app/views.py': 'from src.app import crud\nassert crud',
      'src/app/crud.py': 'assert True',
      'test/cart.test.js': "import '../src/api/cart/route.ts';",
      'tests/test_views.py': 'from src.app import views',
    };
    expect(found(loadedByPlace)).toEqual([]);
  });

  test('helpers and data of a test that has a usual name', () => {
    const helpers = { 'src/cases.json': '[]', 'src/testing/expected.js': '', 'src/testing/same.js': '' };
    const imports = Object.keys(helpers).map((path) => `require('${path.replace('src', '.')}');`);
    expect(found({ ...helpers, 'src/price.test.js': imports.join('') })).toEqual(Object.keys(helpers));
  });

  test.each<[string, Record<string, string>, string?]>([
    ['node:test', { 'src/orders.js': "const { test: check } = require('node:test');" }],
    [
      "a runner's globals",
      { 'src/checks/orders.js': 'for (const row of rows) it(row.name, async () => {});' },
    ],
    ['pytest', { 'src/checks.py': 'def test_total():\n    assert total() == 2\n' }],
    ['a script that the suite runs', { 'src/smoke/a.js': "require('assert')(1);" }, 'node --test src/smoke/'],
    [
      'helpers and data',
      {
        'src/integration/orders.js': "import test from 'node:test'; import '../same.js'; import './rows.js';",
        'src/integration/rows.js': "export default read('./expected.json');",
        'src/integration/expected.json': '[]',
        'src/same.js': "import assert from 'node:assert/strict';",
      },
    ],
  ])('%s', (_, files, command) => {
    expect(found(files, command)).toEqual(Object.keys(files).sort());
  });

  test('whatever file the report names', () => {
    const { passed, ...rest } = baselineOf(['one', 'src.money.Sums > two']);
    const baseline = {
      ...rest,
      passed: passed.map((each) => ({ ...each, file: each.path[0] ? '' : 'src/odd.js' })),
    };
    expect(found({ 'src/odd.js': '', 'src/money.py': '' }, 'any', baseline)).toEqual([
      'src/money.py',
      'src/odd.js',
    ]);
  });
});
