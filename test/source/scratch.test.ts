// A case's scratch tree, when the host changes under it.
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { labCalls } from '../../src/lab/api/calls.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { runJob } from '../../src/lab/core/job/job.ts';
import { bindJob } from '../../src/lab/proof/qualify/history.ts';
import { readCase } from '../../src/lab/source/case/case.ts';
import { findHost } from '../../src/lab/source/host/registry.ts';
import { tempDir } from '../support/cli.ts';
import { BUGGY, caseFile, CLEAN, hostFiles, search, SERVER, writeFiles } from '../support/fixtures.ts';

const lab = await openLab(tempDir());
afterAll(() => lab.close());
const calls = labCalls(lab);

const MORE = '\n\n\nexport const LIMIT = 10;\n';
const NEWER = {
  'src/search.js': CLEAN + MORE,
  'src/server.js': `${SERVER}// newer\n`,
  'src/new/file.js': '1;\n',
};

async function started(files = {}) {
  const app = writeFiles(tempDir(), hostFiles({ 'src/gone.js': '0;\n', ...files }));
  const dir = await calls.newCase({ host: app, name: 'capitals' });
  const read = (path: string) => readFileSync(join(dir, path), 'utf8');
  return {
    app,
    dir,
    read,
    edit: (code: string) => writeFiles(dir, { 'scratch/src/search.js': code }),
    changeApp: () => rmSync(join(writeFiles(app, NEWER), 'src/gone.js')),
    changedLines: (patch: string) => read(patch).match(/^[-+] .*|^[-+]\w.*|^[-+]\/.*/gm),
  };
}

const lineOf = (code: string) => code.split('\n')[1];
const THE_BUG = [`-${lineOf(CLEAN)}`, `+${lineOf(BUGGY)}`];

test("the host's changes are merged into the scratch tree, and no patch undoes them", async () => {
  const { dir, read, edit, changeApp, changedLines } = await started();
  edit(BUGGY);
  changeApp();
  expect((await calls.listCaseFiles(dir)).uncaptured).toEqual(['src/search.js']);
  expect(read('scratch/src/search.js')).toBe(BUGGY);

  expect(await calls.capture(dir, 'bug')).toMatchObject({ changed: ['src/search.js'], ignored: [] });
  expect(changedLines('bug.patch')).toEqual(THE_BUG);
  expect(read('scratch/src/search.js')).toBe(BUGGY + MORE);
  expect([read('scratch/src/new/file.js'), existsSync(join(dir, 'scratch/src/gone.js'))]).toEqual([
    '1;\n',
    false,
  ]);
});

test('so are they under a probe', async () => {
  const { app, dir, read, edit, changedLines } = await started({ 'src/search.js': CLEAN + MORE });
  edit(BUGGY + MORE);
  await calls.capture(dir, 'bug');
  edit(search('query') + MORE);
  writeFiles(app, { ...NEWER, 'src/search.js': CLEAN + MORE.replace('10', '20') });
  await calls.capture(dir, 'stub');
  expect(changedLines('probes/stub.patch')).toEqual([`-${lineOf(BUGGY)}`, `+${lineOf(search('query'))}`]);
  expect(read('scratch/src/search.js')).toBe(BUGGY + MORE.replace('10', '20'));
});

test('where both changed a line, nothing is captured until the author has settled it', async () => {
  const { app, dir, read, edit } = await started();
  edit(BUGGY);
  const theirs = search('query.normalize().toLowerCase()');
  writeFiles(app, { 'src/search.js': theirs });
  await expect(calls.capture(dir, 'bug')).rejects.toThrow('where you have edited src/search.js');
  await expect(calls.capture(dir, 'bug')).rejects.toThrow('where you have edited src/search.js');
  expect(existsSync(join(dir, 'bug.patch'))).toBe(false);
  for (const side of [BUGGY, theirs]) expect(read('scratch/src/search.js')).toContain(lineOf(side));
  edit(search('query.normalize()'));
  expect((await calls.capture(dir, 'bug')).changed).toEqual(['src/search.js']);
});

test('an edit of a file that the app has dropped is kept, and not captured', async () => {
  const { dir, read, edit, changeApp } = await started();
  edit(BUGGY);
  writeFiles(dir, { 'scratch/src/gone.js': 'mine;\n' });
  changeApp();
  await expect(calls.capture(dir, 'bug')).rejects.toThrow('src/gone.js');
  expect((await calls.capture(dir, 'bug')).changed).toEqual(['src/search.js']);
  expect(read('scratch/src/gone.js.orig')).toBe('mine;\n');
});

test('a case that is moved to another workspace still knows what it began from', async () => {
  const { app, dir, edit } = await started();
  edit(BUGGY);
  const moved = join(tempDir(), 'case');
  cpSync(dir, moved, { recursive: true });
  writeFiles(moved, { 'case.yaml': caseFile({ host: app }) });
  writeFiles(app, { ...NEWER, 'src/search.js': CLEAN });
  const other = await openLab(tempDir());
  const captured = await labCalls(other)
    .capture(moved, 'bug')
    .finally(() => other.close());
  expect(captured.changed).toEqual(['src/search.js']);
});

test("an earlier release's scratch tree is known by the tree that its case has run on", async () => {
  const { app, dir, edit, changeApp, changedLines } = await started();
  rmSync(join(dir, 'scratch/.bugwalk-base.json'), { force: true });
  writeFiles(dir, { 'case.yaml': caseFile({ host: app }) });
  edit(BUGGY);
  const [kase, host] = [await readCase(dir), await findHost(lab, app)];
  await runJob(lab, { kind: 'qualify', subject: dir }, {}, ({ id }) =>
    bindJob(lab, id, kase, host, 'quick').then(() => ({})),
  );
  changeApp();
  await calls.capture(dir, 'bug');
  expect(changedLines('bug.patch')).toEqual(THE_BUG);
});
