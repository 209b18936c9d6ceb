// What only an admission shows: its shape, many rounds and the probes.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from '../support/cli.ts';
import { caseFile, checksFile, DETECTS, fixTo, suiteFile, writeFiles } from '../support/fixtures.ts';
import { expectVerdict, gate, HAS_BUG, qualifier, turns, type Ended } from '../support/qualify.ts';

const lab = qualifier();

const shape = ({ json }: Ended) => json.copies.map(({ id, rounds }) => `${id}: ${rounds}`);
const five = (state: string) => [20, 1, 1, 1, 1].map((rounds, index) => `${state} ${index + 1}: ${rounds}`);
const STANDARD = ['clean: 1', ...five('buggy'), ...five('fixed'), 'partial: 1', 'stub: 1', 'alternative: 1'];
const blamed = ({ json }: Ended) => json.reasons.map(({ message }) => /^On (.*?): /.exec(message)?.[1]);

test('a sound case qualifies as it was at the start, with a flickering test set aside', async () => {
  const { checks, reached, open } = gate();
  const flickers = `${turns()}test('flickers', () => assert.notEqual(turn() % 3, 0));`;
  const dir = lab.write({
    host: { 'test/items.test.js': suiteFile(flickers) },
    case: { 'checks/search.spec.ts': checks },
  });
  const running = lab.run(['qualify', dir, '--jobs', '2']);
  await reached();
  writeFiles(dir, { 'checks/search.spec.ts': `${checks}test('is wrong', () => expect(1).toBe(2));` });
  open();
  const ended: Ended = await running;

  expectVerdict(ended, 'qualified');
  const { profile, copies, warnings, job } = ended.json;
  expect(profile).toBe('admission');
  expect(shape(ended)).toEqual(STANDARD);
  expect([copies.length, copies.reduce((sum, { rounds }) => sum + rounds, 0)]).toEqual([14, 52]);
  expect(await lab.events(job, 'check_ran')).toHaveLength(52 * 4);
  const withSuite = (await lab.events(job, 'suite_ran')).map(({ copy }) => copy);
  expect(withSuite.filter((copy) => !copy.startsWith('baseline')).sort()).toEqual(
    copies
      .map(({ id }) => id)
      .filter((id) => !id.startsWith('fixed'))
      .sort(),
  );
  expect(warnings.join('\n')).toMatch(/Set aside 1 test.*flickers/);

  const exported = async () => (await lab.run(['export', dir, '--out', join(tempDir(), 'out')])).code;
  expect(await exported()).not.toBe(0);
  writeFiles(dir, { 'checks/search.spec.ts': checks });
  expect(await exported()).toBe(0);
});

test('flaky_check; and a test that times out on one buggy copy has not caught the bug', async () => {
  const ended = await lab.admit({
    host: {
      'test/items.test.js': suiteFile(`${turns()}
        const isSlow = ${HAS_BUG} && turn() === 1;
        test('is slow once', { timeout: isSlow ? 10 : Infinity }, () => new Promise((end) => setTimeout(end, 100)));`),
    },
    case: {
      'case.yaml': caseFile({ detects: [...DETECTS, { check: 'hopes', fails_with: 'is found' }] }),
      'checks/search.spec.ts': checksFile(`${turns()}
        test('hopes', async ({ request }) => {
          expect((await find(request, 'PEAR')).length > 0 || turn() === 17, 'is found').toBe(true);
        });`),
    },
  });
  expect(expectVerdict(ended, 'rejected', 'flaky_check', 'timeout')).toMatch(/only 23 of 24[^]*is slow once/);
});

test('wrong_fix_accepted and right_fix_refused, with a fix.patch and a copy for each further probe', async () => {
  const ended = await lab.admit({
    case: {
      'fix.patch': fixTo('query.toLowerCase().trim()'),
      'probes/partial-crashes.patch': fixTo('/[A-Z]/.test(query) ? process.exit(1) : query.trim()'),
      'probes/stub-passes.patch': fixTo("{ PEAR: 'pear', Plum: 'plum' }[query] ?? query.trim()"),
      'probes/alternative-wrong.patch': fixTo('query.toLowerCase()'),
      'probes/overreach-seen.patch': fixTo('query.toLowerCase().trimEnd()'),
      'probes/overreach-unseen.patch': fixTo("query.toLowerCase().trim().replace('-', '')"),
    },
  });
  const accepted = Array<'wrong_fix_accepted'>(3).fill('wrong_fix_accepted');
  expectVerdict(ended, 'rejected', ...accepted, 'right_fix_refused');
  expect(blamed(ended)).toEqual(['partial-crashes', 'stub-passes', 'overreach-unseen', 'alternative-wrong']);
  expect(shape(ended)).toHaveLength(14 + 5);
  expect(shape(ended)).toEqual(expect.arrayContaining([...STANDARD, 'overreach-seen: 1']));
});

test('probe_broken: one does not start, one fails the suite, and three only add a comment', async () => {
  const comment = (kind: string) => fixTo('query.trim()', `// ${kind}\n`);
  const ended = await lab.admit({
    case: {
      'probes/partial.patch': fixTo('query.trim('),
      'probes/stub.patch': fixTo("'apple'"),
      'probes/partial-idle.patch': comment('partial'),
      'probes/stub-idle.patch': comment('stub'),
      'probes/overreach-idle.patch': comment('overreach'),
    },
  });
  const text = expectVerdict(ended, 'invalid', ...Array<'probe_broken'>(5).fill('probe_broken'));
  expect(blamed(ended)).toEqual(['partial', 'partial-idle', 'stub', 'stub-idle', 'overreach-idle']);
  expect(text).toMatch(/partial-idle: It passes no[^]*report's own example[^]*must mend the bug/);
});
