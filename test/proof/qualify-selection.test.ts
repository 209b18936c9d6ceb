// An admission runs less of the suite than `--full-suite` does, and must give the same verdict.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyExport } from '../../src/lab/proof/bundle/verify.ts';
import { tempDir } from '../support/cli.ts';
import { fixTo, hostFile, NODE_TEST, suiteFile, writeFiles } from '../support/fixtures.ts';
import { expectVerdict, qualifier, turns, type Changes, type Ended } from '../support/qualify.ts';
import { shelves, testFile } from '../support/shelves.ts';

const lab = qualifier();

/** How many tests passed on each copy that ran any. */
async function testsRun({ json }: Ended): Promise<Record<string, number>> {
  const runs = (await lab.events(json.job, 'suite_ran')).filter(({ copy }) => !copy.startsWith('baseline'));
  return Object.fromEntries(runs.map(({ copy, passed }) => [copy, passed]));
}

test('a sound case runs the whole suite once, and its certificate says what ran where', async () => {
  const dir = lab.write({ host: shelves() });
  const ended: Ended = await lab.run(['qualify', dir]);
  expectVerdict(ended, 'qualified');
  const selected = ['buggy 1', 'buggy 3', 'buggy 4', 'buggy 5', 'partial', 'stub', 'alternative'];
  expect(await testsRun(ended)).toEqual({
    'buggy 2': 3,
    ...Object.fromEntries(selected.map((id) => [id, 2])),
  });

  const out = join(tempDir(), 'out');
  expect((await lab.run(['export', dir, '--out', out])).code).toBe(0);
  const verified = await verifyExport(out);
  const scopes = verified.ok && verified.certificate.copies.map(({ suiteScope = 'none' }) => suiteScope);
  expect(scopes).toEqual([
    ...['baseline', 'selection', 'whole', 'selection', 'selection', 'selection'],
    ...['baseline', 'none', 'none', 'none', 'none', 'selection', 'selection', 'selection'],
  ]);

  const full: Ended = await lab.run(['qualify', dir, '--full-suite']);
  expectVerdict(full, 'qualified');
  expect(Object.values(await testsRun(full))).toEqual(Array(14).fill(3));
});

const IN_ORDER = {
  'bugwalk.yaml': hostFile({
    suite: { runner: 'junit', command: `${NODE_TEST} --test-concurrency=1 test/*.test.js` },
  }),
};

/** Each wrong probe finds one of the two spellings, so only buggy copies count. */
const failsOnFourthBuggyRun = (item: string) => `${turns()}test('finds it', async () => {
  const spellings = ${JSON.stringify([item, item.toUpperCase(), item.charAt(0).toUpperCase() + item.slice(1)])};
  const [plain, ...others] = await Promise.all(spellings.map(find));
  assert.ok(!plain.length || others.flat().length || turn() !== 4);
});`;

/** Each makes new changes for each admission, since some count their runs. */
const SEEDED: [string, () => Changes, 'suite_catches_bug' | 'probe_broken'][] = [
  [
    'catches the bug on its fourth run only',
    () => ({
      host: shelves({
        'test/items.test.js': suiteFile(failsOnFourthBuggyRun('pear')),
      }),
    }),
    'suite_catches_bug',
  ],
  [
    'catches it in a test that never reaches it, by what an earlier test left',
    () => ({
      host: shelves({
        ...IN_ORDER,
        'test/lookup.test.js': testFile("test('looks up', () => get('/lookup?q=PEAR'));"),
        'test/misses.test.js': testFile(
          "test('missed none', async () => assert.equal(await get('/misses'), 0));",
        ),
      }),
    }),
    'suite_catches_bug',
  ],
  [
    'catches it on its fourth run only, and only with the data of an earlier test',
    () => ({
      host: shelves({
        ...IN_ORDER,
        'test/stock.test.js': testFile("test('stocks', () => get('/stock', { method: 'POST' }));"),
        'test/then.test.js': testFile(failsOnFourthBuggyRun('kiwi')),
      }),
    }),
    'suite_catches_bug',
  ],
  [
    'fails on a probe',
    () => ({ host: shelves(), case: { 'probes/stub.patch': fixTo("'pear'") } }),
    'probe_broken',
  ],
];

test.each(SEEDED)('both ways refuse a case whose suite %s', { tags: 'long' }, async (_, changes, code) => {
  const verdict = code === 'probe_broken' ? 'invalid' : 'rejected';
  for (const flags of [[], ['--full-suite']]) {
    const { json } = await lab.admit(changes(), ...flags);
    expect([json.verdict, [...new Set(json.reasons.map((reason) => reason.code))]]).toEqual([
      verdict,
      [code],
    ]);
  }
});

test('a suite that has begun to fail on clean code is not said to catch the bug', async () => {
  const dir = tempDir();
  const expires = `import { existsSync } from 'node:fs';
    test('has not expired', () => assert.ok(!existsSync(${JSON.stringify(join(dir, 'expired'))})));`;
  const host = { 'test/items.test.js': suiteFile(expires) };
  expectVerdict(await lab.quick({ host }), 'qualified');
  writeFiles(dir, { expired: '' });
  expect(expectVerdict(await lab.admit({ host }), 'rejected', 'suite_fails_without_bug')).toMatch(
    /On clean 2/,
  );
});
