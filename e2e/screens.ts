import { expect, type Page } from '@playwright/test';

/** A busy machine can take this long over a job. */
const JOB = { timeout: 480_000 };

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
    cases: (group: string) => page.getByRole('group', { name: group }).getByRole('option'),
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
