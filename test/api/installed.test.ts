import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { tempDir } from '../support/cli.ts';
import { writeTinyCase } from '../support/fixtures.ts';
import { demo, ROOT, run } from '../support/installed.ts';

const project = tempDir();
const modules = join(project, 'node_modules');

// A real install compiles SQLite, so those are in installed-by-npm.test.ts.
// This one links the declared dependencies and no others.
beforeAll(async () => {
  const [{ files }] = JSON.parse(
    (await run(ROOT, 'npm', ['pack', '--dry-run', '--ignore-scripts', '--json'])).stdout,
  );
  for (const { path } of files) cpSync(join(ROOT, path), join(modules, 'bugwalk', path));
  const { dependencies, bin } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const links = [
    ...Object.keys(dependencies).map((name) => [name, join(ROOT, 'node_modules', name)]),
    ['.bin/bugwalk', join(modules, 'bugwalk', bin.bugwalk)],
  ];
  for (const [name, target] of links) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(target, join(modules, name));
  }
  chmodSync(join(modules, '.bin/bugwalk'), 0o755);
});

test('what `npm pack` holds loads every command, has the catalog and the screens, and qualifies a case', async () => {
  const env = { BUGWALK_HOME: tempDir() };
  const bugwalk = async (...args) => (await run(project, join(modules, '.bin/bugwalk'), args, env)).stdout;
  expect(existsSync(join(modules, 'bugwalk/out/renderer/index.html'))).toBe(true);
  expect(await bugwalk('--help')).toContain('mcp');
  expect(await bugwalk('catalog')).toContain('daily-counts-time-zone');
  expect(await bugwalk('qualify', writeTinyCase(tempDir()).case, '--quick')).toMatch(/^qualified/);
});

test('its demo runs on the API tests when there is no browser', { tags: 'long' }, async () => {
  const { result, stderr } = await demo(project, { BUGWALK_BROWSER: 'none' });
  expect(result.verification.certificate.browser).toBe(false);
  expect(stderr).toContain('the demo runs on the API tests alone');
  expect(stderr).toMatch(/buggy 1 +suite \d+\/\d+ +4 of 10 checks fail in 20 rounds/);
});
