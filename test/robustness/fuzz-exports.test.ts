// Exports that were damaged on the way, and ones that a stranger made and signed.
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { openStore } from '../../src/lab/core/store/store.ts';
import { readFolder, writeFolder } from '../../src/lab/core/tree/folder.ts';
import { changedPaths, treeId, unsafePath } from '../../src/lab/core/tree/tree.ts';
import { packArchive, readArchive } from '../../src/lab/proof/bundle/archive.ts';
import { agentTree, graderTree } from '../../src/lab/proof/bundle/bundles.ts';
import { treeIdsOf } from '../../src/lab/proof/bundle/contents.ts';
import { signedPayload } from '../../src/lab/proof/bundle/envelope.ts';
import { EXPORT_FILES } from '../../src/lab/proof/bundle/format.ts';
import { verifyExport } from '../../src/lab/proof/bundle/verify.ts';
import { importExport } from '../../src/lab/proof/export/import.ts';
import {
  exported,
  key,
  plus,
  recomputeSums,
  sampleContents,
  signAgain,
  tempDir,
  verified,
} from '../support/bundle.ts';
import { byteChanges, dataChanges, PATHS } from './fuzz/mutate.ts';
import { attempt, expectClear, fuzz, nasty, READ, times } from './fuzz/run.ts';
import { entry, headerChanges, pax, TAR_END } from './fuzz/tar.ts';

const original = await exported();
const genuine = await verified(original);

/** The workspace lies deep enough for every `..` that is tried to stay in sight. */
const root = tempDir();
const store = await openStore(join(root, 'a/b/c/home'));
afterAll(() => store.db.close());
const dir = join(tempDir(), 'export');
const restore = () => cpSync(original, dir, { recursive: true });

fuzz(
  'exports, damaged',
  {
    inputs: fc.tuple(fc.constantFrom(...EXPORT_FILES), byteChanges(['=', '{', '[', '*']), fc.boolean()),
    runs: 120,
    outcomes: ['refused'],
  },
  async ([name, change, withSums]) => {
    restore();
    writeFileSync(join(dir, name), change(readFileSync(join(dir, name))));
    if (withSums && name !== 'SHA256SUMS') await recomputeSums(dir);
    const result = await verifyExport(dir);
    if (result.ok) expect(result).toEqual(genuine);
    else expectClear(result.problems.join('\n'));
    return result.ok ? 'the same' : 'refused';
  },
);

const inYaml = (change, text) => stringify(change(parse(String(text))));
const folders = fc.constantFrom('', 'checks/', 'probes/', 'src/', `${root}/`);
const path = fc.tuple(folders, fc.constantFrom(...PATHS)).map((parts) => parts.join(''));

/** Each changes the contents, which the stranger then describes truly, or changes the description. */
const forgeries = fc.oneof(
  fc.tuple(fc.constantFrom('clean', 'buggy', 'caseFiles'), path).map(([tree, name]) => ({
    contents: (all) => ({ ...all, [tree]: plus(all[tree], { [name]: 'new' }) }),
  })),
  dataChanges.map((change) => ({ contents: (all) => ({ ...all, hostText: inYaml(change, all.hostText) }) })),
  dataChanges.map((change) => ({
    contents: (all) => ({
      ...all,
      caseFiles: plus(all.caseFiles, { 'case.yaml': inYaml(change, all.caseFiles.get('case.yaml').bytes) }),
    }),
  })),
  fc.tuple(fc.constantFrom('manifest.json', 'baseline.json'), dataChanges).map(([name, change]) => ({
    grader: (tree) => plus(tree, { [name]: JSON.stringify(change(JSON.parse(tree.get(name).bytes))) }),
  })),
  dataChanges.map((change) => ({ statement: (all) => Object.assign(all, change(all)) })),
);

