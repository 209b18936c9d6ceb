// `npm start`: opens the desktop app, or says why it cannot and serves the same screens to a browser.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import './set-up.js';

const DOWNLOAD_SECONDS = 120;
const root = fileURLToPath(new URL('..', import.meta.url));
const cli = join(root, 'dist/cli/main.js');
const shell = join(root, 'out/main/index.cjs');
const electronPackage = join(root, 'node_modules/electron');

/** Importing `electron` would give the same path, after a download that has no time limit. */
function electronBinary() {
  const named = join(electronPackage, 'path.txt');
  const folder = process.env.ELECTRON_OVERRIDE_DIST_PATH ?? join(electronPackage, 'dist');
  const binary = join(folder, existsSync(named) ? readFileSync(named, 'utf8') : 'electron');
  return existsSync(binary) ? binary : undefined;
}

function downloadElectron() {
  console.error(`Downloading Electron's binary (${DOWNLOAD_SECONDS} seconds at most)...`);
  const options = { stdio: 'ignore', timeout: DOWNLOAD_SECONDS * 1000 };
  spawnSync(process.execPath, [join(electronPackage, 'install.js')], options);
  return electronBinary();
}

/** Runs the window until it is closed. Returns the reason if there can be no window. */
async function runWindow() {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    return 'There is no display to open a window on.';
  }
  const binary = electronBinary() ?? downloadElectron();
  if (!binary)
    return "Electron's binary is absent and could not be downloaded (`npx install-electron` says why).";

  // An editor's terminal may have set ELECTRON_RUN_AS_NODE.
  const env = { ...process.env, BUGWALK_NODE: process.execPath, ELECTRON_RUN_AS_NODE: undefined };
  const electron = spawn(binary, [shell, ...process.argv.slice(2)], { env, stdio: 'inherit' });
  const quit = () => electron.kill();
  process.on('SIGINT', quit).on('SIGTERM', quit);
  const ending = await new Promise((resolve) => {
    electron.once('error', (error) => resolve(error.message));
    electron.once('exit', (code, signal) => resolve(signal ?? code));
  });
  process.off('SIGINT', quit).off('SIGTERM', quit);
  return ending === 0 || electron.killed ? undefined : `Electron could not run (${ending}).`;
}

const obstacle = await runWindow();
if (obstacle) {
  console.error(`${obstacle} Serving the same screens to a browser instead.`);
  process.argv = [process.execPath, cli, 'serve'];
  await import(pathToFileURL(cli).href);
}
