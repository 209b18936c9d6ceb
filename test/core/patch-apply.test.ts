import { execFileSync } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { inTempFolder } from '../../src/lab/core/patch/git.ts';
import { makePatch } from '../../src/lab/core/patch/make.ts';
import { LIMITS } from '../../src/lab/core/tree/limits.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { InputError, MachineError } from '../../src/lab/core/util/errors.ts';
import { adding, apply, B, BASE, edited, FIXED, GIT, gives, HUNK, named, PLAIN } from '../support/patches.ts';

afterEach(() => vi.unstubAllEnvs());

describe('left out', () => {
  test.each([
    [
      '--- a/package-lock.json\n+++ b/package-lock.json\n@@ -1,90 +1,90 @@\n-no\n...\n+match\n',
      ['package-lock.json'],
    ],
    [adding('b/test/src/a.js'), ['test/src/a.js']],
    [named('a/dist/src/a.js', 'b/dist/src/a.js'), ['dist/src/a.js']],
    [
      'diff --git a/src/x.png b/src/x.png\nindex 1..2 100644\nBinary files a/src/x.png and b/src/x.png differ\n',
      ['src/x.png'],
    ],
    ['Binary files old/src/x.png and new/src/x.png differ\n', ['src/x.png']],
    ['diff --git a/x.db b/x.db\nindex 1..2\nGIT binary patch\nliteral 9999999999\nnonsense\n\n', ['x.db']],
    ['diff --git a/src/b.js b/b.js\nrename from src/b.js\nrename to b.js\n', ['b.js', 'src/b.js']],
    ['Only in new: notes.txt\n', ['notes.txt']],
    ['Only in .: node_modules\n', ['node_modules']],
  ])('%j', async (stray, ignored) => {
    const expected = gives(edited({ 'src/a.js': FIXED }), ignored);
    expect(await apply(stray + PLAIN)).toEqual(expected);
    expect(await apply(PLAIN + stray)).toEqual(expected);
  });
});

describe('not applied', () => {
  test.each([
    [' \r\n', 'is blank'],
    ['I could not find it.\n\n- sorry\n', 'no diff'],
    [adding('b/test/a.test.js'), 'left out: test/a.test.js'],
    [B + B.replace('-b\n+B', '-B\n+b'), 'as it was'],
  ])('empty: %j', async (patch, words) => {
    expect(await apply(patch)).toMatchObject({ why: 'empty', message: expect.stringContaining(words) });
  });

  test.each([
    adding('b/../x.js'),
    adding('b/src/../../src/x.js'),
    adding('b/.git/config'),
    adding('/elsewhere/x.js'),
    named('old/node_modules/p/src/a.js', 'new/node_modules/p/src/a.js'),
    `diff --git a/link b/link\nnew file mode 120000\n${adding('b/link')}`,
    'diff --git a/src/b.js b/src/b.js\nold mode 100644\nnew mode 120000\n',
    'diff --git a/sub b/sub\nindex 1234567..89abcde 160000\n',
    'diff --git a/src/b.js b/.git/b\nrename from src/b.js\nrename to .git/b\n',
  ])('refused: %j', async (patch) => {
    expect(await apply(PLAIN + patch)).toMatchObject({ why: 'refused' });
  });

  test.each([
    [PLAIN.replace('-three', '-tree'), 'src/a.js: the hunk at line 1'],
    [`${PLAIN}-no such line\n+other\n`, 'does not match'],
    [`${PLAIN}six\n-seven\n+SEVEN\n`, 'damaged'],
    [PLAIN.slice(0, PLAIN.indexOf('+THREE')), 'does not match'],
    [GIT.slice(0, GIT.indexOf('@@')), 'missing after the header'],
    [GIT.slice(0, GIT.indexOf('---')), 'missing after the header'],
    [`\`\`\`\n${HUNK}\`\`\`\n`, 'Line 7'],
    ['*** Update File: src/a.js\n-three\n+THREE\n', 'Line 6'],
    [named('a/src/none.js', 'b/src/none.js'), 'no such file'],
    [adding('b/src/a.js'), 'exists already'],
    [adding('b/src/a.js/n.js'), 'both a file and a folder'],
    ['--- a/src/a.js\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n', 'holds more'],
    ['Only in new/src: n.js\n', 'diff -ruN'],
    [`\`\`\`\n${PLAIN}\`\`\`\n+more();\n`, 'Line 19'],
  ])('a good change does not apply beside %j', async (patch, words) => {
    expect(await apply(B + patch)).toMatchObject({
      why: 'does_not_apply',
      message: expect.stringContaining(words),
    });
  });

  test('a binary change for other contents', async () => {
    const patch = await makePatch(treeOf({ 'src/b.js': '\0a' }), treeOf({ 'src/b.js': '\0b' }));
    expect(await apply(patch)).toMatchObject({ why: 'does_not_apply' });
  });
});

describe('limits', () => {
  function base85(bytes: Buffer): string {
    const digits = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
    const padded = Buffer.concat([bytes, Buffer.alloc(3)]);
    let line = digits[9 + bytes.length] ?? '';
    for (let at = 0; at < bytes.length; at += 4) {
      line += [4, 3, 2, 1, 0]
        .map((power) => digits[Math.floor(padded.readUInt32BE(at) / 85 ** power) % 85])
        .join('');
    }
    return line;
  }
  const binary = (data: string) =>
    `diff --git a/src/x b/src/x\nnew file mode 100644\nindex ${'0'.repeat(40)}..${'1'.repeat(40)}\nGIT binary patch\n${data}\n\n`;
  // From nothing to 1 GiB.
  const delta = Buffer.from([0, 0x80, 0x80, 0x80, 0x80, 4, 1, 65]);

  test.each<[string, () => string | Buffer]>([
    ['bytes', () => Buffer.alloc(LIMITS.patchBytes + 1)],
    ['files', () => Array.from({ length: LIMITS.patchFiles + 1 }, (_, n) => adding(`b/src/${n}`)).join('')],
    ['a literal bomb', () => binary(`literal ${LIMITS.fileBytes + 1}\nx`)],
    ['a delta bomb', () => binary(`delta ${delta.length}\n${base85(deflateSync(delta))}`)],
  ])('%s', async (_, patch) => {
    await expect(apply(patch())).rejects.toThrow(InputError);
  });
});

describe('the machine', () => {
  test("the user's git config and an enclosing repository have no say", () =>
    inTempFolder(async (dir) => {
      const config = '[apply]\nignoreWhitespace = change\n[core]\nautocrlf = true\n[diff]\nnoprefix = true\n';
      execFileSync('git', ['init', dir], { stdio: 'pipe' });
      await mkdir(join(dir, 'tmp'));
      for (const file of ['.gitconfig', '.git/config'])
        await writeFile(join(dir, file), config, { flag: 'a' });
      vi.stubEnv('HOME', dir)
        .stubEnv('TMPDIR', join(dir, 'tmp'))
        .stubEnv('GIT_CONFIG_GLOBAL', join(dir, '.gitconfig'));
      const after = edited({ 'src/a.js': FIXED });
      expect(await apply(await makePatch(BASE, after))).toEqual(gives(after));
    }));

  test('a missing git says how to get it', async () => {
    vi.stubEnv('PATH', join(import.meta.dirname, '../no such folder'));
    await expect(apply(GIT)).rejects.toThrow(MachineError);
    await expect(apply(GIT)).rejects.toThrow('install git');
  });
});