fuzz(
  'exports, signed by a stranger',
  { inputs: forgeries, runs: 120, outcomes: ['imported', 'refused'] },
  async (forge) => {
    const contents = forge.contents?.(sampleContents()) ?? sampleContents();
    restore();
    writeFileSync(join(dir, 'agent.tar.gz'), await packArchive(agentTree(contents)));
    writeFileSync(
      join(dir, 'grader.tar.gz'),
      await packArchive(forge.grader?.(graderTree(contents)) ?? graderTree(contents)),
    );
    await signAgain(dir, (statement) => {
      statement.predicate.trees = treeIdsOf(contents);
      forge.statement?.(statement);
    });

    const result = await attempt(() => importExport(store, dir));
    expect(['', 'a', 'a/b', 'a/b/c'].map((folder) => readdirSync(join(root, folder))).flat()).toEqual([
      'a',
      'b',
      'c',
      'home',
    ]);
    expect({}).not.toHaveProperty('polluted');
    if ('refusal' in result) return 'refused';
    expect(changedPaths((await readFolder(result.value.dir)).tree, contents.caseFiles)).toEqual([]);
    const kept = JSON.parse(readFileSync(join(result.value.dir, '../host.json'), 'utf8'));
    expect(kept).toMatchObject({ text: contents.hostText, snapshot: treeId(contents.clean) });
    rmSync(join(store.dir, 'imports'), { recursive: true });
    return 'imported';
  },
);

const read = (blocks: Buffer[]) => readArchive(gzipSync(Buffer.concat([...blocks, TAR_END])), 'It');
const SMUGGLED = entry({ name: 'smuggled' });

fuzz(
  'archives, with odd headers',
  { inputs: headerChanges(SMUGGLED), runs: 250, outcomes: ['read', 'refused'] },
  async (blocks) => {
    const result = await attempt(() => read(blocks));
    if ('refusal' in result) return 'refused';
    const paths = [...result.value.keys()];
    expect(paths.filter(unsafePath)).toEqual([]);
    // Users unpack a verified bundle with tar, which must find the entries that were checked.
    const { stdout } = spawnSync('tar', ['-tvf', '-'], {
      input: Buffer.concat([...blocks, TAR_END]),
      encoding: 'utf8',
    });
    const listed = stdout.split('\n').filter((line) => !line.startsWith('d'));
    const known = (names: string[]) => names.flatMap((name) => /\b(f\d|smuggled)$/.exec(name)?.[0] ?? []);
    expect(known(listed), stdout).toEqual(known(paths));
    return 'read';
  },
);

const fields = Object.fromEntries(Array.from({ length: 50_000 }, (_, n) => [`k${n}`, '']));
const withPax = (n: number) => [pax('x', { path: `f${n}` }), entry({ name: 'f' })];
const deepFile = [pax('x', { path: `${'folder/'.repeat(585)}f` }), entry({ name: 'f' })];

nasty('an export', [
  [
    'a global header that every entry copies',
    /global header/,
    () => read([pax('g', fields), ...Array.from({ length: 2000 }, (_, n) => withPax(n)).flat()]),
  ],
  [
    'a name for GNU tar alone',
    /sparse/,
    () => read([pax('x', { 'GNU.sparse.name': '.git/config' }), entry({ name: 'f' })]),
  ],
  [
    'a name that no disk takes',
    /over 255 bytes/,
    () => read([pax('x', { path: 'x'.repeat(256) }), entry({ name: 'f' })]),
  ],
  ['a path as long as format 1 allows', READ, () => read(deepFile)],
  [
    'the same, on its way to a disk',
    /too long to be written/,
    async () => writeFolder(tempDir(), await read(deepFile)),
  ],
  [
    'a million wrong signatures',
    /malformed at "signatures[^,]*\.$/,
    () =>
      signedPayload(
        Buffer.from(
          `{"payload":"","payloadType":"application/vnd.in-toto+json","signatures":[${times(2 ** 20, () => '0,')}0]}`,
        ),
        key,
      ),
  ],
]);
