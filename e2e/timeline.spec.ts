import { expect } from '@playwright/test';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { caseFile, SERVER, writeTinyCase } from '../test/support/fixtures.ts';
import { expectAccessible, test } from './fixtures.ts';
import { screensOf } from './screens.ts';

const CHECKS = `import { expect, test } from '@playwright/test';

test('shows capitals', async ({ page }) => {
  await page.goto('/items?q=PEAR');
  expect(await page.textContent('pre'), '<b>matches</b> in any case').toBe('["pear"]');
});

test('lists all', async ({ request }) => expect(await (await request.get('/items')).json()).toHaveLength(3));
`;

test("shows a check's evidence, and lays a replay beside it", async ({
  dir,
  env,
  bugwalk,
  openScreens,
  openWindow,
}) => {
  const tiny = writeTinyCase(dir, {
    host: { 'src/server.js': `${SERVER}console.log('<img src=x> is up');\n` },
    case: {
      'checks/search.spec.ts': CHECKS,
      'case.yaml': caseFile({ detects: [{ check: 'shows capitals', fails_with: 'in any case' }] }),
    },
  });
  expect(await bugwalk('qualify', tiny.case, '--quick')).toMatchObject({ verdict: 'qualified' });
  // A stand-in for the default browser.
  const opened = join(dir, 'opened');
  writeFileSync(opened, '');
  for (const name of ['xdg-open', 'open'])
    writeFileSync(join(dir, name), `#!/bin/sh\nprintf %s "$1" > '${opened}'\n`, { mode: 0o755 });
  env.PATH = dir + delimiter + env.PATH;

  const { page } = await openScreens();
  await page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name: 'Jobs' }).click();
  const timeline = page.getByRole('region', { name: 'Timeline' });
  const evidence = timeline.getByRole('region', { name: 'Evidence' });
  const tracks = timeline.getByRole('listbox', { name: 'Tracks' });
  const selected = (list: string) =>
    timeline.getByRole('listbox', { name: list }).getByRole('option', { selected: true });
  const button = (name: string) => timeline.getByRole('button', { name, exact: true });

  await test.step('it opens on the bug, with each side and its screenshot', async () => {
    await expect(selected('Tracks')).toContainText('buggy');
    await expect(evidence.getByRole('group')).toContainText([
      /clean\s+passed/,
      /buggy\s+failed/,
      /fixed\s+passed/,
    ]);
    await expect(evidence).toContainText('<b>matches</b> in any case');
    await expect(evidence.getByRole('img', { name: 'The page on buggy' })).toHaveJSProperty(
      'naturalWidth',
      1280,
    );
    await evidence.getByRole('tab', { name: 'Log' }).click();
    await expect(evidence.getByText('<img src=x> is up')).toHaveCount(3);
    await evidence.getByRole('tab', { name: 'Requests' }).click();
    await expect(evidence.locator('.tl-differs').filter({ hasText: '"pear"' })).toHaveCount(2);
    await expectAccessible(page);
  });

  await test.step('the keyboard moves the one selection', async () => {
    await tracks.press('ArrowDown');
    await expect(timeline.getByRole('heading', { name: 'fixed' })).toBeVisible();
    await expect(selected('Steps')).toHaveAccessibleName(/^passed shows capitals/);
    await tracks.press('ArrowRight');
    await expect(evidence.getByRole('heading')).toHaveText('lists all');
    await tracks.press('+');
    await expect(button('Show the whole job')).toBeEnabled();
    const ruler = timeline.getByRole('slider', { name: 'Time' });
    await ruler.press('Home');
    await expect(ruler).toHaveAttribute('aria-valuenow', '0');
    await timeline.getByRole('combobox', { name: 'Speed' }).selectOption('64');
    await ruler.press('Space');
    await expect(ruler).toHaveAttribute('aria-valuenow', (await ruler.getAttribute('aria-valuemax')) ?? '');
  });

  await test.step("a replay agrees, and its trace opens in Playwright's viewer", async () => {
    await button('Replay').click();
    await expect(timeline.getByRole('status')).toHaveText('Replay qualified: all 6 results as recorded');
    await tracks.getByText('buggy', { exact: true }).click();
    await timeline.getByRole('option', { name: 'failed shows capitals' }).click();
    await evidence.getByRole('button', { name: /^Beside/ }).click();
    await expect(evidence.getByRole('group')).toContainText([
      /recorded: buggy\s+failed/,
      /replay: buggy\s+failed/,
    ]);
    const popup = page.context().waitForEvent('page');
    await button('Trace of replay: buggy').click();
    await expect((await popup).getByText('/items?q=PEAR').first()).toBeVisible();
  });

  await test.step("Electron's shell hands a trace to the default browser", async () => {
    const ui = screensOf((await openWindow()).page);
    await ui.open('Jobs');
    await ui.button('Trace of buggy').click();
    await expect.poll(() => readFileSync(opened, 'utf8')).not.toBe('');
    await page.goto(readFileSync(opened, 'utf8'));
    await expect(page.getByText('/items?q=PEAR').first()).toBeVisible();
  });
});
