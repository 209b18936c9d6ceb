import { type ElectronApplication, expect } from '@playwright/test';
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { packagePath } from '../src/lab/base/package.ts';
import { writeTinyCase } from '../test/support/fixtures.ts';
import { test } from './fixtures.ts';
import { screensOf } from './screens.ts';

async function labPid(app: ElectronApplication): Promise<number> {
  const parent = String(await app.evaluate(() => process.pid));
  return Number(execFileSync('pgrep', ['-P', parent, '-f', 'child.js']));
}

const isRunning = (pid: number) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', `${pid}`]).stdout.toString());

test('admits a case with the matrix filling live, and exports it', async ({ dir, bugwalk, openWindow }) => {
  expect(await bugwalk('qualify', writeTinyCase(dir).case, '--quick')).toMatchObject({
    verdict: 'qualified',
  });
  const { app, page } = await openWindow();
  const ui = screensOf(page);

  await test.step("the CLI's quick run shows, and allows no export", async () => {
    await expect(ui.cases('Catalog')).toHaveCount(3);
    await expect(ui.cases('Your cases')).toHaveText([/Search misses words in capitals.*Qualified \(quick\)/]);
    await expect(ui.copies).toHaveText([/^clean/, /^buggy/, /^fixed/]);
    await expect(ui.button('Export…')).toBeDisabled();
  });

  await test.step('the matrix is partly filled, and then complete', async () => {
    await ui.button('Qualify').click();
    await expect(ui.copies).toHaveCount(14);
    const words = async () => (await ui.cells.allTextContents()).map((text) => text.split(' ')[0]);
    await expect.poll(words, { intervals: [100] }).toEqual(expect.arrayContaining(['passed', 'waiting']));
    await ui.copies
      .filter({ hasText: /round \d+ of 20/ })
      .first()
      .waitFor();
    await ui.expectToEnd('Qualified');
    await expect(ui.cells.filter({ hasText: /waiting|no result/ })).toHaveCount(0);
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
  });

  await test.step('the keyboard selects a cell, which shows its failure', async () => {
    await ui.cells.first().focus();
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('ArrowRight');
    await expect(ui.detail).toContainText('failed 20/20 on buggy 1, as expected');
    await expect(ui.detail).toContainText('matches in any case');
  });

  const exported = join(dir, 'case-export');
  await test.step('the export verifies', async () => {
    // Playwright cannot reach a native dialog.
    await app.evaluate(({ dialog }, chosen) => {
      dialog.showOpenDialog = () => Promise.resolve({ canceled: false, filePaths: [chosen] });
    }, dir);
    await ui.button('Export…').click();
    await expect(page.getByText(`Exported 6 files to ${exported}`)).toBeVisible();
    expect(await bugwalk('verify', exported)).toMatchObject({ ok: true });
  });

  await test.step('an imported case runs only after a yes', async () => {
    await bugwalk('import', exported);
    await ui.cases('Imported').click();
    await ui.button('Quick run').click();
    await expect(ui.dialog).toContainText("Run someone else's code?");
    // Enter alone must not be a yes.
    await page.keyboard.press('Enter');
    await expect(ui.dialog).toBeHidden();
    await expect(ui.cases('Imported')).toContainText('Not run yet');
    await ui.button('Quick run').click();
    await ui.button('Run on this machine').click();
    await expect(ui.verdict).toBeVisible();
    await ui.expectToEnd('Qualified');
  });
});

