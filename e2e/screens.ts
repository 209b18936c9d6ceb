import { expect, type Locator, type Page } from '@playwright/test';

/** A busy machine can take this long over a job. */
export const JOB = { timeout: 480_000 };

/** The screens as a user finds things on them, in the window or in a browser. */
export function screensOf(page: Page) {
  const summary = page.getByRole('region', { name: 'Verdict' });
  const verdict = summary.getByRole('status');
  const matrix = page.getByRole('grid', { name: 'Copies by checks' });
  return {
    summary,
    verdict,
    copies: matrix.getByRole('rowheader'),
    cells: matrix.getByRole('gridcell'),
    detail: page.getByRole('region', { name: 'Selected cell' }),
    dialog: page.getByRole('dialog'),
    notices: page.getByRole('region', { name: 'Notices' }),
    cases: page.getByRole('listbox', { name: 'Cases' }).getByRole('option'),
    open: (screen: string) =>
      page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name: screen }).click(),
    tab: (name: string) => page.getByRole('tab', { name }).click(),
    /** Opens one of a case's files in the editor. */
    async file(path: string) {
      await page.getByRole('listbox', { name: 'Files' }).getByTitle(path, { exact: true }).click();
      return page.getByRole('textbox', { name: path });
    },
    /** Replaces what an editor holds, as a paste would. */
    async type(editor: Locator, text: string) {
      await editor.press('ControlOrMeta+a');
      await page.keyboard.insertText(text);
    },
    /** Answers the question for a file or a folder, which a browser asks to have typed. */
    async givePath(path: string) {
      const field = page.getByRole('dialog').getByLabel(/^(File|Folder)$/);
      await field.fill(path);
      await field.press('Enter');
      // It stays open until the path has been used, which may ask a further question.
      await expect
        .poll(async () => !(await field.isVisible()) || (await page.locator('dialog[open]').count()) > 1)
        .toBe(true);
    },
    /** Runs a command from the palette. */
    async command(label: string) {
      await page.keyboard.press('ControlOrMeta+k');
      await page.getByRole('combobox', { name: 'Command or case' }).fill(label);
      await page.keyboard.press('Enter');
    },
    async dismissNotices() {
      await page
        .getByRole('button', { name: 'Dismiss' })
        .evaluateAll((all: HTMLElement[]) => all.forEach((each) => each.click()));
    },
    button: (name: string) => page.getByRole('button', { name, exact: true }),
    /** The suite's cell, then the checks'. */
    cellsOf: (copy: string) =>
      matrix
        .getByRole('row')
        .filter({ has: page.getByRole('rowheader').getByText(copy, { exact: true }) })
        .getByRole('gridcell'),
    async expectToEnd(word: string) {
      await expect(verdict).not.toHaveText('Running', JOB);
      await expect(verdict, await summary.innerText()).toHaveText(word);
    },
  };
}
