// How failures are matched, on the messages that the real Playwright prints for a case's checks.
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import type { CaseFile, Detects } from '../../src/contract/case.ts';
import type { CheckResult } from '../../src/contract/observations.ts';
import { findBrowser } from '../../src/lab/core/toolchain/browser.ts';
import { whyUndeclared } from '../../src/lab/engine/checks/declared.ts';
import { lacking } from '../support/cli.ts';
import { DECLARED, failingChecks, type FAILURES, type PAGE_FAILURES } from '../support/qualify-failures.ts';
import { expectVerdict, qualifier } from '../support/qualify.ts';

type Name = keyof typeof FAILURES | keyof typeof PAGE_FAILURES;
type Row = [name: Name, matches: string[], others: string[]];

const noBrowser = lacking('a browser', await findBrowser());
const results = new Map<string, CheckResult>();

beforeAll(async () => {
  const lab = qualifier();
  const ended = await lab.quick({ case: { 'checks/f.spec.ts': failingChecks(!noBrowser) } }, '--jobs', '1');
  expectVerdict(ended, 'rejected', 'checks_fail_without_bug');
  for (const result of (await lab.observed(ended.json.job, 'clean')).rounds.flat())
    results.set(result.id.replace('f.spec.ts › ', ''), result);
});

const signature = (actual_output = 'a wrong value'): CaseFile['signature'] => ({
  inputs: 'any',
  precondition: 'cold',
  assertion_that_fails: 'the right value',
  actual_output,
  env: 'any',
});

function why(name: Name, declared: Partial<Detects> = {}) {
  const fails_with = name.startsWith('assert') ? 'AssertionError' : DECLARED;
  return whyUndeclared(results.get(name)!, { check: name, fails_with, ...declared }, signature(), []);
}

function pins(...[name, matches, others]: Row) {
  expect(why(name)).toBeUndefined();
  for (const received of matches) expect(why(name, { received }), received).toBeUndefined();
  for (const received of others) expect(why(name, { received })).toBe(`it does not receive ${received}`);
}

const long = (first: number, second: number) =>
  JSON.stringify(Array.from({ length: 40 }, (_, index) => ({ 10: first, 30: second })[index] ?? 100 + index));
const wide = (k: number) =>
  JSON.stringify({ k, ...Object.fromEntries([...'tsrqponmljihgfedcba'].map((key) => [key, 7])) });

describe('`received` matches what was received, and never what was expected', () => {
  test.each<Row>([
    ['toBe', ['12', 'Received: 12'], ['2', '1', '120', '7', 'received', 'declared']],
    ['negative', ['-2.5'], ['2.5', '-2', '5', '7']],
    [
      'string',
      ['say "héllo" 🍐', '"say \\"héllo\\" 🍐"', 'héllo'.normalize('NFD')],
      ['goodbye', 'llo', '""'],
    ],
    ['emptyString', ['""'], ['goodbye']],
    ['lines', ['one two three', 'two'], ['seven', 'one three']],
    ['misleadingMessage', ['12'], ['7']],
    ['misleadingValue', ['a b'], ['7', 'x']],
    ['array', ['[2, 8, 2]', '[2,8,2]', '8, 2'], ['[3, 7, 2]', '7', '[2, 8]', '[2, 8, 2, 2]', '[]']],
    ['emptyArray', ['[]'], ['["pear"]', 'pear']],
    [
      'object',
      ['{"total": 12, "items": [{"name": "fig", "id": 1}]}', '"total": 12', 'total: 12', 'fig'],
      ['total: 7', 'total: 1', 'pear', '{"total": 12}'],
    ],
    ['strict', ['[{id: 12}]'], ['[{id: 7}]']],
    ['longArray', [long(1, 2), '109, 1, 111'], [long(110, 130), long(1, 130), long(2, 1), '110', '115, 125']],
    ['longObject', [wide(12), 'k: 12'], [wide(7), wide(2), 'k: 7']],
    ['toHaveLength', ['2', '["fig", "kiwi"]'], ['7']],
    ['toContain', ['["fig", "kiwi"]'], ['pear']],
    ['substring', ['a ripe fig'], ['pear']],
    ['toMatchObject', ['{total: 12}'], ['{total: 7}', '7']],
    ['toHaveProperty', ['12'], ['7', 'total']],
    ['toBeCloseTo', ['12'], ['7', '3', '5']],
    ['greater', ['2'], ['7']],
    ['truthy', ['null'], ['7']],
    ['notToBe', ['12'], ['7']],
    ['notToContain', ['["fig", "kiwi"]'], ['not']],
    ['toThrow', [], ['7']],
    ['toBeOK', ['404', '{"error": "not found"}'], ['200', '7', 'gzip']],
    ['poll', ['12'], ['7', '700ms']],
    ['pollArray', ['[2, 8]'], ['[2, 7]', '7']],
    ['toPass', ['12'], ['7']],
    ['soft', ['12'], ['7', '5', '6']],
    ['step', ['12'], ['7']],
    ['assertEqual', ['12'], ['7', '2']],
    ['assertStrings', ['a ripe fig'], ['a ripe pear', 'pear', 'expected']],
    ['assertDeep', ['{total: 12, ids: [1, 2]}'], ['total: 7', '7']],
    ['assertLoose', ['[12]'], ['[7]', '7']],
    ['assertMessage', [], ['7']],
  ])('%s', pins);

  test.skipIf(noBrowser).each<Row>([
    ['toHaveText', ['fig'], ['pear', 'li', '1500ms']],
    ['toHaveTexts', ['["fig", "kiwi"]'], ['["fig", "pear"]', 'pear']],
    ['toHaveCount', ['2'], ['7']],
    ['notFound', [], ['pear']],
  ])('%s on a page', pins);

  test('no other number passes for the one received', () => {
    const others = fc.oneof(fc.integer({ min: -200, max: 200 }), fc.double()).filter((value) => value !== 12);
    fc.assert(
      fc.property(fc.constantFrom<Name>('toBe', 'poll', 'strict', 'assertEqual'), others, (name, value) => {
        expect(why(name, { received: String(value) })).toBeDefined();
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

test.each<Name>([
  'typeError',
  'thrown',
  'softThenCrash',
  'crashInPoll',
  'errorInPoll',
  'crashInToPass',
  'crashInResolves',
])('%s is no failed assertion', (name) => {
  expect(why(name)).toBe('it ends in an error, not in a failed assertion');
});

test('`fails_with` is looked for in the message, whatever its spacing, and not in the code frame', () => {
  expect(why('toBe', { fails_with: 'Expected: 7 Received: 12' })).toBeUndefined();
  expect(why('toBe', { fails_with: 'other words' })).toMatch(/does not hold/);
  expect(why('codeFrame')).toMatch(/does not hold/);
});

test.each<[string, number[], boolean]>([
  ['an empty list', [], false],
  ['a total of 1500', [], false],
  ['a price of 500.25', [], false],
  ['a 503', [], false],
  ['it answers 500.', [], true],
  ['an Internal Server Error', [], true],
  ['a 500 response', [], true],
  ['no server error, only an empty list', [], false],
  ['it lists 500 rows', [], false],
  ['an empty list', [500], true],
])('a 500 when the case says "%s" and clean code answers %j', (output, onClean, fine) => {
  const result = { ...results.get('toBe')!, serverErrors: [500] };
  const found = whyUndeclared(result, { check: 'toBe', fails_with: DECLARED }, signature(output), onClean);
  expect(found).toEqual(fine ? undefined : expect.stringContaining('answers 500'));
});
