import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readFolder, writeFolder } from '../../src/lab/core/tree/folder.ts';
import { LIMITS } from '../../src/lab/core/tree/limits.ts';
import { changedPaths, treeFile, treeId, type Tree } from '../../src/lab/core/tree/tree.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { readApp } from '../../src/lab/source/host/registry.ts';
import { scopeOf } from '../../src/lab/source/host/scope.ts';
import { tempDir } from '../support/cli.ts';
import { writeFiles } from '../support/fixtures.ts';
import { sh } from '../support/hosts.ts';

const SEED = { seed: 1 };
const folders = fc.array(fc.constantFrom('a', 'a b', 'é', '[id]', '.well-known'), { maxLength: 3 });
const path = fc
  .tuple(folders, fc.constantFrom('x.js', 'y z.js', '.x.js', '日本.js'))
  .map(([above, name]) => [...above, name].join('/'));
const file = fc
  .tuple(fc.uint8Array({ maxLength: 3 }), fc.boolean())
  .map(([bytes, executable]) => treeFile(Buffer.from(bytes), executable));
const tree: fc.Arbitrary<Tree> = fc
  .array(fc.tuple(path, file), { maxLength: 6 })
  .map((entries) => new Map(entries));

describe("a tree's id", () => {
  it('is the same in any order, and after a trip to disk', async () => {
    const root = tempDir();
    let count = 0;
    await fc.assert(
      fc.asyncProperty(tree, async (files) => {
        const dir = join(root, String(count++));
        await writeFolder(dir, new Map([...files].reverse()));
        expect(treeId(new Map([...files].reverse()))).toBe(treeId(files));
        expect(treeId((await readFolder(dir)).tree)).toBe(treeId(files));
      }),
      { ...SEED, numRuns: 40 },
    );
  });

  it('changes with any one path, mode or byte', () => {
    fc.assert(
      fc.property(tree, path, file, (rest, at, one) => {
        const before = new Map(rest).set(at, one);
        const without = new Map([...before].filter(([each]) => each !== at));
        const changes: [Tree, string[]][] = [
          [without, [at]],
          [new Map(without).set(`${at}x`, one), [at, `${at}x`]],
          [new Map(before).set(at, treeFile(one.bytes, !one.executable)), [at]],
          [new Map(before).set(at, treeFile(Buffer.concat([one.bytes, Buffer.of(0)]), one.executable)), [at]],
        ];
        for (const [after, paths] of changes) {
          expect(treeId(after)).not.toBe(treeId(before));
          expect(changedPaths(before, after)).toEqual(paths);
        }
      }),
      SEED,
    );
  });
});

describe('scope', () => {
  const glob = fc.oneof(
    fc.constantFrom('**', '.', './', '**/*', '**/*.json', '**/test/**'),
    fc.string({ unit: fc.constantFrom(...'*?!./\\[]{}(),a'), minLength: 1, maxLength: 6 }),
  );

  it('never counts a test or a set-up file as source, whatever `source` says', () => {
    const guarded = fc.constantFrom(
      ...['app.test.ts', 'app.spec.js', 'test/helper.js', '__tests__/a.js', 'test_app.py', 'conftest.py'],
      ...['vitest.config.ts', '.mocharc.json', 'package.json', 'yarn.lock', '.npmrc', 'requirements.txt'],
    );
    fc.assert(
      fc.property(fc.array(glob), folders, guarded, (globs, above, name) => {
        const at = [...above, name].join('/');
        expect(scopeOf({ source: ['**', ...globs] }).isSource(at)).toBe(false);
      }),
      { ...SEED, numRuns: 300 },
    );
  });

  it('reads every spelling of a folder alike, and not as the start of a name', () => {
    fc.assert(
      fc.property(
        fc.constantFrom('src', 'src/', './src', 'src/**', 'src/**/*', '.\\src\\**'),
        path,
        (source, below) => {
          const { isSource } = scopeOf({ source: [source] });
          expect([`src/${below}`, `src2/${below}`, `lib/src/${below}`].map(isSource)).toEqual([
            true,
            false,
            false,
          ]);
        },
      ),
      SEED,
    );
  });

  it('takes out what `!` and `tests` name', () => {
    fc.assert(
      fc.property(path, (below) => {
        const { isSource, isTest } = scopeOf({ source: ['./', '!vendor'], tests: ['qa'] });
        const paths = [below, `vendor/${below}`, `qa/${below}`];
        expect(paths.map(isSource)).toEqual([true, false, false]);
        expect(paths.map(isTest)).toEqual([false, false, true]);
      }),
      SEED,
    );
  });
});

describe("an app's tree", () => {
  const read = async (dir: string) => {
    const { tree, leftOut } = await readApp({ dir: join(dir, 'workspace') }, dir);
    return { kept: [...tree.keys()].sort(), leftOut: leftOut.map(({ path }) => path).sort() };
  };
  const empty = (...paths: string[]) => Object.fromEntries(paths.map((each) => [each, '']));

  it('leaves out what is ignored, installed, secret or ours, with no repository', async () => {
    const dir = writeFiles(tempDir(), {
      '.gitignore': '\ufeffdist/\r\n*.log\r\nbugwalk.yaml\r\n',
      'web/.gitignore': '!keep.log',
      '.npmrc': '//registry.example/:_authToken=1',
      'web/.npmrc': 'save-exact=true',
      ...empty('a.js', 'bugwalk.yaml', 'web/keep.log', '.env.example', '.env.local.example'),
      ...empty('dist/a.js', 'web/a.log', 'node_modules/a/a.js', 'env/pyvenv.cfg', 'workspace/bugwalk.db'),
      ...empty('bug/case.yaml', 'bug/checks/a.spec.ts', 'export/grader.tar.gz'),
      ...empty('.env', '.env.test', '.envrc', 'web/.env.production'),
    });
    symlinkSync('a.js', join(dir, 'inside.js'));
    symlinkSync(join(writeFiles(tempDir(), empty('b.js')), 'b.js'), join(dir, 'outside.js'));
    expect(await read(dir)).toEqual({
      kept: [
        '.env.example',
        '.env.local.example',
        '.gitignore',
        'a.js',
        'bugwalk.yaml',
        'inside.js',
        'web/.gitignore',
        'web/.npmrc',
        'web/keep.log',
      ],
      leftOut: ['.env', '.env.test', '.envrc', '.npmrc', 'outside.js', 'web/.env.production'],
    });
  });

  it("is what git sees, in a repository's subfolder too", async () => {
    const root = writeFiles(tempDir(), {
      '.gitignore': 'dist/\nbugwalk.yaml\n',
      ...empty(
        'web/.env',
        'web/new.js',
        'web/bugwalk.yaml',
        'web/dist/kept.js',
        'web/dist/built.js',
        'web/notes/mine.txt',
      ),
    });
    await sh(
      root,
      'git init -q && git add -f web/.env web/dist/kept.js && mkdir -p .git/info && echo notes >> .git/info/exclude',
    );
    expect(await read(join(root, 'web'))).toEqual({
      kept: ['.env', 'bugwalk.yaml', 'dist/kept.js', 'new.js'],
      leftOut: [],
    });
  });

  it('is refused with a file over the limit', async () => {
    const dir = writeFiles(tempDir(), empty('video.mp4'));
    truncateSync(join(dir, 'video.mp4'), LIMITS.fileBytes + 1);
    await expect(read(dir)).rejects.toThrow(InputError);
    await expect(read(dir)).rejects.toThrow('video.mp4 is over 100 MiB. List');
  });
});
