// The package as users get it, outside the checkout.
import { execFile, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { lacking, tempDir } from './support/cli.ts';
import { writeFiles } from './support/fixtures.ts';

const ROOT = join(import.meta.dirname, '..');
const OPTIONS = { timeout: 1_200_000 };
// Where SQLite has to be compiled, that takes minutes if it is optimised.
const env = { ...process.env, CFLAGS: '-O0', CXXFLAGS: '-O0' };
const run = (cwd, command, args, more = {}) =>
  promisify(execFile)(command, args, { cwd, env: { ...env, ...more }, maxBuffer: 1 << 26 });

/** The checkout's files as they are now, committed or not. */
async function checkout() {
  const dir = tempDir();
  const { stdout } = await run(ROOT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const path of stdout.split('\0')) {
    if (path && path !== 'node_modules' && existsSync(join(ROOT, path)))
      cpSync(join(ROOT, path), join(dir, path));
  }
  return dir;
}

async function install(spec) {
  // node-gyp cannot compile under a path with a space.
  const project = writeFiles(tempDir('bw-'), { 'package.json': '{}' });
  await run(project, 'npm', ['install', spec]);
  return project;
}

/** Runs the demo with no network but loopback, where this machine can arrange that. */
async function demo(project, more = {}) {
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

test('the demo runs from the tarball of `npm pack`', OPTIONS, async () => {
  const source = await checkout();
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
  await run(source, 'npm', ['pack']);
  const project = await install(
    join(
      source,
      readdirSync(source).find((name) => name.endsWith('.tgz')),
    ),
  );
  expect(existsSync(join(project, 'node_modules/bugwalk/out/renderer/index.html'))).toBe(true);
  expect(existsSync(join(project, 'node_modules/electron'))).toBe(false);

  const { result, stderr } = await demo(project);
  expect(result.verification.certificate).toMatchObject({ browser: true, baseline: { setAside: [] } });
  expect(stderr).toMatch(/buggy 1 +suite \d+\/\d+ +3 of 9 checks fail in 20 rounds/);
});

test('the demo runs from a git URL, and on the API tests when there is no browser', OPTIONS, async () => {
  const source = await checkout();
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '--no-gpg-sign', '-m', 'All']])
    await run(source, 'git', args);
  const link = join(tempDir('bw-'), 'repository');
  symlinkSync(source, link);

  const { result, stderr } = await demo(await install(`git+${pathToFileURL(link)}`), {
    BUGWALK_BROWSER: 'none',
  });
  expect(result.verification.certificate.browser).toBe(false);
  expect(stderr).toContain('the demo runs on the API tests alone');
});
