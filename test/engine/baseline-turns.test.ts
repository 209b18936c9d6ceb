import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { runJob } from '../../src/lab/core/index.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { prepareBench } from '../../src/lab/engine/baseline/prepare.ts';
import { chooseSandbox } from '../../src/lab/engine/sandbox/backends.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { tempDir } from '../support/cli.ts';
import { hostFile, hostFiles, NODE_TEST } from '../support/fixtures.ts';

test('of several jobs that start together on a new host, one takes the baseline for all', async () => {
  const lab = await openLab(tempDir());
  onTestFinished(() => lab.close());
  const runs = join(tempDir(), 'runs');
  const suite = { runner: 'junit', server: 'lab', command: `echo >> '${runs}'; ${NODE_TEST} test/*.js` };
  const host = hostOf(treeOf(hostFiles()), Buffer.from(hostFile({ suite })), 'bugwalk.yaml');
  const sandbox = await chooseSandbox('local', { trusted: true });
  const passed = [];
  const prepare = () =>
    runJob(lab, { kind: 'baseline', subject: 'test' }, {}, async (job) => {
      passed.push((await prepareBench(job, host, sandbox)).baseline.passed.length);
      return {};
    });
  await Promise.all([prepare(), prepare(), prepare()]);
  expect(passed).toEqual([2, 2, 2]);
  expect(readFileSync(runs)).toHaveLength(3);
});
