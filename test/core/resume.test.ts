// How a job finds the earlier jobs of its work, and what it reads back from them.
import { expect, onTestFinished, test } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { openCheckpoints, runOnce } from '../../src/lab/core/job/checkpoints.ts';
import { runJob } from '../../src/lab/core/job/job.ts';
import { runResumableJob } from '../../src/lab/core/job/resume.ts';
import { stopOrFailure, Stopped } from '../../src/lab/core/job/stop.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { keyOf } from '../../src/lab/core/util/hash.ts';
import { tempDir } from '../support/cli.ts';

async function newLab() {
  const lab = await openLab(tempDir());
  onTestFinished(() => lab.close());
  return lab;
}

const work = (input: string, fresh = false) => ({
  ...{ kind: 'fix' as const, subject: 'x', key: keyOf(input), fresh },
  isFinished: ({ isDone }) => isDone,
});

test('a job resumes only the unfinished jobs with its key, back to the last fresh start', async () => {
  const lab = await newLab();
  const run = (input: string, { isDone = false, fresh = false } = {}) =>
    runResumableJob(lab, work(input, fresh), {}, async ({ id, resumedJobs }) => ({
      id,
      resumedJobs,
      isDone,
    }));
  const first = await run('a');
  expect((await run('b')).resumedJobs).toEqual([]);
  const second = await run('a');
  expect((await run('a', { isDone: true })).resumedJobs).toEqual([first.id, second.id]);
  expect((await run('a')).resumedJobs).toEqual([]);
  const fresh = await run('a', { fresh: true });
  expect([fresh.resumedJobs, (await run('a')).resumedJobs]).toEqual([[], [fresh.id]]);
});

test('a step of a failed job is not run again, and one that ended after a stop is', async () => {
  const lab = await newLab();
  const result = { files: treeOf({ 'a.js': 'one' }), list: [{ tree: treeOf({}) }] };
  const stop = new AbortController();
  const stopped = runResumableJob(lab, work('a'), { signal: stop.signal }, async (job) => {
    const checkpoints = await openCheckpoints(job);
    await runOnce(checkpoints, 'whole', async () => result);
    return runOnce(checkpoints, 'cut short', async () => (stop.abort(), { isDone: true }));
  });
  await expect(stopped).rejects.toThrow(Stopped);

  await runResumableJob(lab, work('a'), {}, async (job) => {
    const checkpoints = await openCheckpoints(job);
    expect(await runOnce(checkpoints, 'whole', () => Promise.reject(new Error('ran again')))).toEqual(result);
    expect(await checkpoints.load('cut short')).toBeUndefined();
    return { isDone: true };
  });
});

test('whatever a stopped job throws, the stop is the cause', async () => {
  const stop = new AbortController();
  const stopped = runJob(
    await newLab(),
    { kind: 'fix', subject: 'x' },
    { signal: stop.signal },
    async (job) => {
      const thrown = new RangeError('The process was killed.');
      expect(stopOrFailure(job, thrown, RangeError)).toBe(thrown);
      expect(() => stopOrFailure(job, thrown, TypeError)).toThrow(thrown);
      stop.abort();
      expect(stopOrFailure(job, thrown, RangeError)).toBeInstanceOf(Stopped);
      throw thrown;
    },
  );
  await expect(stopped).rejects.toThrow(Stopped);
  expect.assertions(4);
});
