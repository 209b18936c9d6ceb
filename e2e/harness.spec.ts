import { expect } from '@playwright/test';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { provideJazzer, toolsEnv, withJazzer, writeProject } from '../test/support/harnesses.ts';
import { expectAccessible, lacking, test } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

const isLong = !!process.env.BUGWALK_LONG;

// The long tests have a real Jazzer.js. The ordinary ones see what a project without it is told.
test("a project's first run of the harness score", async ({ dir, env, openScreens }) => {
  const project = writeProject('js', join(dir, 'settings'));
  for (const file of readdirSync(join(project, 'fuzz')))
    if (!['constant.js', 'no_compile.js'].includes(file)) rmSync(join(project, 'fuzz', file));
  env.NODE_PATH = '';
  if (isLong) {
    if (!provideJazzer()) lacking('Jazzer.js does not run on this system.');
    withJazzer(project);
    Object.assign(env, toolsEnv);
  }
  const { page } = await openScreens();
  const ui = screensOf(page);
  await ui.command("Score a project's fuzz harnesses");
  await ui.givePath(project);

  await expect(page.getByRole('region', { name: 'fuzz/constant.js' })).toContainText(
    isLong
      ? /Needs.improvement: \d+ of 100.*ignores_input.*coverage growth0 of 40/
      : /Undecided.*toolchain_missing/,
    JOB,
  );
  await expect(page.getByRole('region', { name: 'fuzz/no_compile.js' })).toContainText(
    isLong ? /Broken: 0 of 100.*SyntaxError/s : /npm install/,
  );
  await expectAccessible(page, 'harness');
});
