import { expect } from '@playwright/test';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hostFiles, writeFiles } from '../test/support/fixtures.ts';
import { expectAccessible, test } from './fixtures.ts';
import { screensOf } from './screens.ts';

test('a host is removed after a question, and its edited host file stays', async ({
  dir,
  bugwalk,
  openScreens,
}) => {
  const scripts = { start: 'node src/server.js', test: 'node --test' };
  const files = hostFiles({
    'bugwalk.yaml': undefined,
    'package.json': JSON.stringify({ name: 'fruit', type: 'module', scripts }),
  });
  const file = String((await bugwalk('host', 'add', writeFiles(join(dir, 'app'), files), '--dry-run')).file);
  appendFileSync(file, '# mine\n');
  const { page } = await openScreens();
  const ui = screensOf(page);
  await ui.open('Hosts');

  await ui.button('Remove…').click();
  await expect(ui.dialog).toContainText('Remove fruit?');
  await expectAccessible(page, 'host-remove');
  await page.keyboard.press('Escape');
  expect((await bugwalk('host', 'list')).hosts).toHaveLength(1);

  await ui.button('Remove…').click();
  await ui.dialog.getByRole('button', { name: 'Remove', exact: true }).click();
  await expect(page.getByRole('region', { name: 'Notices' })).toContainText(file);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('task-report');
  await expect(ui.button('Remove…')).toHaveCount(0);
  await expectAccessible(page, 'host-removed');
  expect(readFileSync(file, 'utf8')).toContain('# mine');
});
