import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { summariseCases } from '../../src/lab/api/operations/case-summaries.ts';
import { applyCasePatches } from '../../src/lab/proof/qualify/files.ts';
import { captureEdit, makeScratchTree } from '../../src/lab/source/case/capture.ts';
import { caseOf, readCase } from '../../src/lab/source/case/case.ts';
import { findCase, hostOfCase } from '../../src/lab/source/case/library.ts';
import { withBug } from '../../src/lab/source/case/planted.ts';
import { tempDir } from '../support/cli.ts';
import { caseFile, writeFiles } from '../support/fixtures.ts';

const lab = await openLab(tempDir());
afterAll(() => lab.close());

const FILE = 'src/reports.js';
const PLANT = { shape: 'dropped-time-zone', file: FILE, function: 'dailyCounts', occurrence: 2 };

async function load(changes: object = {}, files = {}) {
  const text = caseFile({ host: 'task-report', plant: { ...PLANT, ...changes } });
  const dir = writeFiles(tempDir(), { 'case.yaml': text, ...files });
  const host = await hostOfCase(lab, await findCase(lab, dir));
  return { dir, host, kase: await withBug(lab, await readCase(dir), host, dir) };
}

test('the files of a planted case give its bug with no shape', async () => {
  const { kase, host } = await load();
  const shared = caseOf(kase.files, 'export');
  expect(shared.id).toBe(kase.id);
  expect(shared.file).toEqual({ ...kase.file, plant: undefined });
  const { trees } = await applyCasePatches(host, shared, 'quick');
  const clean = String(host.tree.get(FILE)?.bytes);
  expect(String(trees.buggy.get(FILE)?.bytes)).toBe(
    clean.replace('addDays(date, 1), timeZone)', 'addDays(date, 1))'),
  );
});

test.each([
  [{ shape: 'no-such' }, /shape no-such, which is not known/],
  [{ file: 'README.md' }, /not a source file of task-report/],
  [{ function: 'median' }, /no site of dropped-time-zone in median .* It fits line 40 in dailyCounts/],
  [{ occurrence: undefined }, /finds 2 sites[^]*occurrence: 2 {2}# line 41/],
  [{ occurrence: 3 }, /finds 2 sites/],
  [{ file: 'src/routes/tasks.js', function: undefined, occurrence: undefined }, /cannot leave tidy code/],
])('%j is refused', async (changes, message) => {
  await expect(load(changes)).rejects.toThrow(message);
});

test('a bug.patch beside it is refused', async () => {
  await expect(load({}, { 'bug.patch': '' })).rejects.toThrow('Remove one of them');
});

test('probes are captured from the planted tree, and a second bug is not', async () => {
  const { dir, host } = await load();
  await makeScratchTree(lab, dir, host);
  const buggy = readFileSync(join(dir, 'scratch', FILE), 'utf8');
  writeFiles(dir, { [`scratch/${FILE}`]: buggy.replace('addDays(date, 1))', "addDays(date, 1), 'CET')") });
  await expect(captureEdit(lab, dir, host, 'bug')).rejects.toThrow('gives this case its bug');
  const { file } = await captureEdit(lab, dir, host, 'stub');
  expect(readFileSync(file, 'utf8')).toContain('\n-    const end = startOfDay(addDays(date, 1));\n');
});

test('a catalog case on an app that has not been added says how to add it', async () => {
  expect(await summariseCases(lab, [await findCase(lab, 'umami-pageviews-time-zone')])).toMatchObject([
    { host: 'umami', needsHost: true, problem: expect.stringContaining('host add <folder> --name umami') },
  ]);
});
