import { execFile, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import which from 'which';
import { InputError } from '../util/errors.ts';
import { playwrightCli } from '../util/package.ts';

export interface Browser {
  path: string;
  version: string;
}

/** Flags that turn off Chromium's background network traffic. */
export const QUIET_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
];

export const HOW_TO_GET_A_BROWSER =
  'Run `bugwalk doctor --fix`, install Chromium or Chrome, or set BUGWALK_BROWSER to its path.';

const ON_PATH = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome-stable',
  'google-chrome',
  'microsoft-edge',
];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge'].map(
  (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
);

/**
 * Looks for a browser in this order: `BUGWALK_BROWSER` (a path, or `none`), an installed one, Playwright's download.
 */
export async function findBrowser(): Promise<Browser | undefined> {
  const chosen = process.env.BUGWALK_BROWSER;
  if (chosen === 'none') return undefined;
  if (chosen) {
    const browser = await browserAt(which.sync(chosen, { nothrow: true }));
    if (browser) return browser;
    throw new InputError(
      `BUGWALK_BROWSER is ${chosen}, which does not run. Set it to a Chromium, or unset it.`,
    );
  }
  for (const name of [...ON_PATH, ...MAC_APPS]) {
    const browser = await browserAt(which.sync(name, { nothrow: true }));
    if (browser) return browser;
  }
  const { chromium } = await import('@playwright/test');
  return browserAt(chromium.executablePath());
}

/**
 * Returns an installed browser, or else installs one: Playwright's download, then Debian's package if running as root.
 */
export async function getBrowser(note: (text: string) => void): Promise<Browser | undefined> {
  const installed = await findBrowser();
  if (installed || process.env.BUGWALK_BROWSER) return installed;

  note('No browser is installed. Downloading Chromium with Playwright.');
  await runQuietly(process.execPath, [playwrightCli(), 'install', '--no-shell', 'chromium']);
  const downloaded = await findBrowser();
  if (downloaded || process.getuid?.() !== 0 || !which.sync('apt-get', { nothrow: true })) return downloaded;

  note('The download gave no working browser. Installing Chromium with apt-get.');
  await runQuietly('apt-get', ['update', '-o', 'Acquire::Retries=0']);
  for (const name of ['chromium-headless-shell', 'chromium']) {
    if (await runQuietly('apt-get', ['install', '-y', '--no-install-recommends', name])) break;
  }
  return findBrowser();
}

async function browserAt(path: string | null): Promise<Browser | undefined> {
  if (!path || !existsSync(path)) return undefined;
  return promisify(execFile)(path, ['--version'], { timeout: 30_000 }).then(
    ({ stdout }) => ({ path, version: /\d+(\.\d+)+/.exec(stdout)?.[0] ?? 'unknown' }),
    () => undefined,
  );
}

function runQuietly(command: string, args: string[]): Promise<boolean> {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive', ELECTRON_RUN_AS_NODE: '1' };
  return new Promise((resolve) => {
    spawn(command, args, { env, stdio: 'ignore', timeout: 600_000 })
      .on('error', () => resolve(false))
      .on('exit', (code) => resolve(code === 0));
  });
}
