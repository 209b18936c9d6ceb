import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Entry } from '../../src/contract/events.ts';
import { treeId } from '../../src/lab/core/tree/tree.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { certify } from '../../src/lab/proof/bundle/certificate.ts';
import {
  exported,
  sampleContents,
  sampleRecord,
  testNamed,
  verified,
  type Envelope,
} from '../support/bundle.ts';

const pageOf = (dir: string) => readFile(join(dir, 'certificate.html'), 'utf8');

test('the certificate says what the journal says, without the baseline copies', async () => {
  const { certificate } = await verified(await exported());
  expect(certificate).toMatchObject({
    format: 1,
    verdict: 'qualified',
    profile: 'admission',
    title: 'Large orders are charged for delivery',
    host: 'shop',
    trees: { clean: treeId(sampleContents().clean), buggy: treeId(sampleContents().buggy) },
    checks: [
      { name: 'check 1', role: 'detects' },
      { name: 'check 2', role: 'control' },
    ],
    baseline: { passed: 2, setAside: [{ name: 'tests/shop.spec.ts › sends mail', why: 'flickers' }] },
    browser: true,
    environment: { sandbox: 'local', tools: { node: '20.20.2' } },
    models: [],
    timings: { totalMs: 90_000, phasesMs: { start: Math.round(14 * 100.25) } },
    spendUsd: 0,
    reportApproved: false,
    // The sample's stub and partial fix fail its only detecting check.
    caveats: [expect.stringContaining('weaker evidence'), expect.stringContaining('mends anything')],
  });
  expect(certificate.copies).toHaveLength(14);
  expect(certificate.copies[1]).toEqual({
    name: 'buggy 1',
    state: 'buggy',
    rounds: 20,
    suiteRuns: [{ passed: 2, failed: 0, notRun: 0 }],
    suiteScope: 'whole',
    checks: [
      { name: 'check 1', passed: 0, failed: 20, timedOut: 0, skipped: 0 },
      { name: 'check 2', passed: 20, failed: 0, timedOut: 0, skipped: 0 },
    ],
    reused: [{ phase: 'install', from: 'cache' }],
  });
  expect(certificate.copies[7]).toMatchObject({ name: 'fixed 2', suiteRuns: [] });
  expect(certificate.copies.filter((copy) => copy.madeByLab === false).map(({ name }) => name)).toEqual([
    'partial 1',
    'stub 1',
    'alternative 1',
  ]);
});

test('wrong fixes that each pass a detecting check get no caveat', () => {
  const record = sampleRecord();
  const entries = record.entries.map((entry) =>
    entry.type === 'check_ran' ? { ...entry, outcome: 'passed' } : entry,
  );
  expect(certify(sampleContents(), { ...record, entries }).caveats).toEqual([
    expect.stringContaining('weaker evidence'),
  ]);
});

test('a baseline that an earlier job took counts as reused', () => {
  const record = sampleRecord();
  const entries = record.entries.filter((entry) => !('copy' in entry && entry.copy === 'baseline 1'));
  expect(certify(sampleContents(), record).baseline.reused).toBe(false);
  expect(certify(sampleContents(), { ...record, entries }).baseline.reused).toBe(true);
});

test('neither form names a check, a probe, a changed file, a message or a path of the machine', async () => {
  const contents = sampleContents();
  contents.caseFile.title = 'Never Charges a  small basket';
  contents.baseline.faults = ['/home/ada/broken.js'];
  contents.baseline.setAside = [
    { ...testNamed('ships free at the threshold'), why: 'skipped' },
    { ...testNamed('loads src/shipping.js'), why: 'fails' },
    { ...testNamed('sends mail'), file: '/home/ada/mail.test.js', why: 'fails' },
  ];
  const dir = await exported(contents);
  const { payload } = JSON.parse(await readFile(join(dir, 'certificate.json'), 'utf8')) as Envelope;
  for (const text of [Buffer.from(payload, 'base64').toString(), await pageOf(dir)]) {
    expect(text).toContain('mail.test.js › sends mail');
    expect(text).not.toMatch(/threshold|basket|fee\.spec|shipping|fifty|euros|negated|delivery fee|\/home/);
  }
});

test("the page has no scripts, loads nothing and keeps people's text as text", async () => {
  const contents = sampleContents();
  contents.caseFile.title = '</title><script>alert(1)</script>';
  contents.baseline.setAside = [{ ...testNamed('<img src=x> & "$&"'), why: 'fails' }];
  const page = await pageOf(await exported(contents));
  expect(page).not.toMatch(/<script|<img|<link|href=|url\(/);
  expect(page).toContain('&#60;script&#62;alert(1)');
  expect(page).toContain('&#60;img src=x&#62; &#38; &#34;$&#38;&#34;');
});

test('the page shows every check, however many there are', async () => {
  const contents = sampleContents();
  for (let n = 3; n <= 12; n++) contents.checks.push({ id: `id ${n}`, title: `more ${n}`, detects: false });
  const page = await pageOf(await exported(contents));
  expect(page.match(/<th>check \d+/g)).toHaveLength(12);
  expect(page.match(/20 passed/g)).toHaveLength(11 + 12);
});

test.each([
  [{ verdict: 'rejected' }, /rejected, not qualified/],
  [{ profile: 'quick' }, /quick qualification/],
  [{ verdict: undefined }, /no finished qualification/],
])('a result with %o is not certified', (change, message) => {
  const record = sampleRecord();
  record.job.result = { ...(record.job.result as object), ...change };
  expect(() => certify(sampleContents(), record)).toThrow(InputError);
  expect(() => certify(sampleContents(), record)).toThrow(message);
});

test.each<[string, (entry: Entry) => boolean]>([
  ['a round', (entry) => entry.type === 'check_ran' && entry.round === 19],
  ["a copy's end", (entry) => entry.type === 'copy_ended' && entry.copy === 'fixed 3'],
  ['the environment', (entry) => entry.type === 'environment'],
])('a journal that lacks %s is not certified', (_, lost) => {
  const record = sampleRecord();
  const entries = record.entries.filter((entry) => !lost(entry));
  expect(() => certify(sampleContents(), { ...record, entries })).toThrow(/journal does not bear out/);
});

test('a journal of other checks is not certified', () => {
  const other = { ...sampleContents(), checks: [{ id: 'other', title: 'other', detects: true }] };
  expect(() => certify(other, sampleRecord())).toThrow(/journal does not bear out/);
});
