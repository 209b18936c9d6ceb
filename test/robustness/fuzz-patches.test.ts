// Patches as agents and strangers hand them in.
import { readdirSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, expect, vi } from 'vitest';
import { applyPatch } from '../../src/lab/core/patch/apply.ts';
import { git, inTempFolder } from '../../src/lab/core/patch/git.ts';
import { makePatch } from '../../src/lab/core/patch/make.ts';
import { readFolder, writeFolder } from '../../src/lab/core/tree/folder.ts';
import { changedPaths, treeOf, type Tree } from '../../src/lab/core/tree/tree.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { scopeOf } from '../../src/lab/source/host/scope.ts';
import { tempDir } from '../support/cli.ts';
import { diff } from '../support/fixtures.ts';
import { adding, B, BASE, edited, FIXED, GIT, named } from '../support/patches.ts';
import { encodings, mutated, PATHS } from './fuzz/mutate.ts';
import { attempt, expectClear, fuzz, hurry, nasty, READ, times } from './fuzz/run.ts';

const temp = tempDir();
vi.stubEnv('TMPDIR', temp);
afterAll(() => void vi.unstubAllEnvs());

const scope = scopeOf({ source: ['src'] });
const apply = (patch: Buffer | string, tree = BASE) => applyPatch(tree, Buffer.from(patch), scope.isSource);

/** Whatever the patch, the result is a tree that a folder can hold, changed only in scope, and nothing is left behind. */
async function checked(patch: Buffer | string) {
  const result = await attempt(() => apply(patch));
  expect(readdirSync(temp)).toEqual([]);
  if ('refusal' in result) return { outcome: 'past a limit' };
  if (!result.value.ok) {
    expectClear(result.value.message);
    return { outcome: result.value.why };
  }
  const { tree } = result.value;
  for (const path of changedPaths(BASE, tree)) expect(path).toMatch(/^src(\/|$)/);
  await inTempFolder(async (dir) => {
    await writeFolder(dir, tree);
    expect(changedPaths(tree, (await readFolder(dir, { known: tree.keys() })).tree)).toEqual([]);
  });
  return { outcome: 'applied', tree };
}

const BINARY = Buffer.from([0, 1, 2, 255]);
const SAMPLES = [
  GIT,
  `Here is the fix:\n\n\`\`\`diff\n${named('app/src/a.js.orig', 'app/src/a.js')}\`\`\`\n\n- It works.\n`,
  B + adding('b/src/new.js') + adding('b/test/new.js'),
  'diff --git a/src/b.js b/src/c.js\nold mode 100644\nnew mode 100755\nrename from src/b.js\nrename to src/c.js\n',
  await makePatch(BASE, edited({ 'src/a.js': FIXED.trim(), 'src/b.js': null })),
  await makePatch(BASE, edited({ 'src/c.bin': BINARY })),
];
const WORDS = [
  ...[
    '+',
    '-',
    '@@',
    '@@ -1 +1 @@\n',
    '--- ',
    '+++ ',
    '/dev/null',
    'diff --git ',
    '```\n',
    '\\ No newline\n',
    '../',
    '/',
  ],
  ...[
    'GIT binary patch\n',
    'literal ',
    'delta ',
    'index ',
    'new file mode 120000\n',
    'copy from src/a.js\n',
    '"\\303',
    '"\\',
  ],
  ...[
    'deleted file mode 100644\n',
    'Binary files ',
    ' and ',
    ' differ\n',
    'Only in ',
    'src/b.js',
    ' 1970-01-01 00:00:00',
  ],
];
const linesOf = (bytes: Buffer) => bytes.toString('latin1').split(/[\r\n]/);

fuzz(
  'patches, damaged',
  { inputs: mutated(SAMPLES, WORDS), runs: 200, outcomes: ['applied', 'does_not_apply', 'empty', 'refused'] },
  async (patch) => {
    const { outcome, tree = BASE } = await checked(patch);
    // No line is made up: each was in the app, or is an added line of the patch.
    const known = [...BASE.values(), { bytes: BINARY }].flatMap(({ bytes }) => linesOf(bytes));
    const text = patch.toString('latin1');
    for (const path of changedPaths(BASE, tree))
      for (const line of linesOf(tree.get(path)?.bytes ?? Buffer.alloc(0)))
        expect(known.includes(line) || text.includes(`+${line}`) || text.includes(`\r${line}`), line).toBe(
          true,
        );
    return outcome;
  },
);

const paths = fc.tuple(fc.constantFrom('src/', 'b/src/', '/', `${temp}/`, ''), fc.constantFrom(...PATHS));
const FORMS = [
  (path) => adding(path),
  (path) => adding(JSON.stringify(path)),
  (path) => `diff --git a/src/b.js b/${path}\nrename from src/b.js\nrename to ${path}\n`,
  (path) => `diff --git a/${path} b/src/c.js\ncopy from ${path}\ncopy to src/c.js\n`,
];
fuzz(
  'patches, with odd paths',
  {
    inputs: fc.tuple(paths, fc.constantFrom(...FORMS)).map(([parts, form]) => form(parts.join(''))),
    runs: 80,
    outcomes: ['applied', 'refused'],
  },
  async (patch) => (await checked(patch)).outcome,
);

