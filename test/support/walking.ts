import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { tempDir, workspace } from './cli.ts';
import { MODULES } from './exploring.ts';
import { hostFile, NODE_TEST, writeFiles } from './fixtures.ts';

/** Walks an app to one case, and gives the text of its files. */
export async function walked(files: Record<string, string>, settings: object, only: string) {
  const suite = { runner: 'junit', command: `${NODE_TEST} test/*.test.js` };
  const app = writeFiles(tempDir(), {
    ...files,
    'package.json': '{}',
    'bugwalk.yaml': hostFile({ env: { NODE_PATH: MODULES }, suite, ...settings }),
    'test/health.test.js': "require('node:test')('is up', () => fetch(process.env.BASE_URL + '/health'));",
  });
  const { json, stderr } = await workspace().run([
    'walk',
    app,
    '--count',
    '1',
    '--only',
    only,
    '--out',
    tempDir(),
  ]);
  expect(json.outcome, stderr).toBe('complete');
  return { json, textOf: (path: string) => readFileSync(join(json.cases[0].dir, path), 'utf8') };
}
