// Electron's shell: its menus, dialogs, keys, sandbox and child process. The screens' own tests run in a browser.
import { expect } from '@playwright/test';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { packagePath } from '../src/lab/core/util/package.ts';
import { writeFiles, writeTinyCase } from '../test/support/fixtures.ts';
import { startProvider } from '../test/support/provider.ts';
import { answerDialogs, labPid, test } from './fixtures.ts';
import { screensOf } from './screens.ts';

const isRunning = (pid: number) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', `${pid}`]).stdout.toString());

test.describe.configure({ mode: 'parallel' });

test('the shell gives the screens menus, paths and keys, and restarts the lab', async ({
  dir,
  env,
  openWindow,
}) => {
  const key = 'sk-scripted-0123456789abcdef';
  const provider = await startProvider(() => ({ content: 'Hello.' }));
  const prices = { input: 0, output: 0 };
  const quick = { model: 'quick', base_url: provider.url, api_key_env: 'LAB_KEY', usd_per_million: prices };
  writeFiles(env.BUGWALK_HOME!, { 'settings.yaml': stringify({ version: 1, models: { quick } }) });
  const tiny = writeTinyCase(dir);
  const { app, page } = await openWindow();
  const ui = screensOf(page);
  await expect(ui.cases).toHaveCount(4);

  await test.step('the native menu opens the native dialog', async () => {
    await answerDialogs(app, { path: tiny.case });
    await app.evaluate(({ Menu }) => Menu.getApplicationMenu()?.getMenuItemById('openCase')?.click());
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Search misses words in capitals');
  });

  await test.step('what is typed as the lab dies is written once it is back', async () => {
    await ui.tab('Edit');
    const editor = await ui.file('report.md');
    await expect(editor).toContainText('APPLE');
    const lab = await labPid(app);
    process.kill(lab, 'SIGSTOP');
    await ui.type(editor, 'Half');
    await page.keyboard.type(' a thought');
    process.kill(lab, 'SIGKILL');
    await ui.button('Restart the lab').click();
    await expect.poll(() => readFileSync(join(tiny.case, 'report.md'), 'utf8')).toBe('Half a thought');
  });

  await test.step('a dropped file opens its folder as an export', async () => {
    const session = await page.context().newCDPSession(page);
    const dropped = writeFiles(join(dir, 'dropped here'), { 'certificate.json': '{}' });
    const data = { items: [], files: [join(dropped, 'certificate.json')], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await session.send('Input.dispatchDragEvent', { type, x: 600, y: 20, data });
    await expect(page.getByRole('main')).toContainText(dropped);
  });

  await test.step('a key that is typed reaches its provider, and no file', async () => {
    await ui.open('Settings');
    await ui.button('Missing: the key of quick').click();
    await ui.dialog.getByLabel('Key').fill(key);
    await page.keyboard.press('Enter');
    await expect(ui.button('Present: the key of quick')).toBeVisible();
    await page.getByRole('button', { name: /^Test/ }).click();
    await expect.poll(() => provider.headers[0]?.authorization).toBe(`Bearer ${key}`);
    expect(spawnSync('grep', ['-rq', '--devices=skip', key, dir]).status).toBe(1);
  });
  await provider.close();
});

test('keeps the page in its sandbox', async ({ openWindow }) => {
  const { app, page } = await openWindow();
  await expect(screensOf(page).cases).toHaveCount(4);

  const preferences = await app.evaluate(({ webContents }) => {
    const [contents] = webContents.getAllWebContents() as unknown as { getLastWebPreferences(): object }[];
    return contents?.getLastWebPreferences();
  });
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false });
  expect(await page.evaluate('[typeof require, typeof process, Object.keys(bugwalk)]')).toEqual([
    'undefined',
    'undefined',
    ['connect', 'send', 'onCommand', 'choosePath', 'pathOf', 'reveal', 'notify', 'setKey'],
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
        const ask = "bugwalk.choosePath({ title: '', kind: 'new folder', name: '../name' })";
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

test('ends a job when the lab or the window goes', async ({ dir, bugwalk, openWindow }) => {
  await bugwalk('qualify', writeTinyCase(dir).case, '--quick');
  let { app, page } = await openWindow();

  async function start() {
    const ui = screensOf(page);
    await ui.button('Qualify').click();
    await expect(ui.verdict).toHaveText('Running');
    await expect(ui.cellsOf('clean').nth(1)).toContainText('passed');
    return labPid(app);
  }
  async function expectIncomplete(code: string) {
    await screensOf(page).expectToEnd('Incomplete');
    await expect(screensOf(page).summary.getByText(code, { exact: true })).toBeVisible();
  }

  await test.step('the lab dies, and is restarted', async () => {
    process.kill(await start(), 'SIGKILL');
    await expect(page.getByRole('alert')).toContainText(/The lab has stopped.*SIGKILL/);
    await screensOf(page).button('Restart the lab').click();
    await expectIncomplete('interrupted');
    await expect(screensOf(page).copies.filter({ hasText: 'dropped' })).not.toHaveCount(0);
  });

  await test.step('the window asks before it closes', async () => {
    const lab = await start();
    const close = () => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.close());
    await answerDialogs(app, { button: 0 });
    await close();
    await expect(screensOf(page).cellsOf('buggy 2').nth(1)).toContainText('failed');
    const quit = app.waitForEvent('close');
    await answerDialogs(app, { button: 1 });
    await close();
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
