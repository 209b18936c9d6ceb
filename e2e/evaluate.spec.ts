import { expect } from '@playwright/test';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { search, suiteFile, writeFiles, writeTinyCase } from '../test/support/fixtures.ts';
import { stagesFor } from '../test/support/pipeline.ts';
import { scripted, SUBMIT, write } from '../test/support/scripts.ts';
import { expectAccessible, lacking, test } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

const RIGHT = { 'app/src/search.js': search('query.trim().toLocaleLowerCase()') };
const HALF = { 'app/src/search.js': search("query.trim().replace('PEAR', 'pear')") };
const TEST = "test('finds APPLE', async () => assert.deepEqual(await find('APPLE'), ['apple']));";

test(
  'an evaluation, from its form to a new probe',
  { tag: '@long' },
  async ({ dir, env, bugwalk, openScreens }) => {
    env.DOCKER_HOST = process.env.DOCKER_HOST ?? lacking('There is no Docker engine in DOCKER_HOST.');
    let isDown = true;
    const provider = await scripted({
      careful: stagesFor({
        file: 'src/search.js',
        fixed: RIGHT,
        tested: { 'app/test/items.test.js': suiteFile(TEST) },
        title: 'finds APPLE',
      }),
      hasty: {
        *solver() {
          if (isDown) yield { status: 400 };
          yield write(HALF);
          yield SUBMIT;
        },
      },
    });
    writeFiles(env.BUGWALK_HOME!, { 'settings.yaml': provider.settings() });
    const kase = writeTinyCase(dir).case;
    expect(await bugwalk('qualify', kase)).toMatchObject({ verdict: 'qualified' });
    const { page } = await openScreens();
    const ui = screensOf(page);
    const outcome = page.getByRole('region', { name: 'Outcome' });

    await test.step('an error is counted apart, and made again', async () => {
      await ui.open('Evaluate');
      await ui.button('Choose all').click();
      await page.getByRole('checkbox', { name: 'hasty' }).check();
      await page.getByLabel('Attempts on a case').fill('1');
      await expect(page.getByText('1 attempt, $5.00 at most')).toBeVisible();
      await page.getByLabel('Agent of hasty').selectOption('Fix pipeline');
      await expect(page.getByLabel('Reviews')).toBeVisible();
      await expectAccessible(page, 'evaluation-form');
      await page.getByLabel('Agent of hasty').selectOption('Bash agent');
      await ui.button('Start the evaluation').click();
      await expect(outcome.getByRole('status')).toHaveText('Incomplete', JOB);
      await expect(page.getByRole('table', { name: 'By case' })).toContainText('not measured');
      isDown = false;
      await ui.button('Resume…').click();
      await ui.button('Resume').click();
      await expect(outcome.getByRole('status')).toHaveText('Complete', JOB);
      await expect(outcome).toContainText('1 of 1 attempt graded · 1 error · $0.00028 spent of $5.00');
      await expect(page.getByRole('table', { name: 'By case' })).toContainText('0% (0–79)');
      await expectAccessible(page, 'evaluation');
      await ui.button('Save as CSV and JSON…').click();
      const saved = await ui.dialog.getByLabel('Folder').inputValue();
      await ui.givePath(join(dir, saved));
      await expect(ui.notices).toContainText('Saved in evaluation-');
      expect(readFileSync(join(dir, saved, 'attempts.csv'), 'utf8')).toContain('"unresolved","checks_fail"');
    });

    await test.step('an attempt shows its patch and transcript, and becomes a probe', async () => {
      await ui.dismissNotices();
      await ui.tab('Attempts');
      await page.getByRole('listbox', { name: 'Attempts' }).getByRole('option').last().click();
      await expect(page.getByRole('region', { name: 'Attempt 2' })).toContainText("replace('PEAR', 'pear')");
      await expectAccessible(page, 'evaluation-attempt');
      await ui.button('Make a probe…').click();
      await ui.button('Add the probe').click();
      await expect(ui.notices).toContainText(/Added partial-\w+-2\.patch/);
      const [name = ''] = /partial-\S+patch/.exec(await ui.notices.innerText()) ?? [];
      expect(existsSync(join(kase, 'probes', name))).toBe(true);
      await ui.dismissNotices();
      await ui.button('Transcript').click();
      await expect(page.getByRole('region', { name: 'Timeline' })).toContainText('Solver starts');
      await expectAccessible(page, 'evaluation-timeline');
    });

    await test.step('the case shows its difficulty, and the pipeline fixes it', async () => {
      await ui.open('Cases');
      await ui.cases.filter({ hasText: 'Search misses' }).click();
      await ui.tab('Overview');
      await expect(page.getByRole('region', { name: 'Difficulty' })).toContainText(
        'Solved by hasty in 0 of 1',
      );
      await ui.button('Fix with a model…').click();
      await expectAccessible(page, 'fix-form');
      await ui.button('Start the pipeline').click();
      await expect(page.getByRole('main')).toContainText('The review approves, and confidence is high.', JOB);
      await ui.dismissNotices();
      await expectAccessible(page, 'fix');
    });
    await provider.close();
  },
);
