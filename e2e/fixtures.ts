import {
  _electron,
  test as base,
  chromium,
  expect,
  type ElectronApplication,
  type Page,
} from '@playwright/test';
import axe from 'axe-core';
import { type ChildProcess, execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import which from 'which';
import { findBrowser, HOW_TO_GET_A_BROWSER, QUIET_FLAGS } from '../src/lab/core/toolchain/browser.ts';
import { packagePath } from '../src/lab/core/util/package.ts';

export const CLI = packagePath('dist/cli/main.js');
const ACTION_MS = 30_000;
type Env = Record<string, string>;

/** Skips the test for want of a part, or fails it on CI. */
export function lacking(what: string): never {
  base.skip(!process.env.CI, what);
  throw new Error(what);
}

/** Axe finds nothing serious in either theme. With BUGWALK_SHOTS set to a folder, a named screen is pictured there. */
export async function expectAccessible(page: Page, name?: string): Promise<void> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(`${axe.source};0`);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    if (name && process.env.BUGWALK_SHOTS)
      await page.screenshot({ path: join(process.env.BUGWALK_SHOTS, `${name}-${colorScheme}.png`) });
    const only = colorScheme === 'dark' ? { runOnly: ['color-contrast'] } : {};
    const { violations } = await page.evaluate<axe.AxeResults>(
      `axe.run(${JSON.stringify({ ...only, resultTypes: ['violations'] })})`,
    );
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect
      .soft(
        serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`)),
        `${name}, ${colorScheme}`,
      )
      .toEqual([]);
  }
}

/** Playwright cannot reach a native dialog, so this answers the next ones. */
export const answerDialogs = (app: ElectronApplication, answer: { path?: string; button?: number }) =>
  app.evaluate(({ dialog }, { path = '', button = 0 }) => {
    Object.assign(dialog, {
      showOpenDialog: async () => ({ filePaths: [path] }),
      showSaveDialog: async () => ({ filePath: path }),
      showMessageBox: async () => ({ response: button }),
      showMessageBoxSync: () => button,
    });
  }, answer);

export async function labPid(app: ElectronApplication): Promise<number> {
  const parent = String(await app.evaluate(() => process.pid));
  return Number(execFileSync('pgrep', ['-P', parent, '-f', 'child.js']));
}

interface Fixtures {
  /** A new folder, which holds the workspace. */
  dir: string;
  env: Env;
  /** Runs the CLI on that workspace, and gives its JSON. */
  bugwalk: (...args: string[]) => Promise<Record<string, unknown>>;
  /** Starts `bugwalk serve` on that workspace, and opens it in `tab`. Every screen's tests use this. */
  openScreens: () => Promise<{ page: Page; server: ChildProcess }>;
  /** What the screens have thrown, caught by a boundary or not. A test fails unless it is empty at its end. */
  thrown: string[];
  /** Electron, for the tests of the shell alone: the one at hand may have a far older Chromium than users get. */
  openWindow: () => Promise<{ app: ElectronApplication; page: Page }>;
  /** A browser's page. */
  tab: Page;
}

export const test = base.extend<Fixtures, { display: Env }>({
  // eslint-disable-next-line no-empty-pattern
  async dir({}, use) {
    const dir = await realpath(await mkdtemp(join(tmpdir(), 'bugwalk é ')));
    await use(dir);
    await rm(dir, { recursive: true, force: true, maxRetries: 5 });
  },

  env: ({ dir }, use) =>
    use({
      ...(process.env as Env),
      BUGWALK_HOME: join(dir, 'home'),
      BUGWALK_SANDBOX: 'local',
      DOCKER_HOST: `unix://${dir}/no-engine.sock`,
      XDG_CONFIG_HOME: join(dir, 'config'),
    }),

  bugwalk: ({ env }, use) =>
    use(async (...args) => {
      const output = await new Promise<string>((resolve) =>
        execFile(process.execPath, [CLI, ...args, '--json'], { env }, (_failed, stdout) => resolve(stdout)),
      );
      return JSON.parse(output) as Record<string, unknown>;
    }),

  async thrown({ tab }, use) {
    const thrown: string[] = [];
    tab.on('pageerror', (error) => thrown.push(String(error)));
    // React logs what a boundary has caught.
    tab.on('console', (message) => /^\w*Error\b/.test(message.text()) && thrown.push(message.text()));
    await use(thrown);
    expect(thrown).toEqual([]);
  },

  // Naming `thrown` sets it up.
  // eslint-disable-next-line @typescript-eslint/no-unused-vars
  async openScreens({ env, tab, thrown }, use) {
    const stops: (() => Promise<unknown>)[] = [];
    await use(async () => {
      const server = spawn(process.execPath, [CLI, 'serve', '--json'], { env });
      const exited = once(server, 'exit');
      stops.push(() => (server.kill('SIGINT'), exited));
      const complaints = text(server.stderr);
      for await (const line of createInterface(server.stdout)) {
        await tab.goto((JSON.parse(line) as { url: string }).url);
        await tab.getByRole('navigation', { name: 'Screens' }).waitFor();
        return { page: tab, server };
      }
      throw new Error(`bugwalk serve did not start. ${await complaints}`);
    });
    // With the page gone first, the server's end fails no call.
    await tab.close();
    for (const stop of stops) await stop();
  },

  display: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const needsOne = process.platform === 'linux' && !process.env.DISPLAY;
      if (!needsOne) return use({});
      if (!which.sync('xvfb-run', { nothrow: true })) lacking('There is no display. Install xvfb and xauth.');
      // The display lasts until `cat` has its input closed.
      const hold = ['sh', '-c', 'echo "$DISPLAY $XAUTHORITY"; cat'];
      const xvfb = spawn('xvfb-run', ['-a', '-s', '-screen 0 1400x900x24', ...hold]);
      const [DISPLAY = '', XAUTHORITY = ''] = String(await once(xvfb.stdout, 'data')).split(/\s/);
      await use({ DISPLAY, XAUTHORITY });
      xvfb.stdin.end();
      await once(xvfb, 'exit');
    },
    { scope: 'worker' },
  ],

  async openWindow({ env, display }, use) {
    const found = spawnSync(process.execPath, [packagePath('scripts/test-electron.js')], {
      encoding: 'utf8',
    });
    if (found.status !== 0) lacking(found.stderr);
    const opened: ElectronApplication[] = [];
    await use(async () => {
      const app = await _electron.launch({
        executablePath: found.stdout.trim(),
        args: [packagePath('out/main/index.cjs'), ...QUIET_FLAGS],
        // Chromium refuses to start as root with the operating system's sandbox on.
        chromiumSandbox: process.getuid?.() !== 0,
        env: { ...env, ...display, BUGWALK_NODE: process.execPath },
      });
      opened.push(app);
      app.context().setDefaultTimeout(ACTION_MS);
      return { app, page: await app.firstWindow() };
    });
    for (const app of opened) {
      await answerDialogs(app, { button: 1 }).catch(() => undefined);
      await app.close();
    }
  },

  // eslint-disable-next-line no-empty-pattern
  async tab({}, use) {
    const { path } = (await findBrowser()) ?? lacking(`There is no browser. ${HOW_TO_GET_A_BROWSER}`);
    const browser = await chromium.launch({ executablePath: path, args: QUIET_FLAGS });
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.context().setDefaultTimeout(ACTION_MS);
    await use(page);
    await browser.close();
  },
});