const numbered = Array.from({ length: 30 }, (_, n) => `line ${n}\n`);
const LOOK_ALIKES = [
  '\n',
  '-- a/x\n',
  '++ b/x\n',
  '@@ -1 +1 @@\n',
  '```\n',
  ' - a bullet\n',
  '- \n',
  '\\ x\n',
  'é\n',
];
const versions = fc
  .array(fc.tuple(fc.nat(30), fc.nat(2), fc.array(fc.constantFrom(...LOOK_ALIKES), { maxLength: 2 })), {
    minLength: 1,
    maxLength: 3,
  })
  .map(
    (edits) => (lines: string[]) =>
      edits.reduce((all, [at, count, put]) => all.toSpliced(at, count, ...put), lines),
  );

const byGit = (tree: Tree, patch: string) =>
  inTempFolder(async (dir) => {
    await writeFolder(dir, tree);
    return (await git(dir, ['apply'], Buffer.from(patch))).ok ? (await readFolder(dir)).tree : undefined;
  });

fuzz(
  'patches, on a file that has moved on',
  {
    inputs: fc.tuple(versions, versions, versions, encodings),
    runs: 40,
    outcomes: ['as git applies it', 'refused by both'],
  },
  async ([first, fix, drift, save]) => {
    const before = first(numbered);
    const [old, fixed, moved] = [before, fix(before), drift(before)].map((lines) => lines.join(''));
    if (old === fixed) return 'no change';
    const patch = diff(old, fixed, 'src/a.js');
    const treeWith = (text) => treeOf({ 'src/a.js': text });
    expect(await apply(save(patch), treeWith(old))).toMatchObject({ tree: treeWith(fixed) });

    const [ours, gits] = [await apply(save(patch), treeWith(moved)), await byGit(treeWith(moved), patch)];
    if (!gits) return ours.ok ? 'applied by us alone' : 'refused by both';
    expect(ours).toMatchObject({ tree: gits });
    return 'as git applies it';
  },
);

/** git's base 85, a line for every 52 bytes. */
function binaryPatch(head: string, bytes: Buffer) {
  const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
  const packed = deflateSync(bytes);
  const lines = times(Math.ceil(packed.length / 52), (n) => {
    const part = packed.subarray(n * 52, n * 52 + 52);
    const padded = Buffer.concat([part], Math.ceil(part.length / 4) * 4);
    const digits = (at) =>
      times(5, (place) => DIGITS[Math.floor(padded.readUInt32BE(at * 4) / 85 ** (4 - place)) % 85]);
    return `${DIGITS[9 + part.length]}${times(padded.length / 4, digits)}\n`;
  });
  return `diff --git a/src/c b/src/c\nnew file mode 100644\nindex ${'0'.repeat(40)}..${'1'.repeat(40)}\nGIT binary patch\n${head}\n${lines}\n`;
}

const refusing = (patch: () => string, tree?: () => Tree) => async () => {
  const result = await apply(patch(), tree?.());
  if (!result.ok) throw new InputError(result.message);
};
const slowly = (read: () => unknown) => () => (hurry('patchSeconds'), read());
const hunkAt = (line: string) => B.replace('-1 +1', `-${line} +${line}`);
const sameLines = (count: number) => () => treeOf({ 'src/b.js': 'a\n'.repeat(count) });

nasty('a patch', [
  ['a line number past 31 bits', READ, refusing(() => hunkAt('2147483649'))],
  ['a line number past 64 bits', /a hunk is damaged/, refusing(() => hunkAt('9'.repeat(30)))],
  ['a name that no disk takes', /over 255 bytes/, refusing(() => adding(`b/src/${'x'.repeat(256)}`))],
  [
    'binary data that is larger than it says',
    /binary data is damaged/,
    refusing(() => binaryPatch('literal 4', Buffer.alloc(2 ** 22))),
  ],
  ['a file of millions of lines', /over 2000000 lines/, refusing(() => B, sameLines(2_000_001))],
  [
    'a hunk that nearly fits everywhere',
    /takes too long/,
    slowly(
      refusing(
        () => `${B.split('@@')[0]}@@ -1,200001 +1,200000 @@\n${' a\n'.repeat(200_000)}-b\n`,
        sameLines(1_500_000),
      ),
    ),
  ],
  [
    'a name that looks like a date again and again',
    /takes too long/,
    slowly(refusing(() => adding(`a${' 2020-01-01 00:00'.repeat(300_000)}\rb`))),
  ],
]);

nasty(
  'a patch',
  [
    ['16 MiB of blank lines', READ, refusing(() => B + '\n'.repeat(2 ** 24 - 100))],
    ['a line of 16 MiB', READ, refusing(() => B.replace('+B', `+${'`'.repeat(2 ** 24 - 100)}`))],
    ['a name of 16 MiB', /name of over 4096/, refusing(() => adding('a/'.repeat(2 ** 23 - 100)))],
    [
      '5,000 deep paths',
      /left out/,
      refusing(() => times(5000, (n) => named(`/${n}/${'d/'.repeat(500)}index.js`))),
    ],
  ],
  { tags: 'long' },
);
