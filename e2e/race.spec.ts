import { expect } from '@playwright/test';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { caseFile, hostFiles, writeFiles } from '../test/support/fixtures.ts';
import {
  bash,
  saveProbes,
  scripted,
  SUBMIT,
  TINY,
  TINY_PROBES,
  TINY_SPEC,
  write,
} from '../test/support/scripts.ts';
import { expectAccessible, lacking, test } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

const KEY = 'sk-scripted-0123456789abcdef';

test('a race, from its models to its ledger', { tag: '@long' }, async ({ dir, env, openScreens }) => {
  env.DOCKER_HOST = process.env.DOCKER_HOST ?? lacking('There is no Docker engine in DOCKER_HOST.');
  const provider = await scripted({
    quick: {
      *author() {
        yield bash('cat src/search.js');
        yield write({ ...TINY, 'case/case.yaml': caseFile({ detects: [] }) });
        yield SUBMIT;
        yield write(TINY);
        yield SUBMIT;
      },
      probes: () => saveProbes(TINY_PROBES),
    },
    slow: {
      *author() {
        yield bash('echo "<img src=x>"');
        yield { fault: 'hang' };
      },
    },
  });
  env.LAB_KEY = KEY;
  const { page } = await openScreens();
  const ui = screensOf(page);
  const lane = (name: string) => page.getByRole('region', { name: `Lane ${name}` });
  const outcome = page.getByRole('region', { name: 'Outcome' });

  await test.step('models are added', async () => {
    await ui.open('Hosts');
    await ui.button('Add…').click();
    await ui.givePath(writeFiles(join(dir, 'app'), hostFiles()));
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('fruit');
    await ui.open('Settings');
    for (const name of ['quick', 'slow']) {
      await ui.button('Add a model…').click();
      await ui.dialog.getByLabel('Provider', { exact: true }).selectOption('Another');
      const fields = {
        Name: name,
        "The provider's id": name,
        Address: provider.url,
        'Input price': '1',
        'Output price': '2',
        "Key's variable": 'LAB_KEY',
      };
      for (const [label, value] of Object.entries(fields)) await ui.dialog.getByLabel(label).fill(value);
      if (name === 'slow') await expectAccessible(page, 'model');
      await ui.button('Save').click();
      await expect(ui.dialog).toBeHidden();
    }
    await expect(ui.button('Present: the key of slow')).toBeVisible();
    await ui.dismissNotices();
    await expectAccessible(page, 'settings');
  });

  await test.step('the most that it can cost shows before the start, and Cancel stops it', async () => {
    await ui.open('Race');
    await page.getByLabel('Title').fill(TINY_SPEC.title);
    await page.getByLabel('What a user would see').fill(TINY_SPEC.behavior);
    await page.getByLabel('Budget, USD').fill('0.5');
    await page.getByRole('checkbox', { name: 'slow' }).check();
    await expect(page.getByText('1 lane, $0.50 at most')).toBeVisible();
    await ui.button('Start the race').click();
    await expect(lane('slow')).toContainText('<img src=x> [exit 0]', JOB);
    await expect.poll(() => provider.requests.length).toBe(2);
    await ui.button('Cancel').click();
    await expect(outcome.getByRole('status')).toHaveText('Cancelled');
  });

  await test.step('two lanes stand side by side, and one wins', async () => {
    await ui.button('All races').click();
    await page.getByRole('checkbox', { name: 'quick' }).check();
    await expect(page.getByText('2 lanes, $0.50 at most')).toBeVisible();
    await expectAccessible(page, 'race-form');
    await ui.button('Start the race').click();
    await expect(lane('quick')).toContainText(/Try 2 of 3: admission/, JOB);
    await lane('quick').getByRole('group').filter({ hasText: 'Try 1 was refused' }).click();
    await expect(lane('quick')).toContainText('Your checks score 0 of 100');
    await expect(outcome.getByRole('status')).toHaveText('Delivered', JOB);
    await expect(lane('slow').getByRole('status')).toHaveText('Overtaken');
    await expect(lane('quick')).toContainText(/\$0\.00\d+ of \$0\.25/);
    await ui.dismissNotices();
    await expectAccessible(page, 'race');
    await lane('quick').getByRole('tab', { name: 'Diff' }).click();
    await expect(lane('quick')).toContainText('+  const wanted = query.trim();');
    await lane('quick').getByRole('tab', { name: 'Tries' }).click();
    await expect(lane('quick')).toContainText('Try 2: admitted, scoring 100');
    await expectAccessible(page, 'race-tries');
    await ui.button('Timeline').click();
    await expect(page.getByRole('main')).toContainText('quick');
    await expectAccessible(page, 'race-timeline');
    await ui.button('Show the lanes').click();
    await ui.button('Open the case').click();
    await expect(ui.button('Export…')).toBeEnabled();
  });

  await test.step('an uncertain call is reconciled', async () => {
    await ui.open('Ledger');
    await expect(ui.button('Reconcile…')).toHaveCount(2);
    await ui.dismissNotices();
    await expectAccessible(page, 'ledger');
    await ui.button('Reconcile…').first().click();
    await ui.dialog.getByLabel('What it cost').fill('0.0123');
    await page.keyboard.press('Enter');
    await expect(ui.button('Reconcile…')).toHaveCount(1);
    await ui.button('Save as CSV…').click();
    await ui.givePath(join(dir, 'ledger.csv'));
    await expect(ui.notices).toContainText('ledger.csv');
    expect(readFileSync(join(dir, 'ledger.csv'), 'utf8')).toMatch(/"slow",settled,0\.012300,[\d.]+,true/);
  });

  await provider.close();
  expect(provider.headers[0]?.authorization).toBe(`Bearer ${KEY}`);
  expect(spawnSync('grep', ['-rq', '--devices=skip', KEY, dir]).status).toBe(1);
});
