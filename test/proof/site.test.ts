import { chromium, type Browser, type Page } from '@playwright/test';
import axe from 'axe-core';
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openLab, type OpenLab } from '../../src/lab/api/lab.ts';
import { findBrowser, QUIET_FLAGS } from '../../src/lab/core/toolchain/browser.ts';
import { exportCase } from '../../src/lab/proof/export/export.ts';
import { importExport } from '../../src/lab/proof/export/import.ts';
import { qualify } from '../../src/lab/proof/qualify/qualify.ts';
import { writeSite } from '../../src/lab/proof/site/site.ts';
import { lacking, tempDir, workspace } from '../support/cli.ts';
import { edit } from '../support/exports.ts';
import { caseFile, fixTo, writeFiles, writeTinyCase, type Files } from '../support/fixtures.ts';

const MARKUP = '<img src=x onerror="document.title=1"></div><script>document.title=1</script>';
const TITLE = `Search misses words ${MARKUP}`;
const root = tempDir();
const tiny = writeTinyCase(root, {
  case: {
    'case.yaml': caseFile({ title: TITLE, kind: 'letter-case' }),
    'report.md': `I searched for APPLE and got nothing. ${MARKUP}\n`,
    'probes/stub.patch': undefined,
    'probes/stub-knows-apple.patch': fixTo('/^[A-Z]+$/.test(query) ? query.toLowerCase() : query.trim()'),
  },
});
const SECRETS = [
  ...['search.js', 'search.spec', 'trim().toLower', 'query.trim', 'finds capitals', 'keeps what is added'],
  ...['matches in any case', 'Received', 'knows-apple', 'letter-case', 'GET /items', 'an empty list'],
];
const MACHINE = [`${tmpdir()}/`, 'bw é', process.cwd(), 'forgot-to-fold'];
const found = await findBrowser();

let lab: OpenLab;
let variants = 0;

/** The tiny case with some files changed, in a folder whose name tells of the bug. */
function variant(files: Files): string {
  const dir = join(root, `forgot-to-fold-${++variants}`);
  cpSync(tiny.case, dir, { recursive: true });
  return writeFiles(dir, files);
}

const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(dir, path)).isFile())
    .sort();

async function siteOf(cases: string[], { reveal = false, out = join(tempDir(), 'site'), store = lab } = {}) {
  const site = await writeSite(store, { cases, out, reveal });
  const files = filesIn(out);
  const text = files.map((path) => `${path}\n${readFileSync(join(out, path), 'utf8')}`).join('\n');
  const statuses = [...text.matchAll(/<tr data-status="(\w+)"/g)].map(([, status]) => status);
  return { ...site, files, text, statuses };
}

const told = (text: string, words: string[]) => words.filter((word) => text.includes(word));
const matrixIn = (text: string) => /<table class="matrix">.*?<\/table>/s.exec(text)?.[0];

beforeAll(async () => {
  lab = await openLab(tempDir());
  expect(await qualify(lab, tiny.case)).toMatchObject({ verdict: 'qualified' });
});
afterAll(() => lab.close());

