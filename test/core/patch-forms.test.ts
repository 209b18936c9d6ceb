import { execFileSync, spawnSync } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inTempFolder } from '../../src/lab/core/patch/git.ts';
import { writeFolder } from '../../src/lab/core/tree/folder.ts';
import { treeFile, treeOf } from '../../src/lab/core/tree/tree.ts';
import { A, adding, apply, B, crlf, edited, FIXED, GIT, gives, named, PLAIN } from '../support/patches.ts';

describe('forms', () => {
  test.each<[string, string | Buffer]>([
    ['CRLF', crlf(GIT)],
    ['a byte order mark', `\ufeff${GIT}`],
    ['UTF-16', Buffer.from(`\ufeff${crlf(GIT)}`, 'utf16le')],
    ['no last newline', GIT.slice(0, -1)],
    ['trimmed', GIT.trim()],
    ['blank lines without their space', GIT.replace(/^ $/gm, '')],
    ['the same with CRLF', crlf(GIT.replace(/^ $/gm, ''))],
    ['a fence', `Here:\n\n- one\n- two\n\n\`\`\`diff\n${GIT}\`\`\`\n\n- done\n+ also done\n`],
    ['an indented fence', `1. Apply:\n${`~~~\n${GIT}~~~`.replace(/^/gm, '   ')}\n`],
    [
      'prose after',
      `${GIT}\nThat mends it.\n\n- first point\n  goes on\n- second\n\n---\n+ one more thing\n`,
    ],
    ['bullets at once', `${GIT}- first point\n- second point\n`],
    ['bullets after wrong counts', `${GIT.replace('-1,7 +1,7', '-1,4 +1,5')}\n- first point\n- second\n`],
    [
      'x.orig and dates',
      named('src/a.js.orig\t2026-01-02 03:04:05.000 +0000', 'src/a.js\t2026-01-02 03:04:06'),
    ],
    ['dates after spaces', named('src/a.js   2026-01-02 03:04:05.000 +0000')],
    ['x and x.new', named('src/a.js', 'src/a.js.new')],
    ['old/ and new/', named('old/src/a.js', 'new/src/a.js')],
    ['a copy beside the app', named('../orig/src/a.js', './src/a.js')],
    ['absolute paths', named('/workspace/app/src/a.js')],
    ["a repository around the bundle's app/", GIT.replaceAll('/src/', '/app/src/')],
    ['no prefix', `diff --git src/a.js src/a.js\n${named('src/a.js')}`],
    ['one prefix twice', named('a/src/a.js')],
    ['mnemonic prefixes', GIT.replaceAll('a/src', 'i/src').replaceAll('b/src', 'w/src')],
    ['no numbers', PLAIN.replace('@@ -1,7 +1,7 @@', '@@ ... @@')],
    ['wrong line numbers', '--- src/a.js\n+++ src/a.js\n@@ -1,2 +1,2 @@\n-three\n+THREE\n four\n'],
  ])('%s', async (_, patch) => {
    expect(await apply(patch)).toEqual(gives(edited({ 'src/a.js': FIXED })));
  });

  test('any wrong counts give the whole change', async () => {
    const hunk = ' one\n-two\n+TWO\n \n three\n-four\n+FOUR\n+more\n five\n';
    const after = edited({
      'src/a.js': A.replace('two', 'TWO').replace('four', 'FOUR\nmore'),
      'src/b.js': 'B\n',
    });
    await fc.assert(
      fc.asyncProperty(
        fc.nat(9),
        fc.integer({ min: 0, max: 1 }),
        fc.boolean(),
        fc.constantFrom('', '\n'),
        async (count, more, stripped, gap) => {
          const body = stripped ? hunk.replace(/^ $/gm, '') : hunk;
          const patch = `--- a/src/a.js\n+++ b/src/a.js\n@@ -1,${count} +1,${count + more} @@\n${body}${gap}${B}`;
          expect(await apply(patch)).toEqual(gives(after));
        },
      ),
      { seed: 1, numRuns: 60 },
    );
  });

  test('a removed line that looks like a bullet is no prose', async () => {
    const tree = treeOf({ 'src/a.js': 'a\nb\n * note\n' });
    const patch = '--- a/src/a.js\n+++ b/src/a.js\n@@ -1,2 +1,2 @@\n-a\n+A\n b\n- * note\n';
    expect(await apply(patch, tree)).toEqual(gives(treeOf({ 'src/a.js': 'A\nb\n' })));
  });

  test('several fences, and git and plain sections mixed', async () => {
    const after = edited({ 'src/a.js': FIXED, 'src/b.js': 'B\n' });
    expect(await apply(`\`\`\`diff\n${GIT}\`\`\`\nand\n\`\`\`\n${B}\`\`\``)).toEqual(gives(after));
    expect(await apply(GIT + B)).toEqual(gives(after));
    expect(await apply(`diff --git a/src/a.js b/src/a.js\nold mode 100644\nnew mode 100755\n${B}`)).toEqual(
      gives(new Map([...after, ['src/a.js', treeFile(A, true)]])),
    );
  });

  test.each([
    ['b/src/lib/n.js', ''],
    ['src/lib/n.js', ''],
    ['new/src/lib/n.js', ''],
    ['/workspace/app/src/lib/n.js', ''],
    ['/home/src/app/src/lib/n.js', named('/home/src/app/src/a.js')],
  ])('a new file named %s', async (name, beside) => {
    expect(await apply(adding(name) + beside)).toEqual(
      gives(edited({ 'src/lib/n.js': 'new\n', 'src/a.js': beside ? FIXED : A })),
    );
  });

  test.each<[string, string, (text: string) => string]>([
    ['LF', PLAIN, crlf],
    ['CRLF', crlf(PLAIN), crlf],
    ['LF, mixed file', PLAIN, (text) => crlf(text).replace('seven\r', 'seven').replace('one\r', 'one')],
  ])('a CRLF file keeps its line ends under a patch with %s', async (_, patch, ends) => {
    expect(await apply(patch, treeOf({ 'src/a.js': ends(A) }))).toEqual(
      gives(treeOf({ 'src/a.js': ends(FIXED) })),
    );
  });

  test('a file with no last newline, in a patch that does not say so', async () => {
    expect(await apply(B, treeOf({ 'src/b.js': 'b' }))).toEqual(gives(treeOf({ 'src/b.js': 'B' })));
  });
});

