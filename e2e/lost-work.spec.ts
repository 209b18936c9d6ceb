// Faults, reloads and stopped jobs lose nothing.
import { expect, type Page } from '@playwright/test';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { search, writeTinyCase } from '../test/support/fixtures.ts';
import { expectAccessible, test } from './fixtures.ts';
import { screensOf } from './screens.ts';

const SOURCE = 'scratch/src/search.js';

/** Makes a method of the browser's throw. Returns the way to mend it. */
async function breakMethod(page: Page, method: string): Promise<() => Promise<unknown>> {
  await page.evaluate(`window.mended = ${method}; ${method} = () => { throw new Error('broken'); }; 0`);
  return () => page.evaluate(`${method} = mended; 0`);
}

test('a part that throws is replaced by its error, and what was typed stays', async ({
  dir,
  bugwalk,
  openScreens,
  thrown,
}) => {
  await bugwalk('qualify', writeTinyCase(dir).case, '--quick');
  const { page } = await openScreens();
  const ui = screensOf(page);
  await page.keyboard.press('ControlOrMeta+8');
  await ui.tab('Reproduce');
  await page.getByLabel('The report').fill('Half a report');

  await test.step('the timeline', async () => {
    const mend = await breakMethod(page, 'Element.prototype.scrollIntoView');
    await ui.open('Jobs');
    await expect(page.getByRole('alert')).toContainText(/The timeline could not be shown.*broken/);
    await expect(page.getByRole('listbox', { name: 'Jobs' })).toBeVisible();
    await expectAccessible(page, 'boundary');
    await mend();
    await ui.button('Try again').click();
    await expect(page.getByRole('listbox', { name: 'Steps' })).toBeVisible();
  });

  await test.step('a whole screen, under an open question', async () => {
    await page.keyboard.press('ControlOrMeta+n');
    await ui.dialog.getByLabel('Name').fill('Half a name');
    const mend = await breakMethod(page, 'Element.prototype.attachShadow');
    // The question is modal, so no real click reaches the rail.
    await page.locator('a[href="#hosts"]').dispatchEvent('click');
    await expect(page.getByText('This screen could not be shown')).toBeVisible();
    await expect(ui.dialog.getByLabel('Name')).toHaveValue('Half a name');
    await page.keyboard.press('Escape');
    await mend();
    await ui.open('Evidence');
    await expect(page.getByLabel('The report')).toHaveValue('Half a report');
  });

  await test.step('a question itself', async () => {
    await page.keyboard.press('ControlOrMeta+n');
    await ui.dialog.getByLabel('Name').fill('Another name');
    const mend = await breakMethod(page, 'HTMLDialogElement.prototype.showModal');
    await page.locator('nav button').dispatchEvent('click');
    await expect(page.getByRole('alert')).toContainText('A dialog could not be shown');
    await mend();
    await ui.button('Try again').click();
    await expect(page.locator('dialog').getByLabel('Name')).toHaveValue('Another name');
  });

  expect(new Set(thrown.splice(0).map((text) => text.split('\n')[0]))).toEqual(new Set(['Error: broken']));
});

for (const chosen of ['partial', 'bug'])
  test(`an edit from before a reload, with "${chosen}" chosen, does not replace the bug`, async ({
    dir,
    openScreens,
  }) => {
    const tiny = writeTinyCase(dir);
    const read = (path: string) => readFileSync(join(tiny.case, path), 'utf8');
    const bug = read('bug.patch');
    const { page } = await openScreens();
    const ui = screensOf(page);
    await page.keyboard.press('ControlOrMeta+o');
    await ui.givePath(tiny.case);
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Search misses words in capitals');
    await ui.tab('Edit');
    await ui.button('Get the source').click();
    await page.getByLabel('What the edit is').selectOption(chosen);
    await ui.type(await ui.file(SOURCE), search('query'));
    await expect.poll(() => read(SOURCE)).toBe(search('query'));

    await page.reload();
    await ui.tab('Edit');
    await expect(page.getByLabel('What the edit is')).toHaveValue(chosen);
    await ui.type(await ui.file(SOURCE), search('query.toLowerCase()'));
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(ui.summary).toContainText('edits that no patch holds');
    expect([read('bug.patch'), read(SOURCE)]).toEqual([bug, search('query.toLowerCase()')]);
  });

test('a saved file replaces another only after a yes', async ({ dir, openScreens }) => {
  const file = join(dir, 'notes.txt');
  writeFileSync(file, 'mine');
  const { page } = await openScreens();
  const ui = screensOf(page);
  await ui.open('Settings');
  const answers = { Cancel: /^mine$/, Replace: /PUBLIC KEY/ };
  for (const [answer, text] of Object.entries(answers)) {
    await ui.button('Save your public key…').click();
    await ui.givePath(file);
    await page.getByRole('dialog', { name: 'Replace it?' }).getByRole('button', { name: answer }).click();
    await expect(ui.dialog).toHaveCount(0);
    expect(readFileSync(file, 'utf8')).toMatch(text);
  }
});
