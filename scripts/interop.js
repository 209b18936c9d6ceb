// Runs test/interop with the real tools from PyPI. Arguments go to Vitest.
// BUGWALK_INTEROP_VENV names a virtual environment that has them already; otherwise one is made in .cache.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const root = join(import.meta.dirname, '..');
const requirements = join(root, 'test/interop/requirements.txt');
const run = (program, ...args) => execFileSync(program, args, { stdio: 'inherit' });

/** Returns the environment in .cache, which is made anew whenever the requirements change. */
function ensureVenv() {
  const venv = join(root, '.cache/interop');
  const stamp = join(venv, 'requirements.txt');
  const wanted = readFileSync(requirements, 'utf8');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return venv;

  const isNewEnough = (name) =>
    spawnSync(name, ['-c', 'import sys; sys.exit(sys.version_info < (3, 12))']).status === 0;
  const python = [process.env.PYTHON ?? [], 'python3.12', 'python3.13', 'python3'].flat().find(isNewEnough);
  if (!python) {
    console.error('Harbor needs Python 3.12 or later. Put one on PATH, or set PYTHON to it.');
    process.exit(3);
  }
  run(python, '-m', 'venv', '--clear', venv);
  run(join(venv, 'bin/python'), '-m', 'pip', 'install', '--quiet', '--no-compile', '-r', requirements);
  writeFileSync(stamp, wanted);
  return venv;
}

const given = process.env.BUGWALK_INTEROP_VENV;
const env = {
  ...process.env,
  BUGWALK_INTEROP_VENV: given ? resolve(given) : ensureVenv(),
};
const vitest = [
  join(root, 'node_modules/vitest/vitest.mjs'),
  'run',
  '--config',
  'test/interop/vitest.config.ts',
  ...process.argv.slice(2),
];
process.exit(spawnSync(process.execPath, vitest, { cwd: root, env, stdio: 'inherit' }).status ?? 1);
