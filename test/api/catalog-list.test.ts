// The catalog keeps a digest of each case. What it lists must be what reading every case whole gives.
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { readCatalog, summariseCaseFolders } from '../../src/lab/api/operations/case-summaries.ts';
import { createJob, endJob } from '../../src/lab/core/store/journal.ts';
import { bindJob } from '../../src/lab/proof/qualify/history.ts';
import { readCase } from '../../src/lab/source/case/case.ts';
import { findCase, hostOfCase, rememberCase } from '../../src/lab/source/case/library.ts';
import { MODELS_CODE } from '../../src/lab/source/host/model-mark.ts';
import { tempDir } from '../support/cli.ts';
import { writeFiles, writeTinyCase } from '../support/fixtures.ts';

/** A case that has qualified, and that the catalog has listed once. */
async function listedCase() {
  const lab = await openLab(tempDir());
  onTestFinished(() => lab.close());
  const tiny = writeTinyCase(tempDir());
  const place = await findCase(lab, tiny.case);
  const { dir } = place;
  await rememberCase(lab, dir);
  async function qualifyAs(verdict: string) {
    const job = await createJob(lab, 'qualify', dir);
    await bindJob(lab, job, await readCase(dir), await hostOfCase(lab, place), 'admission');
    await endJob(lab, job, 'finished', { verdict });
  }
  await qualifyAs('qualified');
  const listed = async () => (await readCatalog(lab)).find((each) => each.dir === dir);
  expect(await listed()).toMatchObject({ exportable: true, raced: false, problem: null });
  return { lab, dir, host: tiny.app, listed, qualifyAs, cache: join(lab.dir, 'cache', 'cases.json') };
}

type Listed = Awaited<ReturnType<typeof listedCase>>;
const CHANGED = { exportable: false, last: { current: false } };

test.each<[string, (listed: Listed) => unknown, object]>([
  ['nothing', () => undefined, { exportable: true }],
  ['a note beside the case', ({ dir }) => writeFiles(dir, { 'notes.md': 'a' }), { exportable: true }],
  ['an edit', ({ dir }) => appendFileSync(join(dir, 'report.md'), '.'), CHANGED],
  ['a new check in a folder', ({ dir }) => writeFiles(dir, { 'checks/more/a.ts': '' }), CHANGED],
  ['a removed probe', ({ dir }) => rmSync(join(dir, 'probes/stub.patch')), CHANGED],
  ['an ignored probe', ({ dir }) => writeFiles(dir, { 'probes/.gitignore': 'stub.patch' }), CHANGED],
  ['an edit of the host', ({ host }) => writeFiles(host, { 'src/new.js': '' }), CHANGED],
  ['a later rejection', ({ qualifyAs }) => qualifyAs('rejected'), { standing: 'rejected' }],
  [
    "a model's mark",
    ({ dir }) => appendFileSync(join(dir, 'case.yaml'), `\n${MODELS_CODE}`),
    { raced: true },
  ],
  [
    'a broken link',
    ({ dir }) => symlinkSync('nowhere', join(dir, 'checks/link.ts')),
    { problem: expect.stringContaining('link.ts') },
  ],
  ['damage to the digests', ({ cache }) => writeFileSync(cache, '{"version":'), { exportable: true }],
  ['digests that cannot be written', ({ cache }) => (rmSync(cache), mkdirSync(cache)), { exportable: true }],
])('after %s, the catalog lists a case as it now is', async (_, change, expected) => {
  const kase = await listedCase();
  await change(kase);
  const [whole] = await summariseCaseFolders(kase.lab, [kase.dir]);
  expect(whole).toMatchObject(expected);
  expect([await kase.listed(), await kase.listed()]).toEqual([whole, whole]);
});

test('a case that has not changed is listed from its digest', async () => {
  const { cache, listed } = await listedCase();
  writeFileSync(cache, readFileSync(cache, 'utf8').replaceAll('"title":"', '"title":"Kept: '));
  expect((await listed())?.title).toMatch(/^Kept: /);
});
