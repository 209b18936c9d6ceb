import { expect, type Page } from '@playwright/test';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { provideJazzer, toolsEnv, withJazzer, writeProject } from '../test/support/harnesses.ts';
import { expectAccessible, lacking, test } from './fixtures.ts';
import { JOB, screensOf } from './screens.ts';

/** A project with one harness that ignores its input, and one that does not compile. */
function writeTwoHarnesses(dir: string): string {
  const project = writeProject('js', join(dir, 'settings'));
  for (const file of readdirSync(join(project, 'fuzz')))
    if (!['constant.js', 'no_compile.js'].includes(file)) rmSync(join(project, 'fuzz', file));
  return project;
}

async function expectScores(page: Page, project: string, scores: { constant: RegExp; noCompile: RegExp }) {
  const ui = screensOf(page);
  await ui.command("Score a project's fuzz harnesses");
  await ui.givePath(project);
  await expect(page.getByRole('region', { name: 'fuzz/constant.js' })).toContainText(scores.constant, JOB);
  await expect(page.getByRole('region', { name: 'fuzz/no_compile.js' })).toContainText(scores.noCompile);
  await expectAccessible(page, 'harness');
}

test('a project without Jazzer.js is told to install it', async ({ dir, env, openScreens }) => {
  env.NODE_PATH = '';
  const { page } = await openScreens();
  await expectScores(page, writeTwoHarnesses(dir), {
    constant: /Undecided.*toolchain_missing/,
    noCompile: /npm install/,
  });
});

test(
  "a project's harnesses are scored under Jazzer.js",
  { tag: '@long' },
  async ({ dir, env, openScreens }) => {
    if (!provideJazzer()) lacking('Jazzer.js does not run on this system.');
    Object.assign(env, toolsEnv, { NODE_PATH: '' });
    const { page } = await openScreens();
    await expectScores(page, withJazzer(writeTwoHarnesses(dir)), {
      constant: /Needs.improvement: \d+ of 100.*ignores_input.*coverage growth0 of 40/,
      noCompile: /Broken: 0 of 100.*SyntaxError/s,
    });
  },
);
