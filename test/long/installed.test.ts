import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { tempDir } from '../support/cli.ts';
import { checkout, demo, install, OPTIONS, run } from '../support/installed.ts';

test('the demo runs from a git URL, with a browser', OPTIONS, async () => {
  const source = await checkout();
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '--no-gpg-sign', '-m', 'All']])
    await run(source, 'git', args);
  const link = join(tempDir('bw-'), 'repository');
  symlinkSync(source, link);

  const { result } = await demo(await install(`git+${pathToFileURL(link)}`));
  expect(result.verification.certificate).toMatchObject({ browser: true, baseline: { setAside: [] } });
});
