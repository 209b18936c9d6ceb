// Installs and builds whatever is missing or out of date, so that `npm run demo`, `npm test` and `npm start`
// each work in a fresh clone. It may import nothing that needs installing.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
// One output of each step of `npm run build`, so that a build which was cut short is run again.
const BUILT = ['dist/cli/main.js', 'dist/runner/proxy.cjs', 'out/main/index.cjs', 'out/renderer/index.html'];
const BUILD_SETTINGS = ['rolldown.config.ts', 'tsconfig.build.json', 'electron.vite.config.ts'];

const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(command) {
  if (spawnSync(`npm ${command}`, { cwd: root, shell: true, stdio: ['ignore', 2, 2] }).status === 0) return;
  console.error(`\`npm ${command}\` failed. Mend what it reports above, then try again.`);
  process.exit(3);
}

const installedAt = changedAt('node_modules/.package-lock.json');
if (!installedAt) npm('ci');
else if (installedAt + 5000 < changedAt('package-lock.json')) npm('install --no-save');

const builtAt = Math.min(...BUILT.map(changedAt));
const sources = readdirSync(join(root, 'src'), { recursive: true }).map((path) => join('src', path));
if ([...sources, ...BUILD_SETTINGS].some((path) => changedAt(path) > builtAt)) npm('run build');
