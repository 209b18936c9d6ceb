// The package as users get it, outside the checkout.
import { execFile, spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { lacking, tempDir } from './cli.ts';
import { writeFiles } from './fixtures.ts';

export const ROOT = join(import.meta.dirname, '../..');
// Where SQLite has to be compiled, that takes minutes if it is optimised.
const env = { ...process.env, CFLAGS: '-O0', CXXFLAGS: '-O0' };
export const run = (cwd, command, args, more = {}) =>
  promisify(execFile)(command, args, { cwd, env: { ...env, ...more }, maxBuffer: 1 << 26 });

/** The checkout's files as they are now, committed or not. */
export async function checkout() {
  const dir = tempDir();
  const { stdout } = await run(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const path of stdout.split('\0')) {
    if (path && path !== 'node_modules' && existsSync(join(ROOT, path)))
      cpSync(join(ROOT, path), join(dir, path));
  }
  return dir;
}

export async function install(spec) {
  // node-gyp cannot compile under a path with a space.
  const project = writeFiles(tempDir('bw-'), { 'package.json': '{}' });
  await run(project, 'npm', ['install', spec]);
  return project;
}

/** Runs the demo with no network but loopback, where this machine can arrange that. */
export async function demo(project, more = {}) {
  const command = [join(project, 'node_modules/.bin/bugwalk'), 'demo', '--json'];
  const offline = ['unshare', '--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const canCutNetwork = spawnSync(offline[0], [...offline.slice(1), 'true']).status === 0;
  const [program, ...args] = lacking('network namespaces, so the demo ran with a network', canCutNetwork)
    ? command
    : [...offline, ...command];
  const { stdout, stderr } = await run(project, program, args, { BUGWALK_HOME: tempDir(), ...more });
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({
    ok: true,
    qualification: { verdict: 'qualified', profile: 'admission' },
    verification: { ok: true },
    wrongFix: { outcome: 'unresolved', reasons: [{ code: 'checks_fail' }] },
    rightFix: { resolved: true },
  });
  return { result, stderr };
}