describe('what real tools write', () => {
  const before = edited({ 'src/gone.js': 'gone\n', 'src/[id] é.js': Buffer.from('caf\xe9\nx\n', 'latin1') });
  const middle = edited(
    {
      'src/a.js': FIXED,
      'src/gone.js': null,
      'src/sub dir/néw.js': 'new\n',
      'src/[id] é.js': Buffer.from('caf\xe9\n\xff\n', 'latin1'),
    },
    before,
  );
  const last = new Map([
    ...edited({ 'src/a.js': null, 'src/moved é.js': `${FIXED}eight\n`, 'src/is empty.js': '' }, middle),
    ['src/b.js', treeFile('b\n', true)],
  ]);

  test.each([
    'diff -ruN old new',
    'diff -rN -U0 old new',
    'diff -ruN "$PWD/old" "$PWD/new"',
    'git diff --no-index old new',
  ])('%s', (command) =>
    inTempFolder(async (dir) => {
      await writeFolder(join(dir, 'old'), before);
      await writeFolder(join(dir, 'new'), middle);
      const { stdout } = spawnSync('sh', ['-c', command], { cwd: dir });
      expect(await apply(stdout, before)).toEqual(gives(middle));
    }),
  );

  test.each([
    'diff HEAD~2',
    'diff --no-prefix HEAD~2',
    '-c core.quotePath=false diff -U0 HEAD~2',
    'format-patch --stdout HEAD~2',
    'show --stat --patch HEAD~1 HEAD',
  ])('git %s', (command) =>
    inTempFolder(async (dir) => {
      const git = (...args: string[]) =>
        execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
          cwd: dir,
          env: { PATH: process.env.PATH },
          stdio: 'pipe',
        });
      git('init');
      for (const tree of [before, middle, last]) {
        await rm(join(dir, 'src'), { recursive: true, force: true });
        await writeFolder(dir, tree);
        git('add', '.');
        git('commit', '-m', 'Mend it\n\n- first\n+ second\n\n```\nnpm test\n```');
      }
      const patch = git(...command.split(' '));
      expect(await apply(patch, before)).toEqual(gives(last));
      expect(await apply(Buffer.from(crlf(patch.toString('latin1')), 'latin1'), before)).toEqual(gives(last));
    }),
  );

  test('a copy is taken from the file before its change', async () => {
    const copy =
      'diff --git a/src/a.js b/src/c.js\nsimilarity index 100%\ncopy from src/a.js\ncopy to src/c.js\n';
    expect(await apply(GIT + copy)).toEqual(gives(edited({ 'src/a.js': FIXED, 'src/c.js': A })));
  });
});
