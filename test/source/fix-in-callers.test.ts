import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { writeFolder } from '../../src/lab/core/tree/folder.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { fixInCallers } from '../../src/lab/source/shape/fix-in-callers.ts';
import { tempDir } from '../support/cli.ts';

const CLEAN =
  'export function tidy(text) {\n  return text.trim();\n}\nexport const both = (a) => tidy(a) + tidy(a);\n';
const MAIN =
  "import { both, tidy } from './a.mjs';\nconsole.log(JSON.stringify([tidy(' a '), both(' b ')]));\n";

function fix(files = {}, clean = CLEAN) {
  const start = clean.indexOf('text.trim()');
  const site = { file: 'a.mjs', start, end: start + 'text.trim()'.length };
  const [right, wrong] = [clean, clean.replace('.trim()', '')].map((code) =>
    treeOf({ 'a.mjs': code, 'main.mjs': MAIN, ...files }),
  );
  return fixInCallers(right, wrong, site, (path) => !path.includes('test'));
}

test('every caller gets the right answer, and the faulty function stays', async () => {
  const [fixed, dir] = [fix(), tempDir()];
  await writeFolder(dir, fixed);
  expect(String(execFileSync(process.execPath, ['main.mjs'], { cwd: dir }))).toBe('["a","bb"]\n');
  expect(String(fixed.get('a.mjs').bytes)).toContain('export function tidy(text) {\n  return text;\n}');
});

test.each([
  ['a test names it', { 'a.test.mjs': "import { tidy } from './a.mjs';" }],
  ['it is passed as a value', { 'b.mjs': "import { tidy } from './a.mjs';\nexport default { tidy };" }],
  ['it is reached through its module', { 'b.mjs': "import * as a from './a.mjs';\na.tidy('');" }],
  ['another function has its name', { 'b.mjs': "function tidy() {}\ntidy('');" }],
])('there is none where %s', (_, files) => expect(fix(files)).toBeUndefined());
