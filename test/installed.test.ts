import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkout, demo, install, OPTIONS, ROOT, run } from './support/installed.ts';

test(
  'the demo runs from the tarball of `npm pack`, on the API tests when there is no browser',
  OPTIONS,
  async () => {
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

    const { result, stderr } = await demo(project, { BUGWALK_BROWSER: 'none' });
    expect(result.verification.certificate.browser).toBe(false);
    expect(stderr).toContain('the demo runs on the API tests alone');
    expect(stderr).toMatch(/buggy 1 +suite \d+\/\d+ +3 of 9 checks fail in 20 rounds/);
  },
);
