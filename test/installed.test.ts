import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir } from './support/cli.ts';
import { demo, OPTIONS, ROOT, run } from './support/installed.ts';

// A real install compiles SQLite, so test/long has those. This one links the declared dependencies and no others.
test(
  'the demo runs from what `npm pack` holds, on the API tests when there is no browser',
  OPTIONS,
  async () => {
    const project = tempDir();
    const [{ files }] = JSON.parse(
      (await run(ROOT, 'npm', ['pack', '--dry-run', '--ignore-scripts', '--json'])).stdout,
    );
    const modules = join(project, 'node_modules');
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
    expect(existsSync(join(modules, 'bugwalk/out/renderer/index.html'))).toBe(true);

    const { result, stderr } = await demo(project, { BUGWALK_BROWSER: 'none' });
    expect(result.verification.certificate.browser).toBe(false);
    expect(stderr).toContain('the demo runs on the API tests alone');
    expect(stderr).toMatch(/buggy 1 +suite \d+\/\d+ +3 of 9 checks fail in 20 rounds/);
  },
);
