import { expect } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FindingsFolder } from '../src/lab/assessment/hunt/findings/folder.ts';
import { treeOf } from '../src/lab/core/tree/tree.ts';
import { ALL_FAULTS, writeFaulty } from '../test/support/faulty.ts';
import { CHECK, findingOf } from '../test/support/findings.ts';
import { fakeGitHub, REPO } from '../test/support/github.ts';
import { expectAccessible, test } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

test('a finding is shown, filed after a preview, and reported on', async ({ dir, env, openScreens }) => {
  const github = await fakeGitHub();
  Object.assign(env, github.env);
  const host = 'task-report';
  const folder = new FindingsFolder({ dir: env.BUGWALK_HOME! }, host);
  const kept = findingOf('a', { host });
  await folder.add(kept, treeOf({ 'finding.spec.ts': CHECK }));
  await folder.addHunt({
    ...{ version: 1, job: 'a1', host, outcome: 'complete', startedAt: Date.now(), ms: 60_000, seed: '1' },
    ...{ methods: [], findings: [{ ...kept, news: 'new' }], unconfirmed: [], warnings: [] },
  });
  const { page } = await openScreens();
  const ui = screensOf(page);
  const finding = page.getByRole('region', { name: 'Finding', exact: true });

  await ui.open('Hunt');
  await expect(ui.button('Start the hunt')).toBeEnabled();
  await ui.tab('Findings');
  await expect(finding).toContainText(/GET \/items\?q=PEAR[^]*matches in any case[^]*Found/);
  await expectAccessible(page, 'hunt-finding');

  await ui.button('File on GitHub…').click();
  await page.getByLabel('Repository').fill(REPO);
  await ui.button('Preview').click();
  await expect(ui.dialog).toContainText(kept.title);
  expect(github.issues).toEqual([]);
  await ui.button('File 1 issue').click();
  await expect(finding).toContainText(`${REPO}/issues/1`);

  await ui.tab('Report');
  await page.getByLabel('USD for an hour of hunting').fill('0');
  await expect(page.getByRole('table', { name: 'Estimate' })).toContainText('$1,150');
  await ui.dismissNotices();
  await expectAccessible(page, 'hunt-report');
  await ui.button('Save as HTML and JSON…').click();
  await ui.givePath(join(dir, 'findings-report'));
  await expect(ui.notices).toContainText('Saved in findings-report');
  const saved: unknown = JSON.parse(readFileSync(join(dir, 'findings-report/report.json'), 'utf8'));
  expect(saved).toMatchObject({ estimate: { netUsd: 1150 } });
  github.close();
});

test(
  'a whole hunt, from its form to a closed issue and a case',
  { tag: '@long' },
  async ({ dir, env, bugwalk, openScreens }) => {
    const github = await fakeGitHub();
    Object.assign(env, github.env);
    const mended = ALL_FAULTS.filter((name) => name !== 'announcement-order');
    const library = writeFaulty(join(dir, 'library'), mended);
    await bugwalk('host', 'add', library);
    const { page } = await openScreens();
    const ui = screensOf(page);
    const finding = page.getByRole('region', { name: 'Finding', exact: true });

    await ui.open('Hunt');
    await page.getByLabel('Host', { exact: true }).selectOption('library');
    for (const name of [/^Fuzzing/, /^Chaos/, /^Crawl/]) await page.getByRole('checkbox', { name }).uncheck();
    await expectAccessible(page, 'hunt-form');
    await ui.button('Start the hunt').click();
    await expect(page.getByRole('table', { name: 'Progress' })).toContainText('Learning', JOB);
    await expectAccessible(page, 'hunt-running');
    await expect(page.getByRole('heading', { name: '1 finding' })).toBeVisible(JOB);
    await expectAccessible(page, 'hunt');
    await page.getByRole('table', { name: 'Findings' }).getByRole('button').click();

    await ui.button('File…').click();
    await page.getByLabel('Repository').fill(REPO);
    await ui.button('Preview').click();
    await ui.dialog.locator('summary').click();
    await expectAccessible(page, 'hunt-filing');
    await ui.button('File 1 issue').click();
    await expect(finding).toContainText(`${REPO}/issues/1`);

    // The host is not added again.
    writeFaulty(library, ALL_FAULTS);
    await ui.button('Mark as fixed').click();
    await expect(finding).toContainText('Said to be fixed');
    await ui.button('Verify fixes…').click();
    await ui.button('Verify').click();
    await expect(page.getByRole('main')).toContainText('two fresh copies in a row', JOB);
    await expectAccessible(page, 'hunt-verified');
    expect(github.issues).toMatchObject([{ state: 'closed' }]);

    await ui.button('Findings').click();
    await ui.button('Make a case…').click();
    await ui.button('Make the case').click();
    await ui.button('Show the case').click(JOB);
    await expect(page.getByRole('heading', { level: 1 })).toContainText('/api/announcements');
    github.close();
  },
);
