/** Bodies of checks that fail, each in its own way. `M` is the message that a case would declare. */
export const FAILURES = {
  toBe: `expect(12, M).toBe(7)`,
  negative: `expect(-2.5, M).toBe(7)`,
  string: `expect('say "héllo" 🍐', M).toBe('goodbye')`,
  emptyString: `expect('', M).toBe('goodbye')`,
  lines: `expect('one\\ntwo\\nthree', M).toBe('one\\nseven\\nthree')`,
  misleadingMessage: `expect(12, M + '\\nReceived: 7').toBe(7)`,
  misleadingValue: `expect('a\\nb', M).toContain('x\\nReceived: 7')`,
  array: `expect([2, 8, 2], M).toEqual([3, 7, 2])`,
  emptyArray: `expect([], M).toEqual(['pear'])`,
  object: `expect({ total: 12, items: [{ name: 'fig', id: 1 }] }, M).toEqual({ total: 7, items: [{ name: 'pear', id: 1 }] })`,
  strict: `expect([{ id: 12 }], M).toStrictEqual([{ id: 7 }])`,
  longArray: `const all = Array.from({ length: 40 }, (_, index) => 100 + index);
    expect(all.with(10, 1).with(30, 2), M).toEqual(all)`,
  longObject: `const all = Object.fromEntries([...'abcdefghijklmnopqrst'].map((key) => [key, 7]));
    expect({ ...all, k: 12 }, M).toEqual(all)`,
  toHaveLength: `expect(['fig', 'kiwi'], M).toHaveLength(7)`,
  toContain: `expect(['fig', 'kiwi'], M).toContain('pear')`,
  substring: `expect('a ripe fig', M).toContain('pear')`,
  toMatchObject: `expect({ id: 1, total: 12 }, M).toMatchObject({ total: 7 })`,
  toHaveProperty: `expect({ total: 12 }, M).toHaveProperty('total', 7)`,
  toBeCloseTo: `expect(12, M).toBeCloseTo(7, 3)`,
  greater: `expect(2, M).toBeGreaterThan(7)`,
  truthy: `expect(null, M + ' 7').toBeTruthy()`,
  notToBe: `expect(12, M + ' 7').not.toBe(12)`,
  notToContain: `expect(['fig', 'kiwi'], M).not.toContain('fig')`,
  toThrow: `expect(() => {}, M).toThrow('7')`,
  toBeOK: `await expect(await request.get('/7'), M).toBeOK()`,
  poll: `await expect.poll(() => 12, { message: M, timeout: 700 }).toBe(7)`,
  pollArray: `await expect.poll(() => [2, 8], { message: M, timeout: 700 }).toEqual([2, 7])`,
  toPass: `await expect(() => expect(12).toBe(7), M).toPass({ timeout: 700 })`,
  soft: `expect.soft(12, M).toBe(7); expect.soft(5, 'another').toBe(6)`,
  step: `await test.step('inside', () => expect(12, M).toBe(7))`,
  assertEqual: `assert.equal(12, 7)`,
  assertStrings: `assert.equal('a ripe fig', 'a ripe pear')`,
  assertDeep: `assert.deepEqual({ total: 12, ids: [1, 2] }, { total: 7, ids: [1, 2] })`,
  assertLoose: `loose.deepEqual([12], [7])`,
  assertMessage: `assert.equal(12, 7, M + ' 7')`,
  typeError: `expect((undefined as any).total, M).toBe(7)`,
  thrown: `throw new Error(M)`,
  softThenCrash: `expect.soft(12, M).toBe(7); (undefined as any).total`,
  crashInPoll: `await expect.poll(() => (undefined as any).total, { message: M, timeout: 700 }).toBe(7)`,
  errorInPoll: `await expect.poll(() => request.get('/items', { maxRedirects: -1 }), { message: M, timeout: 700 }).toBe(7)`,
  crashInToPass: `await expect(() => (undefined as any).total, M).toPass({ timeout: 700 })`,
  crashInResolves: `await expect((async () => (undefined as any).total)(), M).resolves.toBe(7)`,
  codeFrame: `expect(12).toBe(7); // the declared words`,
};

/** The same, on a page that lists a fig and a kiwi. */
export const PAGE_FAILURES = {
  toHaveText: `await expect(page.locator('li').first(), M).toHaveText('pear', { timeout: 1500 })`,
  toHaveTexts: `await expect(page.locator('li'), M).toHaveText(['fig', 'pear'], { timeout: 1500 })`,
  toHaveCount: `await expect(page.locator('li'), M).toHaveCount(7, { timeout: 1500 })`,
  notFound: `await expect(page.getByText('pear'), M).toHaveText('pear', { timeout: 500 })`,
};

export const DECLARED = 'the declared words';

export const failingChecks = (withPages: boolean): string =>
  [
    `import loose from 'node:assert';`,
    `import assert from 'node:assert/strict';`,
    `import { expect, test } from '@playwright/test';`,
    `const M = '${DECLARED}';`,
    ...Object.entries(FAILURES).map(
      ([name, body]) => `test('${name}', async ({ request }) => {\n${body}\n});`,
    ),
    ...Object.entries(withPages ? PAGE_FAILURES : {}).map(
      ([name, body]) =>
        `test('${name}', async ({ page }) => {\nawait page.setContent('<li>fig<li>kiwi');\n${body}\n});`,
    ),
  ].join('\n');
