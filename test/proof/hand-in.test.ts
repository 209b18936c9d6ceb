// Each way to hand in a fix gives that fix, whatever else is in the app, its folder or the user's git settings.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFolder } from '../../src/lab/core/tree/folder.ts';
import { LIMITS } from '../../src/lab/core/tree/limits.ts';
import { changedPaths, treeOf } from '../../src/lab/core/tree/tree.ts';
import { runningGuide } from '../../src/lab/proof/bundle/running.ts';
import { namingLeftOut } from '../../src/lab/proof/grade/left-out.ts';
import { readAttemptIn, readSubmission } from '../../src/lab/proof/grade/submission.ts';
import { collectPatch } from '../../src/lab/proof/verifier/collect.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { DEFAULT_TEST_GLOBS, SET_UP_GLOBS } from '../../src/lab/source/host/scope.ts';
import { tempDir } from '../support/cli.ts';
import { hostFile, writeFiles } from '../support/fixtures.ts';

const buggy = treeOf({
  '.gitignore': 'lib/\ndata/\ndist/\n*.local.json\n',
  '.gitattributes': '* text=auto ident\n*.js -diff filter=shout\n*.txt working-tree-encoding=UTF-16\n',
  '.gitmodules': '[submodule "v"]\n\tpath = src/vendor\n\turl = ./none\n\tignore = all\n',
  'package.json': '{}\n',
  'src/lib/price.js': 'wrong\n',
  'src/windows.js': '// $Id: kept $\r\none\r\n',
  'src/vendor/v.js': 'old\n',
  'src/note.txt': 'plain\n',
  'src/gone.js': 'moved out of the source\n',
  'tools/round.js': 'moved into the source\n',
});
const hostWith = (source: string[]) => hostOf(buggy, Buffer.from(hostFile({ source })), 'bugwalk.yaml');
const host = hostWith(['src/**']);

const FIX = {
  'src/lib/price.js': "import { rate } from '../data/rate.js';\n",
  'src/data/rate.js': "read('./rates.local.json');\n",
  'src/data/rates.local.json': '{}\n',
  'src/lib/plugin.js': 'loaded by its folder\n',
  'src/windows.js': '// $Id: kept $\r\ntwo\r\n',
  'src/vendor/v.js': 'new\n',
  'src/note.txt': 'mended\n',
  'src/round.js': 'moved into the source\n',
  'src/é table.bin': '\0\x01',
};
const CLUTTER = `mv src/gone.js tools/; rm tools/round.js
mkdir -p scratch/src empty .venv/lib src/dist src/__pycache__ src/env node_modules/p
echo '{"run":1}' > src/data/db.json; echo built > src/dist/price.js; echo 1 > src/__pycache__/a.pyc; echo 1 > node_modules/p/i.js
echo 1 > src/env/pyvenv.cfg; ln -s /usr/bin/env src/env/python; ln -s lib .venv/lib64; ln -s /nowhere link; mkfifo pipe
echo 1 > 'back\\slash'; truncate -s 600M huge.bin; echo 'price.js' > .gitignore
git -C empty init -q; git -C src/vendor init -q
cd scratch; git init -q; echo 1 > src/note.txt; git add -f .; git -c user.name=a -c user.email=a@a.test commit -qm a`;
const SETTINGS = `[core]\nautocrlf = true\nfileMode = false\n[color]\nui = always\n[tag]\ngpgSign = true
[diff]\nnoprefix = true\nexternal = false\nrenames = copies\n[filter "shout"]\nclean = tr a-z A-Z\n`;

const sh = (cwd: string, script: string, env = {}) =>
  execFileSync('sh', ['-ec', script], { cwd, env: { PATH: process.env.PATH, ...env }, stdio: 'pipe' });

/** Follows RUNNING.md around the work. */
async function worked(files: Record<string, string>, script = '', by = host) {
  const app = join(tempDir(), 'app');
  await writeFolder(app, buggy);
  const guide = runningGuide(by.file).split('## Hand in a patch')[1]!;
  const [before, after] = [...guide.matchAll(/```sh\n([^]*?)```/g)].map(([, block]) => block!);
  const user = { HOME: writeFiles(tempDir(), { '.gitconfig': SETTINGS, '.config/git/ignore': '*.bin\n' }) };
  sh(app, before!, user);
  sh(writeFiles(app, files), script);
  sh(app, after!, user);
  return { app, patch: readFileSync(join(app, '../fix.patch')) };
}