test('keeps the page in its sandbox', async ({ openWindow }) => {
  const { app, page } = await openWindow();
  await expect(screensOf(page).cases('Catalog')).toHaveCount(3);

  const preferences = await app.evaluate(({ webContents }) => {
    const [contents] = webContents.getAllWebContents() as unknown as { getLastWebPreferences(): object }[];
    return contents?.getLastWebPreferences();
  });
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false });
  expect(await page.evaluate('[typeof require, typeof process, Object.keys(bugwalk)]')).toEqual([
    'undefined',
    'undefined',
    ['connect', 'send', 'chooseExportFolder'],
  ]);

  await test.step('inline script and style, and markup from a string, are refused', async () => {
    await expect(page.evaluate(() => (document.body.innerHTML = '<b>'))).rejects.toThrow('TrustedHTML');
    // A Trusted Types policy gets the script as far as `script-src`.
    await page.evaluate(`{
      window.refused = [];
      document.addEventListener('securitypolicyviolation', (event) => refused.push(event.effectiveDirective));
      const [script, style] = ['script', 'style'].map((tag) => document.createElement(tag));
      script.text = trustedTypes.createPolicy('test', { createScript: String }).createScript('window.ran = 1');
      style.append('body { opacity: 0 }');
      document.head.append(script, style);
    }`);
    await expect
      .poll(() => page.evaluate('refused'))
      .toEqual(expect.arrayContaining(['script-src-elem', 'style-src-elem']));
    expect(await page.evaluate("['ran' in window, getComputedStyle(document.body).opacity]")).toEqual([
      false,
      '1',
    ]);
  });

  await test.step('permissions and new windows are denied', async () => {
    expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied');
    expect(await page.evaluate(() => window.open(location.href) === null)).toBe(true);
  });

  await test.step('another window with the same page and bridge gets no answer', async () => {
    const chosen = await app.evaluate(
      async ({ BrowserWindow, dialog }, { preload, url }) => {
        dialog.showOpenDialog = () => Promise.resolve({ canceled: false, filePaths: ['/chosen'] });
        const [ours] = BrowserWindow.getAllWindows();
        const other = new BrowserWindow({ show: false, webPreferences: { preload } });
        await other.loadURL(url);
        const ask = "bugwalk.chooseExportFolder('name')";
        const answers = await Promise.all(
          [ours, other].map((each) => each?.webContents.executeJavaScript(ask)),
        );
        other.destroy();
        return answers as unknown[];
      },
      { preload: packagePath('out/preload/index.cjs'), url: page.url() },
    );
    expect(chosen).toEqual([join('/chosen', 'name'), null]);
  });

  await test.step('navigation is prevented', async () => {
    const prevented = await app.evaluate(
      ({ BrowserWindow }) =>
        new Promise((resolve) => {
          const contents = BrowserWindow.getAllWindows()[0]?.webContents;
          contents?.once('will-navigate', (event) => resolve(event.defaultPrevented));
          void contents?.executeJavaScript("location.href = 'elsewhere'");
        }),
    );
    expect(prevented).toBe(true);
  });
});

test('ends a job on Cancel, and when the lab or the window goes', async ({ dir, bugwalk, openWindow }) => {
  await bugwalk('qualify', writeTinyCase(dir).case, '--quick');
  let { app, page } = await openWindow();

  async function start() {
    const ui = screensOf(page);
    await ui.button('Qualify').click();
    await expect(ui.verdict).toHaveText('Running');
    await expect(ui.cellsOf('clean').first()).toContainText('passed');
    return labPid(app);
  }
  async function expectIncomplete(code: string) {
    await screensOf(page).expectToEnd('Incomplete');
    await expect(screensOf(page).summary.getByText(code, { exact: true })).toBeVisible();
  }

  await test.step('Cancel', async () => {
    await start();
    await screensOf(page).button('Cancel').click();
    await expectIncomplete('cancelled');
    await expect(screensOf(page).copies.filter({ hasText: 'dropped' })).not.toHaveCount(0);
  });

  await test.step('the lab dies, and is restarted', async () => {
    process.kill(await start(), 'SIGKILL');
    await expect(page.getByRole('alert')).toContainText(/The lab has stopped.*SIGKILL/);
    await screensOf(page).button('Restart the lab').click();
    await expectIncomplete('interrupted');
  });

  await test.step('the window is closed', async () => {
    const lab = await start();
    const quit = app.waitForEvent('close');
    await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.close());
    await quit;
    expect(isRunning(lab)).toBe(false);
    ({ app, page } = await openWindow());
    await expectIncomplete('cancelled');
  });

  await test.step('Electron is killed', async () => {
    const lab = await start();
    expect(isRunning(lab)).toBe(true);
    process.kill(await app.evaluate(() => process.pid), 'SIGKILL');
    await expect.poll(() => isRunning(lab)).toBe(false);
    ({ app, page } = await openWindow());
    await expectIncomplete('cancelled');
  });
});
