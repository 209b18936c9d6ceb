// The demo from each kind of real install.
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { tempDir } from '../support/cli.ts';
import { checkout, demo, install, ROOT, run } from '../support/installed.ts';

test('the demo runs from the tarball of `npm pack`', { tags: 'long' }, async () => {
  const source = await checkout();
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
  await run(source, 'npm', ['pack']);
  const project = await install(
    join(
      source,
      readdirSync(source).find((name) => name.endsWith('.tgz')),
    ),
  );
  expect(existsSync(join(project, 'node_modules/electron'))).toBe(false);
  const { result } = await demo(project);
  expect(result.verification.certificate).toMatchObject({ browser: true, baseline: { setAside: [] } });
});

test('the demo runs from a git URL', { tags: 'long' }, async () => {
  const source = await checkout();
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '--no-gpg-sign', '-m', 'All']])
    await run(source, 'git', args);
  const link = join(tempDir('bw-'), 'repository');
  symlinkSync(source, link);

  const { result } = await demo(await install(`git+${pathToFileURL(link)}`), { BUGWALK_BROWSER: 'none' });
  expect(result.verification.certificate.browser).toBe(false);
});