describe('what it shows', () => {
  test('the command writes every case that has run, and nothing of the bug', async () => {
    const out = join(tempDir(), 'the site');
    const { code, json } = await workspace(lab.dir).run(['site', '--out', out]);
    expect([code, json]).toEqual([0, { dir: out, index: join(out, 'index.html'), cases: 1, warnings: [] }]);
    const { text, statuses } = await siteOf([], { out });
    expect(statuses).toEqual(['qualified']);
    expect(told(text, [...SECRETS, ...MACHINE])).toEqual([]);
  });

  test('--reveal shows all of it but the machine', async () => {
    const { text } = await siteOf([tiny.case], { reveal: true });
    expect(told(text, SECRETS)).toEqual(SECRETS);
    expect(told(text, MACHINE)).toEqual([]);
  });

  test('a title or a report that tells of the cause is withheld', async () => {
    const { text, warnings } = await siteOf([
      variant({ 'case.yaml': caseFile({ title: 'It never Finds  Capitals' }) }),
      variant({ 'report.md': 'Look at src/search.js.\n' }),
      variant({ 'report.md': 'Look at src/search.js.\n', 'bug.patch': 'no patch\n' }),
      variant({ 'report.md': `My log is in ${lab.dir}/log.\n` }),
    ]);
    expect(told(text, [...SECRETS, ...MACHINE, 'Capitals'])).toEqual([]);
    const withheld = warnings.map((warning) => /Its (\w+) is withheld/.exec(warning)?.[1]);
    expect(withheld).toEqual(['title', 'report', 'title', 'report']);
  });

  test('a case that failed, never ran or has changed does not look qualified', async () => {
    const wrong = variant({
      'case.yaml': caseFile({ detects: [{ check: 'other words', fails_with: 'any' }] }),
    });
    await qualify(lab, wrong, { quick: true });
    const { text, statuses } = await siteOf([wrong, variant({ 'report.md': 'Never run.\n' }), wrong]);
    expect(statuses.sort()).toEqual(['invalid', 'untried']);
    expect(told(text, [...SECRETS, ...MACHINE, 'other words', 'Qualified', 'Digests'])).toEqual([]);
    expect(text).toContain('test_not_run');

    edit(join(wrong, 'report.md'), (report) => `${report}More.\n`);
    expect((await siteOf([])).statuses.sort()).toEqual(['changed', 'qualified']);
    edit(join(wrong, 'case.yaml'), () => 'version: [');
    expect(await siteOf([])).toMatchObject({ cases: 1, warnings: [expect.stringContaining('is left out')] });
  });

  test('nor does one that passed only a quick run', async () => {
    // The admission stands in for a quick run, which would take seconds.
    const recordAs = (profile: string) =>
      lab.db.query('UPDATE qualifications SET profile = ? WHERE proof NOT NULL', profile);
    onTestFinished(async () => void (await recordAs('admission')));
    await recordAs('quick');
    const { text, statuses } = await siteOf([tiny.case]);
    expect([statuses, told(text, ['Qualified', 'Digests'])]).toEqual([['quick'], []]);
  });

  test('an edit to the host takes the result away', async () => {
    const readme = readFileSync(join(tiny.app, 'README.md'));
    onTestFinished(() => void writeFiles(tiny.app, { 'README.md': readme }));
    writeFiles(tiny.app, { 'README.md': 'Changed.\n' });
    const { text, statuses } = await siteOf([tiny.case]);
    expect([statuses, matrixIn(text), told(text, ['Qualified'])]).toEqual([['changed'], undefined, []]);
  });

  test('an import shows its signed certificate, until it is edited', async () => {
    const exported = await exportCase(lab, tiny.case, join(tempDir(), 'export'));
    const store = await openLab(tempDir());
    onTestFinished(() => store.close());
    const imported = await importExport(store, exported.dir);

    const { text, statuses } = await siteOf([], { store });
    expect(statuses).toEqual(['signed']);
    expect(text).toContain(exported.signer);
    expect(text).toContain('There is no timeline here');
    expect(told(text, [...SECRETS, ...MACHINE])).toEqual([]);
    expect(matrixIn(text)).toBe(matrixIn((await siteOf([tiny.case])).text));

    edit(join(imported.dir, 'report.md'), () => 'Mine.\n');
    const edited = await siteOf([], { store });
    expect([edited.statuses, edited.text.includes(exported.signer)]).toEqual([['changed'], false]);
    edit(join(imported.export, 'certificate.html'), () => 'Forged.\n');
    await expect(siteOf([], { store })).rejects.toThrow('no longer verifies');
  });
});

