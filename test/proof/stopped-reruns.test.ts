// What the lists say once a later run has ended with no verdict.
import { afterAll, expect, test } from 'vitest';
import { labCalls } from '../../src/lab/api/calls.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { createJob, endJob } from '../../src/lab/core/store/journal.ts';
import { bindJob } from '../../src/lab/proof/qualify/history.ts';
import { readCase } from '../../src/lab/source/case/case.ts';
import { findHost } from '../../src/lab/source/host/registry.ts';
import { tempDir } from '../support/cli.ts';
import { hostFiles, writeFiles, writeTinyCase } from '../support/fixtures.ts';

const lab = await openLab(tempDir());
afterAll(() => lab.close());
const calls = labCalls(lab);

/** With no result, its process was killed. */
async function ended(kind, subject, result?) {
  const job = await createJob(lab, kind, subject);
  if (result) await endJob(lab, job, 'finished', result);
  else await lab.db.query(`UPDATE jobs SET status = 'interrupted' WHERE id = ?`, job);
  return job;
}

test('a stopped run hides no verdict on the same bytes, and a later rejection counts', async () => {
  const tiny = writeTinyCase(tempDir());
  const dir = await calls.openCase(tiny.case);
  async function ran(verdict?, profile = 'admission') {
    const job = await ended('qualify', dir, verdict && { verdict });
    await bindJob(lab, job, await readCase(dir), await findHost(lab, tiny.app), profile);
    return job;
  }
  async function shown() {
    const [{ last, undecided, exportable }] = await calls.summariseCases([dir]);
    const { verdict } = (await calls.listCases()).find((row) => row.dir === dir);
    expect(last.verdict).toBe(verdict);
    return { verdict, job: last.job, undecided, exportable };
  }

  const job = await ran('qualified');
  for (const verdict of ['incomplete', undefined]) {
    const undecided = await ran(verdict);
    expect(await shown()).toEqual({ verdict: 'qualified', job, undecided, exportable: true });
  }
  const rejection = await ran('rejected', 'quick');
  expect(await shown()).toEqual({ verdict: 'rejected', job: rejection, undecided: null, exportable: false });
  await ran('incomplete');
  expect(await shown()).toMatchObject({ verdict: 'rejected', job: rejection, exportable: false });

  writeFiles(dir, { 'report.md': 'Other bytes.\n' });
  await ran('incomplete');
  expect(await shown()).toMatchObject({ verdict: 'incomplete', undecided: null, exportable: false });
});

test('a stopped baseline hides no earlier one of the same host, and a later failure counts', async () => {
  const dir = writeFiles(tempDir(), hostFiles());
  await calls.pinHost({ dir, detect: false });
  const taken = async (...codes) =>
    ended('baseline', 'fruit', {
      id: (await findHost(lab, 'fruit')).id,
      reasons: codes.map((code) => ({ code })),
    });
  const shown = async () => (await calls.listHosts()).find(({ name }) => name === 'fruit');

  const job = await taken();
  const cancelled = await taken('cancelled');
  expect(await shown()).toMatchObject({ job, stopped: cancelled, current: true });
  const killed = await ended('baseline', 'fruit');
  expect(await shown()).toMatchObject({ job, stopped: killed, current: true });
  const failure = await taken('no_tests_ran');
  expect(await shown()).toMatchObject({ job: failure, stopped: null });

  await calls.pinHost({ dir: writeFiles(dir, { 'src/new.js': '' }), detect: false });
  const ofNewTree = await taken('cancelled');
  expect(await shown()).toMatchObject({ job: ofNewTree, stopped: null });
});
