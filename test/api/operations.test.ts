// Rules that hold for the CLI and the screens alike, because both call one operation.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { reserve } from '../../src/lab/agents/ledger/ledger.ts';
import { labCalls } from '../../src/lab/api/calls.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { appendEntries, createJob, endJob } from '../../src/lab/core/store/journal.ts';
import { sha256 } from '../../src/lab/core/util/hash.ts';
import { packagePath } from '../../src/lab/core/util/package.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { writeTinyCase } from '../support/fixtures.ts';

async function bothFaces() {
  const { home, run } = workspace();
  const lab = await openLab(home);
  onTestFinished(() => lab.close());
  return { lab, run, calls: labCalls(lab) };
}

test('neither captures into a shipped case of the catalog', async () => {
  const { run, calls } = await bothFaces();
  const name = 'daily-counts-time-zone';
  const refusal = 'A case of the catalog cannot be edited. Make a copy of it.';
  expect(await run(['capture', name, '--as', 'stub'])).toMatchObject({ code: 2, json: { error: refusal } });
  await expect(calls.capture(name, 'stub')).rejects.toThrow(refusal);
  expect(existsSync(packagePath('cases', name, 'scratch'))).toBe(false);
});

test('neither shows an unknown job as one that cost nothing', async () => {
  const { run, calls } = await bothFaces();
  const refusal = 'This workspace has no job feed.';
  expect((await run(['ledger', '--job', 'feed'])).json).toEqual({ error: refusal });
  await expect(calls.readLedger('feed')).rejects.toThrow(refusal);
});

test('both write the same CSV, in which a call whose job has ended is uncertain', async () => {
  const { lab, run, calls } = await bothFaces();
  const job = await createJob(lab, 'design', 'a topic');
  const account = { job, purpose: 'test', jobCap: 1e9 };
  await reserve(lab, account, { model: 'm', micros: 8000 }, new AbortController().signal);
  await endJob(lab, job, 'failed', null);
  const [fromScreen, fromCli] = [join(tempDir(), 'a.csv'), join(tempDir(), 'b.csv')];
  await calls.saveLedger(fromScreen, false);
  await run(['ledger', '--csv', fromCli]);
  expect(readFileSync(fromScreen, 'utf8')).toContain(',uncertain,');
  expect(readFileSync(fromCli, 'utf8')).toBe(readFileSync(fromScreen, 'utf8'));
});

test('only the report that was shown is approved', async () => {
  const { calls } = await bothFaces();
  const dir = writeTinyCase(tempDir()).case;
  const report = async () => (await calls.readCase(dir)).report;
  await expect(calls.approveReport(dir, sha256('another text'))).rejects.toThrow(/has changed since/);
  expect((await report()).approved).toBe(false);
  await calls.approveReport(dir, (await report()).sha256);
  expect((await report()).approved).toBe(true);
});

test('a job is listed under the title of its case, its race or its topic', async () => {
  const { lab, calls } = await bothFaces();
  const imported = join(lab.dir, 'imports', 'abc');
  const dir = await calls.openCase(writeTinyCase(imported).case);
  const [{ title }] = (await calls.listCases()).filter((each) => each.dir === dir);
  await createJob(lab, 'qualify', dir);
  await createJob(lab, 'grade', join(imported, 'export'));
  await createJob(lab, 'grade', '/elsewhere/an-export');
  await createJob(lab, 'design', 'dates/times');
  const race = await createJob(lab, 'race', '/specs/a.yaml');
  await appendEntries(lab, race, [{ seq: 1, at: 1, type: 'race_planned', title: 'A race' } as never]);
  const { jobs, total } = await calls.listJobs(10);
  expect(jobs.map((job) => job.title)).toEqual(['A race', 'dates/times', 'an-export', title, title]);
  expect([total, title === 'case']).toEqual([5, false]);
});