describe('the folder', () => {
  test('one that is not an earlier site is refused and left alone', async () => {
    const out = writeFiles(tempDir(), { 'index.html': 'Mine.' });
    await expect(siteOf([tiny.case], { out })).rejects.toThrow('is not an earlier site');
    await expect(siteOf([tiny.case], { out: join(out, 'index.html') })).rejects.toThrow('it is a file');
    expect([readdirSync(out), readFileSync(join(out, 'index.html'), 'utf8')]).toEqual([
      ['index.html'],
      'Mine.',
    ]);
  });

  test("a new site leaves no page of the last one, and keeps the user's files", async () => {
    const { dir: out } = await siteOf([tiny.case, variant({}), variant({ 'report.md': 'Other.\n' })], {
      reveal: true,
    });
    writeFiles(out, { CNAME: 'mine', '.bugwalk-site-draft/cases/left.html': 'query.trim' });
    const { files, text } = await siteOf([tiny.case], { out });
    expect(files).toEqual(['.bugwalk-site', 'CNAME', expect.stringMatching(/^cases/), 'index.html']);
    expect(told(text, SECRETS)).toEqual([]);
  });

  test('a failure half way leaves the earlier site, or nothing', async () => {
    const cases = [tiny.case, variant({ 'case.yaml': 'version: [' })];
    const { dir: out, files } = await siteOf([tiny.case]);
    await expect(siteOf(cases, { out })).rejects.toThrow('case.yaml');
    expect(filesIn(out)).toEqual(files);
    const fresh = join(dirname(out), 'fresh');
    await expect(siteOf(cases, { out: fresh })).rejects.toThrow('case.yaml');
    expect(existsSync(fresh)).toBe(false);
  });
});

describe.skipIf(lacking('a browser', found))('opened from a file', () => {
  let browser: Browser;
  let page: Page;
  const troubles: string[] = [];

  async function open(cases: string[], reveal = false): Promise<void> {
    await page.goto(pathToFileURL((await siteOf(cases, { reveal })).index).href);
  }

  async function expectNothingSerious(): Promise<void> {
    await page.evaluate(axe.source);
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme });
      const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
      expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual([]);
    }
  }

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: found?.path, args: QUIET_FLAGS });
    page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
    page.on('console', (message) => message.type() === 'error' && troubles.push(message.text()));
    page.on('pageerror', (error) => troubles.push(error.message));
    page.on('request', (request) => request.isNavigationRequest() || troubles.push(request.url()));
  });
  afterAll(async () => {
    await browser.close();
    expect(troubles).toEqual([]);
  });

  test('the index filters', async () => {
    await open([tiny.case, variant({ 'case.yaml': caseFile({ title: 'Another one' }) })]);
    const titles = () => page.getByRole('rowheader').allTextContents();
    expect(await titles()).toEqual(['Another one', TITLE]);
    await expectNothingSerious();
    await page.getByRole('searchbox').fill('ANOTHER fruit');
    expect(await titles()).toEqual(['Another one']);
    await page.getByLabel('Status').selectOption('Qualified');
    expect([await titles(), await page.getByText('No case matches').isVisible()]).toEqual([[], true]);
  });

  test("a case's page has its texts as text, its matrix and its timeline", async () => {
    await open([tiny.case]);
    await page.getByRole('link', { name: TITLE }).click();
    expect(await page.locator('h1').textContent()).toBe(TITLE);
    expect(await page.locator('.report').textContent()).toContain(MARKUP);
    const cells = (copy: string) => page.locator('tr', { hasText: copy }).locator('td').allTextContents();
    expect(await cells('buggy 1')).toEqual([
      'passed 2/2 must pass',
      'failed 20/20 must fail',
      'failed 20/20 must fail',
      'passed 20/20 must pass',
    ]);
    expect(await page.locator('.track').count()).toBe(3 + 14);

    const bars = page.getByRole('group', { name: 'buggy 1' }).getByRole('img');
    // The suite and its start of the app follow the rounds.
    const lastRound = bars.nth(-3);
    const tip = () => lastRound.evaluate((bar) => getComputedStyle(bar, '::after').content);
    const details = /buggy 1, round 20 · .* · 2 checks failed, 1 check passed/;
    expect(await tip()).toBe('none');
    await lastRound.hover();
    expect(await tip()).toMatch(details);
    await page.mouse.move(0, 0);
    await bars.first().focus();
    for (const key of ['End', 'ArrowLeft', 'ArrowLeft']) await page.keyboard.press(key);
    expect(await tip()).toMatch(details);
    expect(await page.locator('.bar[tabindex="0"]').count()).toBe(1);
  });

  test('a revealed page, which has every part, passes axe', async () => {
    await open([tiny.case], true);
    await page.getByRole('link', { name: TITLE }).click();
    expect(await page.locator('#fix .added').textContent()).toContain('toLowerCase');
    await expectNothingSerious();
  });
});
