// How a job finds the earlier jobs of its work, and what it reads back from them.
import { expect, onTestFinished, test, vi } from 'vitest';
import { SessionClock } from '../../src/lab/agents/session/clock.ts';
import { msUsedBefore, withTimeJournal } from '../../src/lab/agents/session/earlier-use.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { cappedWork } from '../../src/lab/core/job/capped-work.ts';
import { openCheckpoints, runOnce } from '../../src/lab/core/job/checkpoints.ts';
import { runJob } from '../../src/lab/core/job/job.ts';
import { runResumableJob, claimWorkById } from '../../src/lab/core/job/resume.ts';
import { stopOrFailure, Stopped } from '../../src/lab/core/job/stop.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { keyOf } from '../../src/lab/core/util/hash.ts';
import { tempDir } from '../support/cli.ts';

async function newLab() {
  const lab = await openLab(tempDir());
  onTestFinished(() => lab.close());
  return lab;
}

const ENDINGS = { isFinished: ({ isDone }) => isDone, isOutOfBudget: ({ isCapped }) => !!isCapped };
const work = (input: string, fresh = false, terms = {}) => ({
  ...{ kind: 'fix' as const, subject: 'x', key: keyOf(input), fresh },
  ...cappedWork({ caps: [1], ...terms }, ENDINGS),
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

test('work that a cap on spend ended goes on only if a cap is now larger', async () => {
  const lab = await newLab();
  const run = (caps: number[], isCapped = true) =>
    runResumableJob(lab, work('a', false, { caps }), {}, async ({ id, resumedJobs }) => ({
      id,
      resumedJobs,
      isDone: true,
      isCapped,
    }));
  await run([2, 1]);
  expect((await run([2, 1])).resumedJobs).toEqual([]);
  const smaller = await run([1, 1]);
  expect(smaller.resumedJobs).toEqual([]);
  const larger = await run([2, 1]);
  expect((await run([2, 2], false)).resumedJobs).toEqual([smaller.id, larger.id]);
  expect((await run([9, 9])).resumedJobs).toEqual([]);
});

test('runs of the same work go side by side, and each is resumed once, first by a job with its folder', async () => {
  const lab = await newLab();
  const run = (out: string, meanwhile = async (): Promise<unknown> => undefined, isDone = false) =>
    runResumableJob(lab, work('a', false, { out }), {}, async ({ id, resumedJobs }) => ({
      id,
      resumedJobs,
      isDone,
      inner: await meanwhile(),
    }));
  const first = await run('one', () => run('two'));
  expect([first.resumedJobs, first.inner.resumedJobs]).toEqual([[], []]);
  expect((await run('one', undefined, true)).resumedJobs).toEqual([first.id]);

  // Neither of these jobs ends until both have begun.
  let begun = 0;
  const meet = () => (begun++, vi.waitUntil(() => begun === 2, 60_000));
  const together = await Promise.all([run('three', meet), run('three', meet)]);
  expect(together.flatMap(({ resumedJobs }) => resumedJobs)).toEqual([first.inner.id]);
});

test('work that may not run twice is refused while it runs, by its key and by its id, unless it is fresh', async () => {
  const lab = await newLab();
  const sole = (fresh = false) => ({ ...work('a', fresh), whenRunning: (id: string) => `${id} runs` });
  const ids = async ({ id, resumedJobs }) => ({ id, resumedJobs });
  const byId = (id: string) => claimWorkById(lab, id, sole(), ({ start }) => start('x', {}, ids));
  const first = await runResumableJob(lab, sole(), {}, async (job) => {
    await expect(runResumableJob(lab, sole(), {}, ids)).rejects.toThrow(`${job.id} runs`);
    await expect(byId(job.id)).rejects.toThrow(`${job.id} runs`);
    expect((await runResumableJob(lab, sole(true), {}, ids)).resumedJobs).toEqual([]);
    return ids(job);
  });
  expect((await byId(first.id)).resumedJobs).toEqual([first.id]);
});

test("a resumed job is charged the clock's time, without failed calls, a sleep or a last hang", async () => {
  const lab = await newLab();
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => void vi.restoreAllMocks());
  const run = (afterProgress: (progress: () => void) => void) =>
    runResumableJob(lab, work('a'), {}, async (job) => {
      const msUsed = await msUsedBefore(job);
      const clock = new SessionClock(30, { msUsed });
      const { emit } = withTimeJournal(job, () => clock.elapsedMs);
      const progress = () => emit({ type: 'lane_stage', lane: 'a', try: 1, stage: 'fix' });
      now += 60_000;
      clock.start();
      progress();
      const endCall = clock.onCall();
      now += 500_000;
      endCall({ fault: 'The provider answered 500.', isCharged: false, pauseMs: 8000 });
      now += 8000 + 5000;
      progress();
      now += 900_000;
      afterProgress(progress);
      clock.stop();
      return { isDone: false, msUsed };
    });
  const hang = () => undefined;
  function wake(progress: () => void) {
    const date = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 900_000);
    progress();
    date.mockRestore();
  }
  const used = [await run(hang), await run(wake), await run(hang)].map(({ msUsed }) => msUsed);
  expect(used).toEqual([0, 5000, 10_000]);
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
