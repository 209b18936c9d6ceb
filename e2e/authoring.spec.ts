import { expect } from '@playwright/test';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  BUGGY,
  caseFile,
  checksFile,
  hostFiles,
  RIGHT_FIX,
  search,
  writeFiles,
} from '../test/support/fixtures.ts';
import { TINY_PROBES } from '../test/support/scripts.ts';
import { expectAccessible, test } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

const SOURCE = 'scratch/src/search.js';
const crlf = (text: string) => text.replaceAll('\n', '\r\n');

test('from a folder to a shared case, with no terminal', async ({ dir, env, bugwalk, openScreens }) => {
  const { page, server } = await openScreens();
  const ui = screensOf(page);
  const folder = join(env.BUGWALK_HOME!, 'cases', 'capitals');
  const onDisk = (path: string) => () => readFileSync(join(folder, path), 'utf8');

  await test.step('a host is worked out, corrected and given its baseline', async () => {
    // The suite waits while this file is there.
    const hold = join(dir, 'hold');
    const files = hostFiles({
      'bugwalk.yaml': undefined,
      'package.json': JSON.stringify({
        name: 'fruit',
        type: 'module',
        scripts: { start: 'node src/server.js', test: 'node --test' },
      }),
      'test/old.test.js': `import { existsSync } from 'node:fs';
import { test } from 'node:test';
while (existsSync(${JSON.stringify(hold)})) await new Promise((resolve) => setTimeout(resolve, 100));
test('is always red', () => Promise.reject(new Error('red')));
`,
    });
    await ui.open('Hosts');
    await ui.button('Add…').click();
    await ui.givePath(writeFiles(join(dir, 'app'), files));
    const editor = page.getByRole('textbox', { name: 'bugwalk.yaml' });
    // The bundled host shows until the new one is listed, and has the same start command.
    await expect(editor).toContainText('name: fruit');
    await expect(editor).toContainText('node src/server.js');
    await editor.press('ControlOrMeta+End');
    await page.keyboard.insertText('\nready: /health\n');
    await ui.button('Take the baseline').click();
    const baseline = page.getByRole('region', { name: 'Baseline' });
    await expect(baseline).toContainText('2 tests pass', JOB);
    await expect(baseline).toContainText('has your edits');
    await expect(page.getByRole('table', { name: 'Tests set aside' })).toContainText('is always red');
    await expectAccessible(page, 'host');

    writeFileSync(hold, '');
    await ui.button('Take the baseline').click();
    await ui.button('Cancel').click();
    await expect(baseline).toContainText(/A later baseline did not run to its end.*2 tests pass/);
    rmSync(hold);
    await expectAccessible(page, 'host-stopped');
  });

  await test.step('a draft outlasts a crash', async () => {
    await ui.button('New case…').click();
    await ui.dialog.getByLabel('Name').fill('Capitals');
    await page.keyboard.press('Enter');
    await ui.type(await ui.file('case.yaml'), caseFile({ host: 'fruit' }));
    await expect.poll(onDisk('case.yaml')).toBe(caseFile({ host: 'fruit' }));
    server.kill('SIGKILL');
    await openScreens();
    await ui.tab('Edit');
    await expect(await ui.file('case.yaml')).toContainText('Search misses words in capitals');
  });

  await test.step("another editor's change shows up, and keeps its line ends", async () => {
    const editor = await ui.file('report.md');
    writeFileSync(join(folder, 'report.md'), crlf('I searched for APPLE.\n'));
    await expect(editor).toHaveText('I searched for APPLE.');
    await editor.press('ControlOrMeta+End');
    await page.keyboard.type('I got nothing.\n');
    await expect.poll(onDisk('report.md')).toBe(crlf('I searched for APPLE.\nI got nothing.\n'));
  });

  await test.step('one keystroke tries the bug, and an edit dates the verdict', async () => {
    await ui.type(await ui.file('checks/bug.spec.ts'), checksFile());
    await ui.type(await ui.file(SOURCE), BUGGY);
    await page.keyboard.press('ControlOrMeta+Enter');
    await expect(ui.verdict).toHaveText('Running');
    await ui.expectToEnd('Qualified (quick)');
    await ui.file('checks/bug.spec.ts');
    await expectAccessible(page, 'editor');
    for (const kind of ['partial', 'stub', 'alternative'] as const) {
      const editor = await ui.file(SOURCE);
      await expect(editor).toContainText('query.trim();');
      await ui.type(editor, search(TINY_PROBES[kind]));
      await page.getByLabel('What the edit is').selectOption(kind);
      await ui.button('Capture').click();
      await expect(ui.notices).toContainText(`Wrote ${kind}.patch`);
    }
    await expect(ui.verdict).toHaveText('Qualified, out of date');
    await ui.dismissNotices();
  });

  const exported = join(dir, 'capitals-export');
  await test.step('it is approved, admitted and exported', async () => {
    await ui.tab('Overview');
    await ui.button('Approve this text').click();
    await expect(page.getByText('Approved', { exact: true })).toBeVisible();
    await expect(ui.button('Export…')).toBeDisabled();
    await ui.button('Qualify').click();
    await expect(ui.copies).toHaveCount(14);
    await ui.copies
      .filter({ hasText: /round \d+ of 20/ })
      .first()
      .waitFor(JOB);
    await ui.expectToEnd('Qualified');
    await expect(ui.cellsOf('buggy 1')).toHaveText([
      'passed 2/2 must pass',
      'failed 20/20 must fail',
      'failed 20/20 must fail',
      'passed 20/20 must pass',
    ]);
    await expect(ui.cellsOf('partial')).toHaveText([
      'passed 2/2 must pass',
      'failed one must fail',
      'passed one must fail',
      'passed may fail',
    ]);

    await ui.button('Qualify').click();
    await ui.button('Cancel').click();
    await expect(page.getByText('A later run ended with no verdict')).toBeVisible();
    await expect(ui.verdict).toHaveText('Qualified');
    await expect(ui.cases.first()).toContainText('Qualified');
    await expectAccessible(page, 'case-stopped');

    await ui.button('Export…').click();
    await ui.button('Choose a folder…').click();
    await ui.givePath(exported);
    await expect(ui.notices).toContainText(`Exported 6 files to ${exported}`);
    expect(await bugwalk('verify', exported)).toMatchObject({
      ok: true,
      certificate: { reportApproved: true },
    });

    await ui.button('Export…').click();
    await ui.dialog.getByLabel('Format').selectOption('harbor');
    await ui.button('Choose a folder…').click();
    const tasks = join(dir, 'capitals-harbor');
    await ui.givePath(tasks);
    await expect(ui.notices).toContainText(`Exported 1 task to ${tasks}`);
    const [{ id }] = JSON.parse(readFileSync(join(tasks, 'bugwalk-tasks.json'), 'utf8')).tasks;
    expect(existsSync(join(tasks, id, 'task.toml'))).toBe(true);

    await ui.open('Share');
    await ui.button('Write a site…').click();
    await ui.button('Choose a folder…').last().click();
    await ui.givePath(join(dir, 'bugwalk-site'));
    await expect(ui.notices).toContainText('Wrote 1 case');
    expect(existsSync(join(dir, 'bugwalk-site', 'index.html'))).toBe(true);
    await ui.dismissNotices();
  });

  await test.step("opened under another key, it is someone else's code", async () => {
    renameSync(join(env.BUGWALK_HOME!, 'keys'), join(dir, 'their keys'));
    await page.keyboard.press('ControlOrMeta+i');
    await ui.givePath(exported);
    await expect(page.getByText('A key that you do not know')).toBeVisible();

    await ui.button('Replay').click();
    await expect(ui.dialog).toContainText("Run someone else's code?");
    // Enter alone must not be a yes.
    await page.keyboard.press('Enter');
    await expect(ui.dialog).toBeHidden();
    await expect(ui.summary).toBeHidden();
    await ui.button('Replay').click();
    await ui.button('Run on this machine').click();
    await expect(ui.verdict).toBeVisible();
    await ui.expectToEnd('Qualified (quick)');
    await expect(
      page
        .getByRole('row', { name: /^buggy 2 of 2/ })
        .first()
        .getByRole('cell'),
    ).toHaveText(['buggy', ...Array(2).fill('2 of 2 tests pass, 2 of 3 checks fail')]);
    await expectAccessible(page, 'export');
  });

  await test.step('it is imported, its signer trusted, and a fix graded', async () => {
    await ui.button('Import').click();
    await expect(ui.cases.filter({ hasText: 'imported' })).toHaveAttribute('aria-selected', 'true');
    await ui.open('Settings');
    await ui.button('Trust a signer…').click();
    await ui.givePath(join(exported, 'signer.pub'));
    await ui.dialog.getByLabel('Name').fill('The other lab');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('table', { name: 'Signers' })).toContainText('The other lab');
    await ui.open('Cases');
    await ui.tab('Certificate');
    await expect(page.getByRole('tabpanel')).toContainText('The other lab');

    writeFileSync(
      join(dir, 'fix.patch'),
      RIGHT_FIX.replace(
        '+  const wanted = query.trim().toLowerCase()',
        '+  const wanted = query.toLowerCase()',
      ),
    );
    await ui.button('Grade a patch…').click();
    await ui.button('Run on this machine').click();
    await ui.givePath(join(dir, 'fix.patch'));
    await expect(ui.verdict).toBeVisible();
    await ui.expectToEnd('Unresolved');
    await expect(ui.summary).toContainText('checks_fail');
    await expectAccessible(page, 'grade');
  });
});
