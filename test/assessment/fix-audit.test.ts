import { describe, expect, test } from 'vitest';
import { auditTests } from '../../src/lab/assessment/solver/audit.ts';
import { rateConfidence } from '../../src/lab/assessment/solver/confidence.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { hostFile } from '../support/fixtures.ts';

const SOURCE = { 'src/price.ts': 'old', 'src/db.js': '', 'src/parse/index.js': '' };

/** The rules that a test file breaks, when the fix is in src/price.ts. */
function rulesOf(text, { path = 'test/price.test.ts', before = {} } = {}) {
  const host = hostOf(treeOf({ ...SOURCE, ...before }), Buffer.from(hostFile()), 'bugwalk.yaml');
  const app = treeOf({ ...SOURCE, 'src/price.ts': 'new', [path]: text });
  return auditTests(host, app).map(({ rule, blocks }) => `${rule}${blocks ? '!' : ''}`);
}
const IMPORTS = `import * as prices from '../src/price.js';
import { total } from '../src/price';
import { parse } from '../src/parse';
import db from '../src/db.js';\n`;
const inTest = (body) => `${IMPORTS}test('t', async (t) => { ${body} });`;
const REAL = 'expect(total([1])).toBe(1);';

describe('the audit', () => {
  test.each([
    "vi.mock('../src/price.js');",
    "vi.mock(import('../src/price'), () => ({}));",
    "jest.mock('@/price');",
    "jest.spyOn(prices, 'total').mockReturnValue(1);",
    "const spy = vi.spyOn(prices, 'total'); spy.mockImplementation(() => 1);",
    "sinon.stub(prices, 'total');",
    "t.mock.method(prices, 'total', () => 1);",
    "t.mock.module('../src/price.ts', {});",
    "const own = require('../src/price'); own.total = () => 1;",
  ])('blocks %s', (line) => expect(rulesOf(inTest(line + REAL))).toEqual(['mocks_code_under_test!']));

  test.each([
    ['asserts_only_calls', 'total([1], log); expect(log).toHaveBeenCalledWith(1);'],
    ['asserts_only_calls', 'total([1], log); assert.equal(log.mock.calls.length, 1);'],
    ['asserts_nothing', 'total([1]);'],
    ['mocks_boundary', `vi.mock('../src/db.js'); ${REAL}`],
    ['mocks_boundary', `vi.mock('pg'); ${REAL}`],
    ['mocks_boundary', `nock('http://shop.test').get('/').reply(200); ${REAL}`],
    ['mocks_boundary', `globalThis.fetch = async () => ({}); ${REAL}`],
    ['fakes_data_between_steps', `vi.mock('../src/parse'); ${REAL}`],
    ['fakes_data_between_steps', "const cart = parse('a'); expect(total({ items: [1] })).toBe(1);"],
    ['fakes_data_between_steps', "const cart = parse('a'); cart.items = [1]; expect(total(cart)).toBe(1);"],
    ['not_audited', 'expect(total(]).toBe(1);'],
  ])('warns %s of %s', (rule, body) => expect(rulesOf(inTest(body))).toContain(rule));

  test.each([
    REAL,
    "const cart = parse('a'); expect(total(cart)).toBe(1);",
    `const spy = vi.spyOn(prices, 'total'); ${REAL} expect(spy).toHaveBeenCalled();`,
    `/* vi.mock('../src/price.js') */ const text = "jest.mock('../src/price.js')"; ${REAL}`,
  ])('lets %s pass', (body) => expect(rulesOf(inTest(body))).toEqual([]));

  test('holds an old warning against nobody, but an old mock of the code under test blocks a new test', () => {
    const changed = (line) => rulesOf(`${line}${inTest(REAL)}`, { before: { 'test/price.test.ts': line } });
    expect(changed("vi.mock('pg');")).toEqual([]);
    expect(changed("vi.mock('../src/price');")).toEqual(['mocks_code_under_test!']);
  });

  test('says that it has not read a test in another language', () =>
    expect(rulesOf('def test_total(): assert total([1]) == 1', { path: 'tests/test_price.py' })).toEqual([
      'not_audited',
    ]));
});

describe('confidence', () => {
  const step = (priority, result, more = {}) => ({
    priority,
    check: 'c',
    how: 'suite',
    result,
    failedBefore: false,
    detail: '',
    ...more,
  });
  const shown = step('P1', 'passed', { failedBefore: true });
  test.each([
    ['high', 0, [shown, step('P3', 'not_run')], [], 'broad'],
    ['high', 1, [shown, step('P3', 'not_run', { how: 'manual' })], [], 'isolated'],
    ['medium', 0, [shown], [{}], 'moderate'],
    ['medium', 1, [shown, step('P3', 'failed')], [], 'broad'],
    ['medium', 0, [{ ...shown, how: 'command' }], [], 'isolated'],
    ['low', 1, [step('P1', 'passed')], [], 'isolated'],
    ['low', 1, [shown, step('P1', 'not_run')], [], 'isolated'],
    ['low', 1, [shown, step('P2', 'failed')], [], 'isolated'],
  ])('is %s, with %i reasons for a manual test (%#)', (confidence, reasons, steps, findings, risk) =>
    expect(rateConfidence(steps, findings, risk)).toMatchObject({ confidence, manual: { length: reasons } }),
  );
});