function changesOf(submission) {
  if (!submission.tree) return submission.reason;
  const text = (path: string) => submission.tree.get(path)?.bytes.toString() ?? null;
  return Object.fromEntries(changedPaths(buggy, submission.tree).map((path) => [path, text(path)]));
}
const read = async (fix: string | Buffer, options = {}) =>
  changesOf(await readSubmission(fix, buggy, host, options));
const adding = (path: string, line = 'new', mode = '100644') =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`;

test("RUNNING.md's patch, the folder and a task's collected patch all give the fix, and no clutter", async () => {
  const { app, patch } = await worked(FIX, CLUTTER);
  const expected = { ...FIX, 'src/gone.js': null };
  for (const fix of [patch, app, await collectPatch(app, host)]) expect(await read(fix)).toEqual(expected);
});

test.each([
  [['.']],
  [['./src/']],
  [['{src,tools}/**/*.js']],
  [['**/*.js', '!tools']],
  [['src/*/*.js', '*.py']],
])('RUNNING.md gives the fix when the source is %j', async (source) => {
  const by = hostWith(source);
  const { patch } = await worked({ 'src/lib/price.js': 'right\n' }, '', by);
  expect(changesOf(await readSubmission(patch, buggy, by))).toEqual({ 'src/lib/price.js': 'right\n' });
});

describe("another tool's patch", () => {
  const huge = 'x'.repeat(LIMITS.patchBytes);
  const many = (folder: string) =>
    Array.from({ length: LIMITS.patchFiles + 1 }, (_, n) => adding(`${folder}/${n}`));

  test('counts whatever it holds outside the source', async () => {
    const stray = [
      adding('.venv/lib64', 'lib', '120000'),
      adding('scratch', 'Subproject commit 1234567', '160000'),
      adding('package-lock.json', huge),
      ...many('node_modules/p'),
    ];
    const submission = await readSubmission(
      Buffer.from(stray.join('') + adding('src/data/a.js')),
      buggy,
      host,
    );
    expect(changesOf(submission)).toEqual({ 'src/data/a.js': 'new\n' });
    expect(submission.ignored).toEqual(
      expect.arrayContaining(['.venv/lib64', 'scratch', 'package-lock.json']),
    );
  });

  test("keeps the source's side of a rename across its border", async () => {
    const moving = (from: string, to: string) =>
      `diff --git a/${from} b/${to}\nrename from ${from}\nrename to ${to}\n`;
    const patch = moving('tools/round.js', 'src/round.js') + moving('src/gone.js', 'tools/gone.js');
    expect(await read(Buffer.from(patch))).toEqual({
      'src/round.js': FIX['src/round.js'],
      'src/gone.js': null,
    });
  });

  test('past a limit inside the source counts against an attempt', async () => {
    for (const patch of [adding('src/a.js', huge), many('src').join('')])
      expect(await read(Buffer.from(patch), { isAttempt: true })).toMatchObject({ code: 'patch_refused' });
  });
});

test.each([
  ['emptied', 'find . -mindepth 1 -delete', 'none of the app'],
  ['filled', 'truncate -s 200M src/huge.js', 'too large'],
  ['linked', 'mv src elsewhere; ln -s elsewhere src', 'is a link'],
])('a folder that the solver %s counts against it', async (_, script, words) => {
  const { app } = await worked({});
  sh(app, script);
  const refused = { code: 'patch_refused', message: expect.stringContaining(words) };
  expect(await read(await collectPatch(app, host))).toEqual(refused);
  rmSync(app, { recursive: true });
  expect(changesOf(await readAttemptIn(app, buggy, host))).toMatchObject({ code: 'patch_refused' });
});

test('RUNNING.md tells every name that is left out', () => {
  for (const glob of [...DEFAULT_TEST_GLOBS, ...SET_UP_GLOBS])
    expect(runningGuide(host.file)).toContain(glob);
});

test('a fix that fails is told which of its own files were left out, however it was handed in', async () => {
  const { app, patch } = await worked({
    'src/lib/price.js': "import '../tariff-spec.js';\nimport '../../config/rates';\n",
    'src/tariff-spec.js': '',
    'config/rates.js': '',
    'notes.md': '',
  });
  for (const fix of [patch, app, await collectPatch(app, host)]) {
    const reasons = [{ code: 'checks_fail', message: 'Failed.' } as const];
    expect(namingLeftOut(reasons, await readSubmission(fix, buggy, host), buggy, host)[0]!.message).toBe(
      'The fix uses what grading left out: config/rates.js (it is outside the source), src/tariff-spec.js (its path counts as a test). Failed.',
    );
  }
});
