import { expect } from '@playwright/test';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLEAN, hostFiles, writeFiles } from '../test/support/fixtures.ts';
import { expectAccessible, test } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

const MARKUP = '// <img src=x>';

test(
  'a walk, from its form to a case that is kept',
  { tag: '@long' },
  async ({ dir, bugwalk, openScreens }) => {
    const { page } = await openScreens();
    const ui = screensOf(page);
    const outcome = page.getByRole('region', { name: 'Outcome' });
    const funnel = page.getByRole('list', { name: 'Funnel' });
    const kase = page.getByRole('region', { name: 'Selected case' });
    const walked = () => readdirSync(join(dir, 'home/walked/fruit'));

    await test.step('the form says what is wrong with a file', async () => {
      const host = writeFiles(join(dir, 'app'), hostFiles({ 'src/search.js': `${MARKUP}\n${CLEAN}` }));
      await ui.open('Hosts');
      await ui.button('Add…').click();
      await ui.givePath(host);
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('fruit');
      await page.keyboard.press('ControlOrMeta+7');
      await page.getByLabel('Cases to make').fill('1');
      await page.getByLabel('Plant only in').fill('src/search.js');
      writeFiles(dir, { 'calls.txt': 'curl localhost/items -d @body' });
      await ui.button('Add a file…').click();
      await ui.givePath(join(dir, 'calls.txt'));
      await expect(ui.button('Remove calls.txt')).toBeVisible();
      await ui.button('Start the walk').click();
      await expect(page.getByRole('alert')).toContainText('calls.txt:1: -d names a file');
      await expectAccessible(page, 'walk-form');
      writeFiles(dir, { 'calls.txt': "curl 'localhost/items?q=pear'\ncurl 'localhost/items?q=plum'" });
    });

    await test.step('it is cancelled, and resumed', async () => {
      await ui.button('Start the walk').click();
      await expect(funnel).toContainText(/[1-9]\d* sites/);
      await ui.button('Cancel').click();
      await expect(outcome.getByRole('status')).toHaveText('Cancelled');
      await ui.button('Resume').click();
      await expect(outcome.getByRole('status')).toHaveText('Running');
    });

    await test.step('blind spots are marked in the source while it runs', async () => {
      await expect(funnel).toContainText(/[1-9]\d* survived/, JOB);
      await ui.tab('Candidates');
      await page.getByLabel('Search candidates').fill('no such file');
      await expect(page.getByText('No candidate matches')).toBeVisible();
      await page.getByLabel('Search candidates').fill('');
      await expectAccessible(page, 'walk-candidates');
      await page.getByLabel('Stage or reason').selectOption('Survived');
      await ui.button('Show in the source').click();
      const source = page.getByRole('textbox', { name: 'src/search.js' });
      await expect(source).toContainText(MARKUP);
      await expect(
        source.getByRole('note').filter({ hasText: 'const wanted = query.trim();' }),
      ).toContainText(/case/);
      await expectAccessible(page, 'walk-blind-spots');
    });

    await test.step('its case is dropped, put back and kept', async () => {
      await expect(outcome.getByRole('status')).not.toHaveText('Running', JOB);
      await expect(outcome.getByRole('status'), await page.getByRole('main').innerText()).toHaveText(
        'Complete',
      );
      await expect(funnel).toContainText('1 qualified');
      await ui.tab('Routes');
      await expect(page.getByRole('table', { name: 'Routes of the app' })).toContainText('GET /itemsReached');
      await expectAccessible(page, 'walk-routes');
      await ui.tab('Cases');
      await expect(kase.getByRole('status').first()).toHaveText('Needs your decision');
      await expect(kase).toContainText('Intent unconfirmed');
      await ui.dismissNotices();
      await expectAccessible(page, 'walk');

      const [name = ''] = walked();
      await ui.button('Drop…').click();
      expect(walked()).toEqual([name]);
      await ui.button('Drop').click();
      await expect(ui.button('Put back')).toBeFocused();
      expect(walked()).toEqual([]);
      const [dropped = ''] = readdirSync(join(dir, 'home/dropped'));
      expect(existsSync(join(dir, 'home/dropped', dropped, 'bug.patch'))).toBe(true);
      await page.keyboard.press('Enter');
      await ui.button('Keep').click();
      await expect(kase.getByRole('status').first()).toHaveText('Kept');
      expect(walked()).toEqual([name]);
    });

    await test.step('it has a timeline, and the case opens with its verdict', async () => {
      await ui.button('Timeline').click();
      await expect(page.getByRole('region', { name: 'Timeline' })).toContainText('watching');
      await expectAccessible(page, 'walk-timeline');
      await ui.button('Show the funnel').click();
      await ui.button('Open in Cases').click();
      await expect(ui.button('Export…')).toBeEnabled();
    });

    await test.step("the CLI's walk shows too", async () => {
      await bugwalk('walk', 'fruit', '--count', '0', '--only', 'src/server.js', '--out', join(dir, 'cli'));
      await ui.open('Walk');
      await ui.button('All walks').click();
      const walks = page.getByRole('listbox', { name: 'Walks' }).getByRole('option');
      await expect(walks).toHaveText([/Complete/, /Complete · 1 case/, /Cancelled/]);
      await walks.first().click();
      await expect(
        page.getByRole('textbox', { name: 'src/server.js' }).getByRole('note').first(),
      ).toBeVisible();
    });
  },
);
