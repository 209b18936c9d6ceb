import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { git } from '../support/exports.ts';
import { BUGGY, caseFile, checksFile, CLEAN, hostFiles, search, writeFiles } from '../support/fixtures.ts';

const { run } = workspace();
const app = writeFiles(join(tempDir(), 'app'), hostFiles());
const failure = (why: string) => ({ code: 2, json: { error: expect.stringContaining(why) } });

async function started() {
  const { code, json } = await run(['new', app, join(tempDir(), 'my case')]);
  expect(code).toBe(0);
  const { dir, scratch } = json as { dir: string; scratch: string };
  const read = (path: string) => readFileSync(join(dir, path), 'utf8');
  const capture = (code: string, ...args: string[]) => {
    writeFiles(scratch, { 'src/search.js': code });
    return run(['capture', dir, ...args]);
  };
  return { dir, scratch, read, capture };
}

/** What git makes of src/search.js with these patches. */
function patched(...patches: string[]): string {
  const dir = writeFiles(tempDir(), hostFiles());
  for (const patch of patches) git(dir, 'apply', patch);
  return readFileSync(join(dir, 'src/search.js'), 'utf8');
}

test('a newcomer is led from the scaffold to a qualified draft', async () => {
  const { dir, scratch, read } = await started();
  expect(await run(['qualify', dir, '--quick'])).toMatchObject(failure('Nothing in the source has changed'));

  writeFiles(scratch, { 'src/search.js': BUGGY });
  expect(await run(['qualify', dir, '--quick'])).toMatchObject(failure('case.yaml:2: `title` is missing'));
  expect(patched(join(dir, 'bug.patch'))).toBe(BUGGY);

  const host = /^host: (.*)$/m.exec(read('case.yaml'))?.[1];
  writeFiles(dir, { 'case.yaml': caseFile({ host }), 'checks/bug.spec.ts': checksFile() });
  const admission = await run(['qualify', dir]);
  expect([admission.code, ...new Set(codes(admission))]).toEqual([3, 'probe_missing']);

  const edit = search('query.toLowerCase()');
  writeFiles(scratch, { 'src/search.js': edit });
  const { json } = await run(['qualify', dir, '--quick']);
  expect(json.verdict).toBe('qualified');
  expect(json.warnings).toEqual([
    expect.stringContaining('report.md is missing or empty'),
    expect.stringContaining('edits that no patch holds'),
  ]);
  expect(read('scratch/src/search.js')).toBe(edit);
});

test('each fix and probe is captured against the bug, and none replaces another', async () => {
  const { dir, read, capture } = await started();
  expect(await capture(BUGGY, '--as', 'stub')).toMatchObject(failure('Capture the bug first'));
  expect((await capture(BUGGY)).json).toMatchObject({ changed: ['src/search.js'], backup: null });
  for (const [kind, file] of [
    ['fix', 'fix.patch'],
    ['partial', 'probes/partial.patch'],
    ['partial', 'probes/partial-2.patch'],
    ['overreach', 'probes/overreach.patch'],
  ] as const) {
    const code = search(JSON.stringify(file));
    expect((await capture(code, '--as', kind)).json.file).toBe(join(dir, file));
    expect(patched(join(dir, 'bug.patch'), join(dir, file))).toBe(code);
    expect(read('scratch/src/search.js')).toBe(BUGGY);
  }
  expect(readFileSync(join(app, 'src/search.js'), 'utf8')).toBe(CLEAN);
});

test('a capture that replaces a patch keeps the earlier one', async () => {
  const { dir, capture } = await started();
  const edits = [BUGGY, search('query'), search('query.toLowerCase()')];
  const backups: string[] = [];
  for (const code of edits) backups.push((await capture(code)).json.backup);
  expect([...backups.slice(1), join(dir, 'bug.patch')].map((patch) => patched(patch))).toEqual(edits);
  expect((await run(['capture', dir])).json.backup).toBeNull();
});

test("tests, notes and an editor's files stay in the scratch tree and out of the patch", async () => {
  const { scratch, read, capture } = await started();
  await capture(BUGGY);
  const beside = {
    'notes.txt': 'n',
    'src/.search.js.swp': CLEAN,
    'src/search.js~': CLEAN,
    'test/items.test.js': 't',
  };
  writeFiles(scratch, { ...beside, 'src/helper.js': 'export {};\n' });
  symlinkSync('someone@somewhere.1', join(scratch, 'src/.#search.js'));
  const { json } = await capture(search('query'), '--as', 'stub');
  expect(json).toMatchObject({ changed: ['src/helper.js', 'src/search.js'], ignored: Object.keys(beside) });
  for (const [path, text] of Object.entries(beside)) expect(read(`scratch/${path}`)).toBe(text);
  expect(existsSync(join(scratch, 'src/helper.js'))).toBe(false);
  expect(read('probes/stub.patch')).toContain('src/helper.js');
});

test('a missing scratch tree is made again from the bug', async () => {
  const { dir, scratch, read, capture } = await started();
  await capture(BUGGY);
  rmSync(scratch, { recursive: true });
  expect(await run(['capture', dir, '--as', 'stub'])).toMatchObject(failure('Edit it, then capture again'));
  expect(read('scratch/src/search.js')).toBe(BUGGY);
});

test('new writes over nothing, and names the hosts that there are', async () => {
  const dir = writeFiles(tempDir(), { 'case.yaml': 'mine' });
  expect(await run(['new', app, dir])).toMatchObject(failure('already holds files'));
  expect(await run(['new', 'no-such-host'], { cwd: dir })).toMatchObject(failure('task-report'));
  expect(readdirSync(dir)).toEqual(['case.yaml']);
});

test('a case finds its host from inside the app, and from behind a link', async () => {
  const own = writeFiles(join(tempDir(), 'app'), hostFiles());
  const deep = join(tempDir(), 'a', 'b');
  mkdirSync(deep, { recursive: true });
  const link = join(tempDir(), 'link');
  symlinkSync(deep, link);
  for (const args of [[], [join(link, 'case')]]) {
    const { dir, scratch } = (await run(['new', '.', ...args], { cwd: own })).json;
    writeFiles(scratch, { 'src/search.js': BUGGY });
    expect((await run(['capture', dir])).json).toMatchObject({ changed: ['src/search.js'], ignored: [] });
  }
});
