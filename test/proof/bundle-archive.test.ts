import { execFileSync } from 'node:child_process';
import { readFile, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { pack, type Header } from 'tar-stream';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/lab/core/tree/limits.ts';
import { filterTree, treeId, treeOf, type Tree } from '../../src/lab/core/tree/tree.ts';
import { InputError } from '../../src/lab/core/util/errors.ts';
import { packArchive, readArchive } from '../../src/lab/proof/bundle/archive.ts';
import { agentTree, graderTree } from '../../src/lab/proof/bundle/bundles.ts';
import {
  exported,
  plus,
  problemsOf,
  sampleContents,
  signAgain,
  tempDir,
  verified,
} from '../support/bundle.ts';

type Item = Partial<Header> & { name: string };

async function tarOf(items: Item[]): Promise<Buffer> {
  const tar = pack();
  for (const item of items) tar.entry({ type: 'file', ...item }, Buffer.alloc(0));
  tar.finalize();
  return buffer(tar);
}

/** A header that announces a file of this size, with none of its bytes. */
async function announce(name: string, size: number): Promise<Buffer> {
  const tar = pack();
  tar.entry({ name, size });
  for await (const header of tar) return Buffer.from(header as Uint8Array);
  throw new Error('No header was written.');
}

async function problemsWith(name: string, packed: Buffer): Promise<string> {
  const dir = await exported();
  await writeFile(join(dir, name), packed);
  await signAgain(dir);
  const problems = await problemsOf(dir);
  expect(problems).toContain(name);
  return problems;
}

test.each<[string, Item[]]>([
  ['is a link', [{ name: 'app/a', type: 'symlink', linkname: 'b' }]],
  ['is a link', [{ name: 'app/a', type: 'link', linkname: 'app/b' }]],
  ['is not a regular file', [{ name: 'app/a', type: 'character-device' }]],
  ['is not a regular file', [{ name: 'app/a', type: 'fifo' }]],
  ['is setuid', [{ name: 'app/a', mode: 0o4755 }]],
  ['is an absolute path', [{ name: '/a' }]],
  ['is an absolute path', [{ name: 'app/C:/a' }]],
  ['leaves its folder', [{ name: 'app/../../é' }]],
  ['leaves its folder', [{ name: '../a/', type: 'directory' }]],
  ['backslash', [{ name: 'app/..\\a' }]],
  ['is inside .git', [{ name: 'app/.GIT/config' }]],
  ['is inside node_modules', [{ name: 'app/node_modules/a.js' }]],
  ['has a name of over', [{ name: 'a/'.repeat(3000) + 'a' }]],
  ['appears twice', [{ name: 'app/a' }, { name: 'app/b' }, { name: 'app/a' }]],
  ['both a file and a folder', [{ name: 'app/a/b/c' }, { name: 'app/a.js' }, { name: 'app/a' }]],
  ['both a file and a folder', [{ name: 'app/a' }, { name: 'app/a', type: 'directory' }]],
])('a well signed archive is refused: %s (%#)', async (message, items) => {
  expect(await problemsWith('agent.tar.gz', gzipSync(await tarOf(items)))).toContain(message);
});

test('a file past the limit is refused from its header alone', async () => {
  const packed = gzipSync(await announce('case/big', LIMITS.fileBytes + 1));
  expect(await problemsWith('grader.tar.gz', packed)).toContain('is over 100 MiB');
});

test('files that together pass the limit are refused before the last is read', async () => {
  const body = gzipSync(Buffer.alloc(LIMITS.fileBytes), { level: 1 });
  const headers = await Promise.all([...'abcdef'].map((name) => announce(name, LIMITS.fileBytes)));
  const members = headers.flatMap((header) => [gzipSync(header), body]).slice(0, -1);
  expect(await problemsWith('agent.tar.gz', Buffer.concat(members))).toContain('unpacks to over 512 MiB');
});

test('too many files, and gigabytes of padding, are refused', async () => {
  const repeated = (bytes: Buffer, times: number) => Buffer.concat(Array<Buffer>(times).fill(bytes));
  const thousand = gzipSync(repeated(await announce('a', 0), 1000));
  expect(await problemsWith('agent.tar.gz', repeated(thousand, 101))).toContain('over 100000 files');
  const padding = repeated(gzipSync(Buffer.alloc(2 ** 20)), 4096);
  expect(await problemsWith('agent.tar.gz', padding)).toContain('far more than its files hold');
});

test('thousands of small files beside a large one are within the limits', async () => {
  const small = Array.from({ length: 5000 }, (_, n) => [`é/${n}`, String(n)] as const);
  const tree = treeOf({ ...Object.fromEntries(small), large: Buffer.alloc(8 * 2 ** 20, 'abc') });
  expect(treeId(await readArchive(await packArchive(tree), 'bundle'))).toBe(treeId(tree));
});

test('a packed archive past the limit is not read', async () => {
  const dir = await exported();
  await truncate(join(dir, 'agent.tar.gz'), LIMITS.treeBytes + 1);
  expect(await problemsOf(dir)).toContain('the limit for agent.tar.gz is 512 MiB');
});

test('an archive cut off in a block, or in its gzip stream, is refused', async () => {
  const packed = await packArchive(agentTree(sampleContents()));
  const tar = gunzipSync(packed);
  const cuts = fc.oneof(
    fc.nat(packed.length - 1).map((end) => packed.subarray(0, end)),
    fc
      .nat(tar.length)
      .filter((end) => end % 512 !== 0)
      .map((end) => gzipSync(tar.subarray(0, end))),
  );
  await fc.assert(
    fc.asyncProperty(cuts, async (cut) => {
      await expect(readArchive(cut, 'bundle')).rejects.toThrow(InputError);
    }),
    { seed: 5, numRuns: 200 },
  );
});

test("a bundle packed again by the system's tar, with folder entries, is read alike", async () => {
  const [dir, work] = [await exported(), tempDir()];
  const agent = join(dir, 'agent.tar.gz');
  const before = await readFile(agent);
  execFileSync('tar', ['-xzf', agent], { cwd: work });
  execFileSync('tar', ['-czf', agent, 'app', 'REPORT.md', 'RUNNING.md'], { cwd: work });
  expect(await readFile(agent)).not.toEqual(before);
  await signAgain(dir);
  expect((await verified(dir)).contents).toEqual(sampleContents());
});

const without = (lost: string) => (tree: Tree) => filterTree(tree, (path) => path !== lost);
const adding = (files: Record<string, string>) => (tree: Tree) => plus(tree, files);

test.each([
  ['does not belong', adding({ 'hint.txt': 'Look at the fee.' })],
  ['does not give the buggy tree', adding({ 'app/src/shipping.js.orig': 'old' })],
  ["is not the case's report", adding({ 'REPORT.md': 'Another report.' })],
  ['RUNNING.md is missing', without('RUNNING.md')],
])('a well signed agent bundle is refused: %s', async (message, change) => {
  const packed = await packArchive(change(agentTree(sampleContents())));
  expect(await problemsWith('agent.tar.gz', packed)).toContain(message);
});

test.each([
  ['does not give the clean tree', without('clean/src/shipping.js')],
  ['does not give the case tree', adding({ 'case/checks/fee.spec.ts': '' })],
  ['both a file and a folder', adding({ 'clean/package.json/a': '' })],
  ['lacks baseline.json', without('baseline.json')],
  ['is not JSON', adding({ 'baseline.json': '{' })],
  ['bugwalk.yaml', adding({ 'bugwalk.yaml': 'version: [' })],
  ['Install a newer Bugwalk', adding({ 'manifest.json': '{"format": 3}' })],
])('a well signed grader bundle is refused: %s', async (message, change) => {
  const packed = await packArchive(change(graderTree(sampleContents())));
  expect(await problemsWith('grader.tar.gz', packed)).toContain(message);
});
