import { expect } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { answer, ideas, ISSUE, PAGE, REPORT, settingsFor, SPEC } from '../test/support/evidence.ts';
import { BUGGY, CLEAN, hostFiles, RIGHT_FIX, writeFiles, writeTinyCase } from '../test/support/fixtures.ts';
import { inTurn, startProvider } from '../test/support/provider.ts';
import { found, startTavily, TAVILY_KEY } from '../test/support/tavily.ts';
import { execFileSync } from 'node:child_process';
import { expectAccessible, test } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

test(
  'a design, a harvest, a reproduction and a report',
  { tag: '@long' },
  async ({ dir, env, bugwalk, openScreens }) => {
    const provider = await startProvider(inTurn(answer(ideas([PAGE.url])), answer(SPEC), answer(REPORT)));
    const tavily = await startTavily(found({ ...PAGE, title: '<img src=x> Search' }));
    writeFiles(join(dir, 'home'), { 'settings.yaml': settingsFor(provider, tavily) });
    env.TAVILY_API_KEY = TAVILY_KEY;
    const host = writeFiles(join(dir, 'buggy'), hostFiles({ 'src/search.js': BUGGY }));
    await bugwalk('host', 'add', host);
    const { page } = await openScreens();
    const ui = screensOf(page);
    const main = page.getByRole('main');

    await test.step('an idea becomes a spec, which is accepted once it is grounded', async () => {
      await ui.open('Evidence');
      await page.getByLabel('A behavior or topic').fill('search / letter case');
      await page.getByLabel('Host').selectOption('fruit');
      await expectAccessible(page, 'design-form');
      await ui.button('Find ideas').click();
      const listed = page.getByRole('list', { name: 'Ideas' }).getByRole('listitem');
      await expect(listed).toContainText(['Not measured yet', 'Qualified before', 'Out of scope'], JOB);
      await expect(listed.first()).toContainText('<img src=x> Search');
      await expect(listed.last().getByRole('button')).toBeDisabled();
      await expectAccessible(page, 'design-ideas');

      await listed.first().getByRole('button').click();
      const editor = page.getByRole('textbox', { name: /\.yaml$/ });
      await expect(editor).toContainText('grading_rule');
      await expectAccessible(page, 'design-spec');
      const text = readFileSync(join(dir, 'home/specs/search-misses-words-in-capitals.yaml'), 'utf8');
      await ui.type(editor, text.replace('matchingItems', 'nowhere'));
      await ui.button('Accept, and set up the race').click();
      await expect(ui.notices).toContainText('declares no function nowhere');
      await ui.dismissNotices();
      await ui.type(editor, text.replace('any letter case', 'every letter case'));
      await ui.button('Accept, and set up the race').click();
      await expect(main).toContainText(/New race[^]*every letter case/);
      await expectAccessible(page, 'design-race');
    });

    await test.step('a harvest shows its funnel and its fixes', async () => {
      const clone = join(dir, 'clone');
      const git = (...args: string[]) =>
        execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
          cwd: clone,
          stdio: 'pipe',
        });
      for (const code of [BUGGY, CLEAN]) {
        writeFiles(clone, { 'search.js': code });
        git('init');
        git('add', '-A');
        git('commit', '-m', 'Fix the search');
      }
      await ui.open('Evidence');
      await ui.button('New').click();
      await ui.tab('Harvest');
      await ui.button('Choose a clone…').click();
      await ui.givePath(clone);
      await expect(page.getByRole('table', { name: 'Fixes of known shapes' })).toContainText(
        'lost-case-folding',
        JOB,
      );
      await expectAccessible(page, 'harvest');
    });

    await test.step('a report is asked for what it lacks, reproduced and fixed', async () => {
      await ui.button('New').click();
      await ui.tab('Reproduce');
      await page.getByLabel('The report').fill(ISSUE.replace('`["pear"]`', '_No response_'));
      await expectAccessible(page, 'reproduce-form');
      await ui.button('Reproduce').click();
      await page.getByLabel('What should have happened?').fill('["pear"]');
      await expectAccessible(page, 'reproduce-missing');
      await ui.button('Go on').click();
      await expect(main).toContainText('fails in all 20 rounds', JOB);
      await expect(main).not.toContainText('s3cr3t');
      await expectAccessible(page, 'reproduce-pinned');
      await ui.button('Add a fix…').click();
      await ui.givePath(join(writeFiles(dir, { 'fix.patch': RIGHT_FIX }), 'fix.patch'));
      await expect(main).toContainText('now an ordinary case', JOB);
      await ui.button('Open the case').click();
      await expect(main).toContainText('Searching in capitals finds nothing');
    });

    await test.step("a model writes a case's report, and a match for its wording is shown", async () => {
      await page.keyboard.press('ControlOrMeta+o');
      await ui.givePath(writeTinyCase(dir).case);
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('Search misses words in capitals');
      await ui.tab('Overview');
      await ui.button('Write…').click();
      await ui.button('Write').click();
      await expect(main).toContainText(REPORT.story, JOB);
      await expectAccessible(page, 'report');
      await ui.button('Open the case').click();
      await ui.button('Search for its wording…').click();
      await ui.button('Search').click();
      await expect(main).toContainText(`is on ${PAGE.url}`, JOB);
      await ui.button('Open the case').click();
      await expect(main).toContainText(/Signature/);
      await expect(main).toContainText(`is on ${PAGE.url}`);
      await expectAccessible(page, 'report-overview');
    });
    await Promise.all([provider.close(), tavily.close()]);
  },
);
