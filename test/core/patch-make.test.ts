import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPatch } from '../../src/lab/core/patch/apply.ts';
import { inTempFolder } from '../../src/lab/core/patch/git.ts';
import { makePatch } from '../../src/lab/core/patch/make.ts';
import { readFolder, writeFolder } from '../../src/lab/core/tree/folder.ts';
import { changedPaths, treeFile, treeOf, type Tree } from '../../src/lab/core/tree/tree.ts';

const PATHS = ['a/x.js', 'b/x.js', 'x.js', 'src/[id] é.js', 'src/say "hi" b/and c', 'new/x.js', 'end ', '-x'];
const LINES = [
  '',
  ' ',
  'one',
  'two',
  '- one',
  '-- x',
  '++ y',
  '- ',
  '```',
  '@@ -1 +1 @@',
  'diff --git a/x b/x',
  '\\ x',
  '\xff\xa0',
  'a\rb',
];

const line = fc.tuple(fc.constantFrom(...LINES), fc.constantFrom('\n', '\n', '\r\n', '\r\r\n'));
const text = fc
  .tuple(
    fc.array(line, { maxLength: 30, size: 'max' }),
    fc.constantFrom('', '', 'last', '\r'),
    fc.constantFrom(undefined, '\n', '\r\n'),
  )
  .map(([lines, last, end]) => lines.map(([words, own]) => words + (end ?? own)).join('') + last);
const bytes = fc.oneof(
  { weight: 4, arbitrary: text.map((each) => Buffer.from(each, 'latin1')) },
  fc.uint8Array({ maxLength: 200, size: 'max' }).map((each) => Buffer.from([0, ...each])),
  fc.constant(Buffer.alloc(0)),
);
/** A file before and after: a splice of itself, or unrelated, or missing on one side. */
const versions = fc.oneof(
  fc
    .tuple(bytes, bytes, fc.nat(150), fc.nat(20))
    .map(([old, added, at, cut]) => [
      old,
      Buffer.concat([old.subarray(0, at), added.subarray(0, 12), old.subarray(at + cut)]),
    ]),
  fc.tuple(fc.option(bytes, { freq: 3 }), fc.option(bytes, { freq: 3 })),
);
const trees = fc
  .uniqueArray(fc.tuple(fc.constantFrom(...PATHS), versions, fc.tuple(fc.boolean(), fc.boolean())), {
    selector: ([path]) => path,
    maxLength: 4,
  })
  .map((files) => {
    const side = (index: 0 | 1): Tree =>
      new Map(
        files.flatMap(([path, each, modes]) =>
          each[index] ? [[path, treeFile(each[index], modes[index])]] : [],
        ),
      );
    return [side(0), side(1)] as const;
  })
  .filter(([before, after]) => changedPaths(before, after).length > 0);

async function expectRoundTrip(before: Tree, after: Tree): Promise<void> {
  const applied = await applyPatch(before, await makePatch(before, after), () => true);
  expect(applied).toEqual({ ok: true, tree: after, ignored: [] });
}

test('a made patch gives exactly the second tree', async () => {
  await fc.assert(
    fc.asyncProperty(trees, ([before, after]) => expectRoundTrip(before, after)),
    { seed: 1, numRuns: 150 },
  );
});

test('plain git apply takes a made patch', async () => {
  await fc.assert(
    fc.asyncProperty(trees, ([before, after]) =>
      inTempFolder(async (dir) => {
        await writeFolder(dir, before);
        execFileSync('git', ['apply'], { cwd: dir, input: await makePatch(before, after), stdio: 'pipe' });
        expect(changedPaths((await readFolder(dir)).tree, after)).toEqual([]);
      }),
    ),
    { seed: 2, numRuns: 30 },
  );
});

test('a file may become a folder, and a folder a file', async () => {
  const [file, folder] = [treeOf({ lib: 'one\n' }), treeOf({ 'lib/a.js': 'two\n' })];
  await expectRoundTrip(file, folder);
  await expectRoundTrip(folder, file);
});

test("the tree's own .gitattributes and .gitignore have no say", async () => {
  await expectRoundTrip(
    treeOf({ 'a.js': 'one\r\n' }),
    treeOf({ '.gitattributes': '* text eol=lf\n', '.gitignore': '*\n', 'a.js': 'two\r\n', 'A.js': 'x\n' }),
  );
});

test('the patch is an ordinary diff, and empty for equal trees', async () => {
  const before = treeOf({ 'src/a.js': 'one\n', 'same.js': 'same\n' });
  const patch = await makePatch(before, treeOf({ 'src/a.js': 'two\n', 'same.js': 'same\n' }));
  expect(String(patch).replace(/^index .*\n/m, '')).toBe(
    'diff --git a/src/a.js b/src/a.js\n--- a/src/a.js\n+++ b/src/a.js\n@@ -1 +1 @@\n-one\n+two\n',
  );
  expect(await makePatch(before, before)).toHaveLength(0);
});
