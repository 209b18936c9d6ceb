import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../../src/lab/core/store/store.ts';
import { hostFile, writeFiles, writeTinyCase } from '../../test/support/fixtures.ts';
import { App } from './app.ts';
import { gist, told } from './ground.ts';
import { faultsAfter } from './invariants.ts';
import type { Soak } from './soak.ts';

/** The most copies that were running at one moment, over all jobs. */
export async function mostCopies({ db }: Store): Promise<number> {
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
 * while the cache's limit is 0 and `clean` runs again and again, so whatever is not held goes from under them.
 */
export async function sharing(soak: Soak): Promise<void> {
  const { export: exported, fix } = await soak.admitted();
  const ground = soak.ground();
  writeFiles(ground.home, { 'settings.yaml': 'version: 1\ncache_gb: 0\n' });
  const file = hostFile({ build: 'cp -r src out', build_cache: ['.cache'], start: 'node out/server.js' });
  const { case: dir } = writeTinyCase(ground.folder(), { host: { 'bugwalk.yaml': file } });

  const app = new App(ground);
  let isOver = false;
  const jobs = Promise.all([
    app.admit(dir),
    ground.run(['qualify', dir, '--quick']),
    ground.run(['grade', exported, fix, '--sandbox', 'local']),
  ]).finally(() => (isOver = true));
  let cleans = 0;
  for (; !isOver; cleans++) await Promise.all([ground.must(['clean']), Promise.race([jobs, sleep(3000)])]);
  const [admission, quick, graded] = await jobs;
  const listed = await app.calls.listJobs(10);

  const out = join(ground.folder(), 'export');
  const [, ...exports] = await Promise.all([
    app.calls.exportCase({ case: dir, out }),
    ground.run(['export', dir, '--out', out]),
    ground.run(['export', dir, '--out', out]),
  ]);
  await app.close();

  const most = await ground.inStore(mostCopies);
  soak.figure('the app, qualify, grade', [admission, quick.json, graded.json].map(gist).join(', '));
  soak.figure('cleans meanwhile', cleans);
  soak.figure('most copies at once', most);
  soak.report('at the end', [
    admission.verdict !== 'qualified' && `the app's admission gave ${JSON.stringify(admission)}`,
    ...[quick, graded, ...exports].map((ended) => ended.code !== 0 && told(ended)),
    listed.jobs.filter(({ status }) => status === 'finished').length !== 3 &&
      'the app does not list all three jobs',
    most > availableParallelism() && `${most} copies ran at once`,
    ...(await faultsAfter(ground, soak.engine)),
  ]);
}
