import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../../src/lab/core/store/store.ts';
import { hostFile, writeFiles, writeTinyCase } from '../../test/support/fixtures.ts';
import { checkInvariants } from './invariants.ts';
import { LabProcess } from './lab-process.ts';
import type { Soak } from './soak.ts';
import { describeResult, verdictAndCodes } from './workspace.ts';

/** The greatest number of copies that were running at one moment, over all jobs. */
export async function peakCopies({ db }: Store): Promise<number> {
  const steps = await db.query<{ step: number }>(
    `SELECT iif(type = 'copy_started', 1, -1) AS step FROM events e
     WHERE type IN ('copy_started', 'copy_ended') AND (type = 'copy_started' OR event ->> 'status' != 'dropped')
       AND NOT EXISTS (SELECT 1 FROM events WHERE job = e.job AND track = e.track AND event ->> 'status' = 'dropped')
     ORDER BY at, step`,
  );
  let running = 0;
  return Math.max(0, ...steps.map(({ step }) => (running += step)));
}

/**
 * The app and two commands open a new workspace at once, and want the same install, builds and baseline. All the
 * while the cache's limit is 0 and `clean` runs again and again, so a cache entry that a job does not lock is deleted while in use.
 */
export async function sharing(soak: Soak): Promise<void> {
  const { export: exported, fix } = await soak.admitted();
  const workspace = soak.newWorkspace();
  writeFiles(workspace.home, { 'settings.yaml': 'version: 1\ncache_gb: 0\n' });
  const file = hostFile({ build: 'cp -r src out', build_cache: ['.cache'], start: 'node out/server.js' });
  const { case: dir } = writeTinyCase(workspace.newFolder(), { host: { 'bugwalk.yaml': file } });

  const labProcess = new LabProcess(workspace);
  let isOver = false;
  const jobs = Promise.all([
    labProcess.admit(dir),
    workspace.run(['qualify', dir, '--quick']),
    workspace.run(['grade', exported, fix, '--sandbox', 'local']),
  ]).finally(() => (isOver = true));
  let cleans = 0;
  for (; !isOver; cleans++)
    await Promise.all([workspace.runOrThrow(['clean']), Promise.race([jobs, sleep(3000)])]);
  const [admission, quick, graded] = await jobs;
  const listed = await labProcess.calls.listJobs(10);

  const out = join(workspace.newFolder(), 'export');
  const [, ...exports] = await Promise.all([
    labProcess.calls.exportCase({ case: dir, out }),
    workspace.run(['export', dir, '--out', out]),
    workspace.run(['export', dir, '--out', out]),
  ]);
  await labProcess.close();

  const peak = await workspace.inStore(peakCopies);
  soak.figure(
    'the app, qualify, grade',
    [admission, quick.json, graded.json].map(verdictAndCodes).join(', '),
  );
  soak.figure('cleans meanwhile', cleans);
  soak.figure('most copies at once', peak);
  soak.report('at the end', [
    admission.verdict !== 'qualified' && `the app's admission gave ${JSON.stringify(admission)}`,
    ...[quick, graded, ...exports].map((ended) => ended.code !== 0 && describeResult(ended)),
    listed.jobs.filter(({ status }) => status === 'finished').length !== 3 &&
      'the app does not list all three jobs',
    peak > availableParallelism() && `${peak} copies ran at once`,
    ...(await checkInvariants(workspace, soak.engine)),
  ]);
}
