import { expect } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { packagePath } from '../src/lab/core/util/package.ts';
import { expectAccessible, test } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

const OVERLAP = /^title: (.*)/m.exec(
  readFileSync(packagePath('cases/overlapping-edits/case.yaml'), 'utf8'),
)![1]!;

test('first run: the catalog is there, and one click qualifies a case', async ({ openScreens }) => {
  const { page } = await openScreens();
  const ui = screensOf(page);
  await expect(ui.cases).toHaveText([
    ...Array(3).fill(/Not run yet · catalog · task-report/),
    /Needs its host · catalog · umami/,
  ]);
  await expectAccessible(page, 'first-run');

  await test.step('each empty screen says what to do next', async () => {
    const next = {
      Hosts: 'Add a host…',
      Race: 'Add a model…',
      Jobs: 'Qualify a case',
      Ledger: 'Start a race',
      Share: 'Choose a folder…',
      Settings: 'Add a model…',
    };
    for (const [index, [screen, button]] of Object.entries(next).entries()) {
      await page.keyboard.press(`ControlOrMeta+${screen === 'Settings' ? ',' : index + 2}`);
      await expect(ui.button(button)).toBeVisible();
      if (screen === 'Race')
        await expect(page.getByText(/no Docker engine answers\. Start Docker Desktop/)).toBeVisible();
      await expectAccessible(page, `empty-${screen.toLowerCase()}`);
    }
  });

  await test.step('the palette finds a case', async () => {
    await page.keyboard.press('ControlOrMeta+k');
    await expect(page.getByRole('combobox', { name: 'Command or case' })).toBeFocused();
    await expectAccessible(page, 'palette');
    await page.keyboard.type(OVERLAP.toUpperCase());
    await page.keyboard.press('Enter');
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(OVERLAP);
  });

  await test.step('the matrix fills', async () => {
    await expect(page.getByText('There is no browser here')).toHaveCount(0);
    await ui.button('Qualify this case').click();
    await expect(ui.copies).toHaveCount(15, JOB);
    await expect(ui.cellsOf('stub').first()).toHaveText('waiting must pass');
    await expect(ui.cellsOf('buggy 2').last()).toHaveText('passed must pass', JOB);
    await expect(ui.cellsOf('buggy 2').first()).toHaveText(/^passed (\d\d+)\/\1 must pass/, JOB);
    await ui.expectToEnd('Qualified');
    await expect(ui.notices).toContainText('Admission: qualified');
    await ui.dismissNotices();
    await expectAccessible(page, 'matrix');
  });

  await test.step('the keyboard selects a cell, which opens its evidence', async () => {
    await ui.cells.first().focus();
    for (const key of ['ArrowDown', 'ArrowDown', 'ArrowRight']) await page.keyboard.press(key);
    await expect(ui.detail).toContainText('failed on buggy 2, as expected');
    await expect(ui.detail).toContainText('chen, normal');
    await expectAccessible(page, 'evidence');
    await ui.button('Show on the timeline').click();
    await expect(page.getByRole('main')).toContainText('chen, normal');
    await expectAccessible(page, 'timeline');
  });

  await test.step("the case's parts", async () => {
    await ui.open('Cases');
    const parts = {
      Overview: 'Should happen',
      Patches: 'Probe: stub',
      Checks: '@playwright/test',
      History: 'the case as it is now',
      Edit: 'Make a copy',
    };
    for (const [tab, text] of Object.entries(parts)) {
      await ui.tab(tab);
      await expect(page.getByRole('tabpanel').getByText(text).first()).toBeVisible();
      await expectAccessible(page, `case-${tab.toLowerCase()}`);
    }
    await page.getByLabel('Last verdict').selectOption('Not run yet');
    await expect(ui.cases).toHaveCount(3);
    await page.getByLabel('Search cases').fill('DAILY counts');
    await expect(ui.cases).toHaveCount(1);
  });
});

test('a machine with no browser is told so, and Cancel leaves an admission incomplete', async ({
  env,
  openScreens,
}) => {
  env.BUGWALK_BROWSER = 'none';
  const { page } = await openScreens();
  const ui = screensOf(page);
  await ui.cases.filter({ hasText: OVERLAP }).click();
  await expect(page.getByText('There is no browser here')).toBeVisible();
  await ui.button('Qualify this case').click();
  await expect(ui.copies).toHaveCount(15, JOB);
  await ui.button('Cancel').click();
  await ui.expectToEnd('Incomplete');
});
