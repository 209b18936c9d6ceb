// A case that holds a model's code runs in Docker, or locally when asked, wherever its folder has gone.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { draft } from '../../src/lab/authoring/race/draft.ts';
import { applyPatch } from '../../src/lab/core/patch/apply.ts';
import { recordOrigin } from '../../src/lab/core/store/origins.ts';
import { openStore } from '../../src/lab/core/store/store.ts';
import { writeFolder } from '../../src/lab/core/tree/folder.ts';
import { readCase } from '../../src/lab/source/case/case.ts';
import { holdsModelsCode } from '../../src/lab/source/case/models-code.ts';
import { markedPatch } from '../../src/lab/source/host/model-mark.ts';
import { findHost } from '../../src/lab/source/host/registry.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { copyOf, edit, noDocker } from '../support/exports.ts';
import { writeFiles, writeTinyCase } from '../support/fixtures.ts';

async function newStore() {
  const store = await openStore(tempDir());
  onTestFinished(() => store.db.close());
  return store;
}

/** In a workspace that has never seen the case, and whose default is local. */
async function expectNoLocalRun(dir: string) {
  const { code, json } = await workspace().run(['qualify', dir, '--quick'], { env: noDocker() });
  expect([code, json.error]).toEqual([2, expect.stringMatching(/a model's code.*--sandbox local/s)]);
}

test("a race's case, in another workspace and edited", async () => {
  const tiny = writeTinyCase(tempDir());
  const { files } = await readCase(tiny.case);
  const host = (await findHost(await newStore(), tiny.app))!;
  const { tree } = await applyPatch(host.tree, files.get('bug.patch')!.bytes, () => true);
  const work = { edit: { tree, changed: ['src/search.js'], ignored: [], refused: [] }, caseFiles: files };
  const moved = join(tempDir(), 'moved');
  await writeFolder(moved, (await draft(work, { behavior: '' }, host, tiny.app)).files);
  writeFiles(moved, { 'report.md': 'In my own words.\n' });
  await expectNoLocalRun(moved);
});

test("a case with a solver's patch as a probe, whatever its name", async () => {
  const tiny = writeTinyCase(tempDir());
  const stub = readFileSync(join(tiny.case, 'probes/stub.patch'));
  writeFiles(tiny.case, { 'probes/stub.patch': markedPatch(stub) });
  await expectNoLocalRun(tiny.case);
});

test('a case with no mark that the workspace knows, moved and edited', async () => {
  const store = await newStore();
  const holds = async (dir: string) => holdsModelsCode(store, dir, await readCase(dir));
  const raced = writeTinyCase(tempDir()).case;
  const moved = copyOf(raced);
  edit(join(moved, 'case.yaml'), (text) => text.replace(/^host: .*/m, 'host: ../elsewhere'));
  const stub = readFileSync(join(raced, 'probes/stub.patch'));
  const probed = writeFiles(copyOf(raced), { 'probes/stub-3f9c2a-7.patch': stub });
  expect([await holds(moved), await holds(probed)]).toEqual([false, false]);

  await store.db.query('PRAGMA foreign_keys = OFF');
  await store.db.query(
    `INSERT INTO jobs VALUES ('3f9c2a71b0de', 'evaluate', '', 'finished', 0, '', 0, 0, 0, NULL)`,
  );
  await store.db.query(`INSERT INTO evaluations VALUES ('3f9c2a71b0de', '{}')`);
  expect([await holds(moved), await holds(probed)]).toEqual([false, true]);
  const caseId = await store.blobs.putTree((await readCase(raced)).files);
  await recordOrigin(store, 'race', { buggy: '', caseId, dir: raced });
  expect(await holds(moved)).toBe(true);
});
