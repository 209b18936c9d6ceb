import { expect } from '@playwright/test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { packagePath } from '../src/lab/core/util/package.ts';
import { caseFile, checksFile, DETECTS, writeFiles, writeTinyCase } from '../test/support/fixtures.ts';
import { CLI, expectAccessible, test as base } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

const START = packagePath('scripts/start.js');
const HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script>';

interface Server {
  url: string;
  output: { stdout: string; stderr: string };
  /** Ctrl-C. Gives the exit code. */
  interrupt(): Promise<unknown>;
}

const test = base.extend<{ launch: (args: string[], more?: Record<string, string>) => Promise<Server> }>({
  async launch({ env }, use) {
    let interrupt: Server['interrupt'] | undefined;
    await use(async (args, more) => {
      const child = spawn(process.execPath, args, { env: { ...env, ...more } });
      const exited = once(child, 'exit');
      interrupt = async () => {
        child.kill('SIGINT');
        return (await exited)[0] as unknown;
      };
      const output = { stdout: '', stderr: '' };
      child.stdout.on('data', (data) => (output.stdout += String(data)));
      child.stderr.on('data', (data) => (output.stderr += String(data)));
      await expect.poll(() => output.stderr, { timeout: 240_000 }).toContain('Ctrl-C stops');
      await expect.poll(() => output.stdout).toContain('http://127.0.0.1:');
      return { url: /http:[^"\s]+/.exec(output.stdout)?.[0] ?? '', output, interrupt };
    });
    await interrupt?.();
  },
});

test('npm start with no Electron says so, and serves the screens', async ({ dir, bugwalk, launch, tab }) => {
  const tiny = writeTinyCase(dir, {
    case: {
      'case.yaml': caseFile({ title: HOSTILE }),
      'report.md': `I searched and got nothing. ${HOSTILE}\n`,
      'checks/search.spec.ts': checksFile(`test(${JSON.stringify(HOSTILE)}, () => {});`),
    },
  });
  await bugwalk('qualify', tiny.case, '--quick');

  // The download is sent to a mirror that has nothing.
  const mirror = createServer((_request, response) => response.writeHead(404).end()).unref();
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  const address = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}/`;
  const server = await launch([START], {
    DISPLAY: 'never opened',
    ELECTRON_OVERRIDE_DIST_PATH: join(dir, 'no electron'),
    ELECTRON_MIRROR: address,
    npm_config_electron_mirror: address,
    electron_config_cache: join(dir, 'no cache'),
  });
  expect(server.output.stderr).toMatch(/Electron's binary is absent.*Serving the same screens/);

  const complaints: string[] = [];
  tab.on('console', (message) => complaints.push(message.text()));
  tab.on('pageerror', (error) => complaints.push(error.message));
  await tab.goto(server.url);
  const ui = screensOf(tab);

  await test.step('a quick run qualifies', async () => {
    await ui.button('Quick run').click();
    await expect(ui.verdict).toHaveText('Running');
    await ui.expectToEnd('Qualified (quick)');
    await expect(ui.cells.filter({ hasText: 'failed must fail' })).toHaveCount(2);
  });

  await test.step('hostile text stays text', async () => {
    await expect(tab.getByRole('heading', { level: 1 })).toHaveText(HOSTILE);
    await expect(ui.cases.first()).toContainText(HOSTILE);
    await expect(tab.getByRole('columnheader').last()).toHaveText(HOSTILE);
    await ui.tab('Overview');
    await expect(tab.getByRole('main')).toContainText(HOSTILE);
    await expect(tab.locator('main img, body script')).toHaveCount(0);
    await expect(tab).toHaveTitle('Bugwalk');
    await tab.getByRole('tab', { name: 'Qualification' }).click();
  });

  await test.step('an edit dates the verdict, and the next run gives its reason', async () => {
    writeFiles(tiny.case, { 'case.yaml': caseFile({ detects: DETECTS.slice(0, 1) }) });
    await expect(ui.verdict).toHaveText('Qualified, out of date');
    await ui.button('Quick run').click();
    await expect(ui.verdict).toHaveText('Running');
    await ui.expectToEnd('Rejected');
    await expect(ui.summary).toContainText('control_fails');
    await ui.cells.filter({ hasText: 'failed must pass' }).click();
    await expect(ui.detail).toContainText('not as expected');
  });

  await test.step('a malformed case says what is wrong', async () => {
    writeFiles(tiny.case, { 'case.yaml': caseFile({ detects: [] }) });
    await expect(tab.getByRole('main')).toContainText(/cannot be read.*case\.yaml:\d+/);
    await ui.button('Qualify').click();
    await expect(ui.notices).toContainText('`detects` is empty');
  });

  expect(complaints).toEqual([]);
  expect(await server.interrupt()).toBe(0);
  await expect(tab.getByRole('alert')).toContainText('The lab is out of reach');
});

test('npm start with no display says so, and serves', async ({ launch }) => {
  test.skip(process.platform !== 'linux', 'Only Linux can lack a display.');
  const { url, output } = await launch([START], { DISPLAY: '', WAYLAND_DISPLAY: '' });
  expect(output.stderr).toContain('There is no display');
  expect(await (await fetch(url)).text()).toContain('<title>Bugwalk</title>');
});

test(
  "serve follows the CLI's job, and runs several cases in turn",
  { tag: '@long' },
  async ({ dir, bugwalk, launch, tab }) => {
    const { url, output } = await launch([CLI, 'serve', '--json']);
    expect(JSON.parse(output.stdout)).toEqual({ url });
    await tab.goto(url);
    const ui = screensOf(tab);
    await expect(ui.cases).toHaveCount(4);

    await test.step('a folder is opened by its path', async () => {
      await tab.keyboard.press('ControlOrMeta+o');
      await ui.dialog.getByLabel('Folder').fill(dir);
      await tab.keyboard.press('Enter');
      await expect(ui.dialog.getByRole('alert')).toContainText('has no case.yaml');
      await expectAccessible(tab, 'dialog');
      await ui.dialog.getByLabel('Folder').fill(writeTinyCase(dir).case);
      await tab.keyboard.press('Enter');
      await expect(ui.cases).toHaveCount(5);
    });

    const run = bugwalk('qualify', join(dir, 'case'), '--quick');
    await expect(ui.verdict).toHaveText('Running');
    await ui.expectToEnd('Qualified (quick)');
    await run;

    await bugwalk('new', join(dir, 'app'), join(dir, 'draft'));
    await tab.getByLabel('Origin, host or kind').selectOption('Yours');
    await expect(ui.cases).toHaveCount(2);
    await tab.getByRole('listbox', { name: 'Cases' }).press('ControlOrMeta+a');
    await expectAccessible(tab, 'several');
    await ui.button('Quick run').click();
    await expect(ui.notices).toContainText('draft: Nothing in the source has changed', JOB);
    await ui.open('Jobs');
    await expect(tab.getByRole('listbox', { name: 'Jobs' }).getByRole('option')).toHaveText([
      /Qualified \(quick\) · Quick run/,
      /Qualified \(quick\) · Quick run/,
    ]);
  },
);
