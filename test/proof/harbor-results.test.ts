// Reading a Harbor job's folder. test/interop reads the ones that Harbor has just written.
import { readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/lab/core/tree/limits.ts';
import { readHarborJob } from '../../src/lab/proof/export/formats/harbor-results.ts';
import { tempDir } from '../support/cli.ts';
import { RIGHT_FIX, writeFiles, type Files } from '../support/fixtures.ts';

const REAL = JSON.parse(readFileSync(join(import.meta.dirname, '../fixtures/harbor/result.json'), 'utf8'));
const PATCH = 'artifacts/logs/artifacts/model.patch';
const result = (changes: object = {}) => JSON.stringify({ ...REAL, ...changes });
const jobOf = (files: Files) => writeFiles(tempDir(), files);

test('a trial gives its task, reward, time and patch, and one with no result is unfinished', async () => {
  const dir = jobOf({
    'a/result.json': result(),
    [`a/${PATCH}`]: RIGHT_FIX,
    'b/config.json': '{}',
    'notes/x': '',
  });
  const { trials, unfinished } = await readHarborJob(dir);
  expect(unfinished).toEqual(['b']);
  expect(trials).toEqual([
    {
      task: 'fruit-0d1f273e5990',
      trial: REAL.trial_name,
      agent: 'oracle',
      reward: 1,
      startedAt: Date.parse(REAL.started_at),
      endedAt: Date.parse(REAL.finished_at),
      agentMs: 456,
      tokens: {},
      patch: Buffer.from(RIGHT_FIX),
      warnings: [],
    },
  ]);
});

test.each([
  ['AgentTimeoutError', REAL.agent_execution.finished_at, false, false],
  ['ApiRateLimitError', REAL.agent_execution.finished_at, true, false],
  ['SomethingNew', REAL.agent_execution.finished_at, true, false],
  ['VerifierTimeoutError', REAL.finished_at, true, true],
])('%s is laid at the right door', async (exception_type, occurred_at, infrastructure, inVerifier) => {
  const exception_info = { exception_type, exception_message: 'said', occurred_at };
  const { trials } = await readHarborJob(jobOf({ 'a/result.json': result({ exception_info }) }));
  expect(trials[0]?.exception).toEqual({ type: exception_type, message: 'said', infrastructure, inVerifier });
});

test('a link, a broken transcript or a broken result is left out alone, and a huge patch is refused', async () => {
  const dir = jobOf({
    'fix.patch': RIGHT_FIX,
    'a/result.json': result(),
    'a/artifacts/logs/artifacts/other': '',
    'b/result.json': result(),
    [`b/${PATCH}`]: '',
    'b/agent/trajectory.json': '{"steps": [',
    'c/result.json': result().slice(0, 99),
  });
  symlinkSync(join(dir, 'fix.patch'), join(dir, 'a', PATCH));
  truncateSync(join(dir, 'b', PATCH), LIMITS.handedInBytes + 1);
  const { trials, faults } = await readHarborJob(dir);
  expect(trials.map(({ patch, trajectory, warnings }) => [patch?.toString(), trajectory, warnings])).toEqual([
    [undefined, undefined, [expect.stringContaining('not a plain file')]],
    [
      expect.stringMatching(/^# Refused: .* is over/),
      undefined,
      [expect.stringContaining('trajectory.json')],
    ],
  ]);
  expect(faults).toEqual([expect.stringContaining('c/result.json is not JSON')]);
});

test.each([
  [{}, 'holds no trial'],
  [{ 'job/result.json': '{"n_total_trials": 1}' }, 'is a job, not a trial'],
  [{ 'a/result.json': result({ schema_version: 2 }) }, 'reads version 1'],
])('a folder that is no job of a known version is refused: %#', (files, why) =>
  expect(readHarborJob(jobOf(files))).rejects.toThrow(why),
);
