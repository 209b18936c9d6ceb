import { execFile, execFileSync } from 'node:child_process';
import { createPublicKey } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, stat, symlink, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readFolder } from '../../src/lab/core/tree/folder.ts';
import { subtree, treeFile, treeId, type Tree } from '../../src/lab/core/tree/tree.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { sha256 } from '../../src/lab/core/util/hash.ts';
import { packArchive, readArchive } from '../../src/lab/proof/bundle/archive.ts';
import { agentTree, contentsFromBundles, graderTree } from '../../src/lab/proof/bundle/bundles.ts';
import { EXPORT_FILES } from '../../src/lab/proof/bundle/format.ts';
import { fingerprint, signingKey } from '../../src/lab/proof/bundle/key.ts';
import { checkFolder } from '../../src/lab/proof/bundle/place.ts';
import { runningGuide } from '../../src/lab/proof/bundle/running.ts';
import { writeExport } from '../../src/lab/proof/bundle/write.ts';
import {
  exported,
  key,
  newKey,
  plus,
  sampleContents,
  sampleRecord,
  tempDir,
  verified,
} from '../support/bundle.ts';

const write = (out: string) => writeExport(out, sampleContents(), sampleRecord(), key);

async function unpackWithTar(archive: string): Promise<{ dir: string; tree: Tree }> {
  const dir = tempDir();
  execFileSync('tar', ['-xzf', archive, '-C', dir]);
  return { dir, tree: (await readFolder(dir)).tree };
}

describe('the bundles', () => {
  test('an export verifies, gives its contents back and passes sha256sum', async () => {
    const dir = join(tempDir(), 'not', 'yet there');
    const { files, signer, warnings } = await write(relative('.', dir));
    expect(files).toEqual(EXPORT_FILES.map((name) => join(dir, name)));
    expect(warnings).toEqual([]);
    expect(signer).toBe(sha256(createPublicKey(key).export({ type: 'spki', format: 'der' })));
    const result = await verified(dir);
    expect(result.signer).toBe(signer);
    expect(result.contents).toEqual(sampleContents());
    const [tool, ...args] = process.platform === 'darwin' ? ['shasum', '-a', '256'] : ['sha256sum'];
    const output = execFileSync(tool, [...args, '-c', 'SHA256SUMS'], { cwd: dir, encoding: 'utf8' });
    expect(output.match(/: OK$/gm)).toHaveLength(5);
  });

  test("the system's tar unpacks long and accented names, modes and one timestamp", async () => {
    const contents = sampleContents();
    const long = `docs/${'très long '.repeat(15)}/${'x'.repeat(200)}.md`;
    const extra = (tree: Tree) =>
      new Map(
        plus(tree, { [long]: 'a', [`${'deep/'.repeat(25)}b`]: '', 'logo 日本.bin': Buffer.from([255, 0]) }),
      ).set('run.sh', treeFile('#!/bin/sh\n', true));
    const buggy = extra(contents.buggy);
    const dir = await exported({ ...contents, clean: extra(contents.clean), buggy });

    const agent = await unpackWithTar(join(dir, 'agent.tar.gz'));
    expect((await readdir(agent.dir)).sort()).toEqual(['REPORT.md', 'RUNNING.md', 'app']);
    expect(treeId(subtree(agent.tree, 'app'))).toBe(treeId(buggy));
    const times = [...agent.tree.keys()].map(async (path) => (await stat(join(agent.dir, path))).mtimeMs);
    expect(new Set(await Promise.all(times))).toEqual(new Set([Date.UTC(2000, 0)]));
    const guide = agent.tree.get('RUNNING.md')?.bytes.toString();
    for (const words of ['npm ci', 'npm run build', 'node src/server.js', 'npx playwright test', 'src/**']) {
      expect(guide).toContain(words);
    }
    expect(guide).not.toContain(contents.caseFile.title);

    const grader = await unpackWithTar(join(dir, 'grader.tar.gz'));
    expect(subtree(grader.tree, 'case')).toEqual(contents.caseFiles);
    expect([...grader.tree.keys()].filter((path) => !path.startsWith('case/')).sort()).toEqual([
      'baseline.json',
      'bugwalk.yaml',
      'clean/src/shipping.js',
      'manifest.json',
    ]);
  });

  test('RUNNING.md says all that a Python app and its suite need', () => {
    const command = 'python "$UNITTEST_JUNIT" manage.py test';
    const guide = runningGuide({
      ...sampleContents().hostFile,
      python: '3.12',
      python_tools: ['uv'],
      ready_status: 404,
      ready_ports: [4001],
      suite: [{ runner: 'junit', command, env: { MODE: 'test' } }],
    });
    for (const words of [
      'Python 3.12',
      ': uv.',
      'a redirect, 401, 403 or 404',
      'port 4001',
      'MODE=test',
      '\npython manage.py test\n',
    ])
      expect(guide).toContain(words);
  });

  test("RUNNING.md's commands give a patch of the fix alone", async () => {
    const { dir, tree } = await unpackWithTar(join(await exported(), 'agent.tar.gz'));
    const blocks = [...String(tree.get('RUNNING.md')?.bytes).matchAll(/```sh\n(git [^`]+)```/g)];
    const work = 'mkdir node_modules && echo a > node_modules/a.js && echo mended > src/shipping.js\n';
    execFileSync('sh', ['-ec', blocks.map((block) => block[1]).join(work)], { cwd: join(dir, 'app') });
    const patch = await readFile(join(dir, 'fix.patch'), 'utf8');
    expect(patch.match(/^\+.*/gm)).toEqual(['+++ b/src/shipping.js', '+mended']);
  });

  test('the same case gives the same bytes, whatever the order, the key and the job', async () => {
    const contents = sampleContents();
    const reversed = (tree: Tree) => new Map([...tree].reverse());
    const shuffled = {
      ...contents,
      buggy: reversed(contents.buggy),
      caseFiles: reversed(contents.caseFiles),
      baseline: { ...contents.baseline, passed: contents.baseline.passed.toReversed() },
    };
    const record = sampleRecord();
    const [first, second] = [await exported(), tempDir()];
    await writeExport(second, shuffled, { ...record, job: { ...record.job, startedAt: 1 } }, newKey());
    for (const name of ['agent.tar.gz', 'grader.tar.gz']) {
      const bytes = await readFile(join(first, name));
      expect(await readFile(join(second, name))).toEqual(bytes);
      expect(bytes.subarray(0, 10).toString('hex')).toBe('1f8b08000000000000ff');
    }
  });

  test('any clean tree is rebuilt, whatever the bug adds, removes or changes', async () => {
    const path = fc
      .array(fc.constantFrom('a', 'a.b', 'é ü', 'n'.repeat(120)), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join('/'));
    const file = fc.tuple(fc.uint8Array({ maxLength: 2 }), fc.boolean());
    const tree = fc
      .array(fc.tuple(path, file), { maxLength: 8 })
      .map((files) => files.filter(([a]) => !files.some(([b]) => b.startsWith(`${a}/`))))
      .map((files) => new Map(files.map(([at, [bytes, mode]]) => [at, treeFile(Buffer.from(bytes), mode)])));
    const through = async (files: Tree) => readArchive(await packArchive(files), 'bundle');
    await fc.assert(
      fc.asyncProperty(tree, tree, async (clean, buggy) => {
        const contents = { ...sampleContents(), clean, buggy };
        const back = contentsFromBundles(
          await through(agentTree(contents)),
          await through(graderTree(contents)),
        );
        expect(back).toEqual(contents);
      }),
      { seed: 7, numRuns: 60 },
    );
  });

  test('a report saved as UTF-16 reaches the agent as UTF-8 and the grader unchanged', async () => {
    const contents = sampleContents();
    const saved = Buffer.from('\ufeffÇa coûte trop.\r\n', 'utf16le');
    const dir = await exported({ ...contents, caseFiles: plus(contents.caseFiles, { 'report.md': saved }) });
    const { tree } = await unpackWithTar(join(dir, 'agent.tar.gz'));
    expect(tree.get('REPORT.md')?.bytes.toString()).toBe('Ça coûte trop.\n');
    expect((await verified(dir)).contents.caseFiles.get('report.md')?.bytes).toEqual(saved);
  });
});

describe('the folder', () => {
  test("an earlier export is replaced, and the user's files beside it stay", async () => {
    const dir = await exported(sampleContents(), newKey());
    await writeFile(join(dir, 'my.patch'), 'mine');
    await expect(write(dir)).rejects.toThrow(/did not sign\. .*--replace/);
    await writeExport(dir, sampleContents(), sampleRecord(), key, true);
    // The same bug by the same signer needs no leave.
    await write(dir);
    expect((await verified(dir)).signer).toBe(fingerprint(key));
    expect((await readdir(dir)).sort()).toEqual([...EXPORT_FILES, 'my.patch'].sort());
    expect(await readFile(join(dir, 'my.patch'), 'utf8')).toBe('mine');
  });

  test('the export of another bug is not replaced unasked', async () => {
    const dir = await exported();
    const before = await readFile(join(dir, 'SHA256SUMS'));
    await expect(checkFolder(dir, { buggy: sha256('another tree'), key })).rejects.toThrow(/another bug/);
    expect(await readFile(join(dir, 'SHA256SUMS'))).toEqual(before);
  });

  test('a link to an empty folder is filled, not replaced', async () => {
    const [target, link] = [tempDir(), join(tempDir(), 'link')];
    await symlink(target, link);
    await write(link);
    expect((await readdir(target)).sort()).toEqual([...EXPORT_FILES].sort());
  });

  test('any other folder, and a file, is refused and left as it was', async () => {
    const dir = tempDir();
    const file = join(dir, 'SHA256SUMS');
    await writeFile(file, 'mine');
    for (const out of [dir, file, join(file, 'below')]) await expect(write(out)).rejects.toThrow(InputError);
    expect(await readdir(dir)).toEqual(['SHA256SUMS']);
    expect(await readFile(file, 'utf8')).toBe('mine');
  });

  test('contents that verify would refuse leave nothing behind', async () => {
    const out = join(tempDir(), 'out');
    const contents = { ...sampleContents(), hostText: 'version: 1\n' };
    await expect(writeExport(out, contents, sampleRecord(), key)).rejects.toThrow(/bugwalk\.yaml/);
    expect(existsSync(out)).toBe(false);
  });
});

describe('the key', () => {
  test('processes that race get one key, which only its owner can read', async () => {
    const workspace = tempDir();
    const script = `import { fingerprint, signingKey } from '${new URL('../../src/lab/proof/bundle/key.ts', import.meta.url).href}';
      const keys = await Promise.all([1, 2, 3, 4].map(() => signingKey(process.argv[1])));
      console.log(keys.map(fingerprint).join(' '));`;
    const args = ['--import', 'tsx', '--input-type=module', '-e', script, workspace];
    const runs = await Promise.all([1, 2].map(() => promisify(execFile)(process.execPath, args)));
    const signers = runs.flatMap(({ stdout }) => stdout.trim().split(' '));
    expect(signers).toEqual(Array(8).fill(fingerprint(await signingKey(workspace))));
    expect(await readdir(join(workspace, 'keys'))).toEqual(['signer.pem']);
    expect((await stat(join(workspace, 'keys', 'signer.pem'))).mode & 0o777).toBe(0o600);
  });

  test('a damaged key is reported and kept', async () => {
    const workspace = tempDir();
    const path = join(workspace, 'keys', 'signer.pem');
    await mkdir(join(workspace, 'keys'));
    await writeFile(path, 'half a key');
    await expect(signingKey(workspace)).rejects.toThrow(/signer\.pem is not an Ed25519 private key/);
    expect(await readFile(path, 'utf8')).toBe('half a key');
  });
});
