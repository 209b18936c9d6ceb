// Whose fault an attempt's end is, and which attempts are one solver's. test/evaluate.test.ts has the real runs.
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { CapReached } from '../../src/lab/agents/ledger/caps.ts';
import { SessionClock } from '../../src/lab/agents/session/clock.ts';
import { LaneEnded } from '../../src/lab/agents/session/ending.ts';
import { readDifficulty } from '../../src/lab/assessment/evaluate/difficulty.ts';
import { newAttempt, saveEvaluation } from '../../src/lab/assessment/evaluate/records.ts';
import { findSolver, isAsPlanned } from '../../src/lab/assessment/evaluate/solvers.ts';
import { createJob } from '../../src/lab/core/store/journal.ts';
import { openStore } from '../../src/lab/core/store/store.ts';
import { requireMemory } from '../../src/lab/engine/copy/bench.ts';
import { tempDir } from '../support/cli.ts';
import { writeFiles } from '../support/fixtures.ts';

describe("an attempt's ten minutes", () => {
  const FAULT = { fault: 'The provider answered 500.', isCharged: true, pauseMs: 0 };
  let clock: SessionClock;
  beforeEach(() => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
    clock = new SessionClock(10);
    clock.start();
    call(5, 'answered');
  });
  afterEach(() => void vi.useRealTimers());
  const pass = (seconds: number) => vi.advanceTimersByTime(seconds * 1000);
  function call(seconds: number, end?: Parameters<ReturnType<SessionClock['onCall']>>[0]) {
    const ended = clock.onCall();
    pass(seconds);
    if (end) ended(end);
  }
  const ending = () => clock.signal.reason?.ending;

  test('end it when the solver has used them, also in the middle of a call that is then answered', () => {
    pass(590);
    call(20, 'answered');
    expect(ending()).toBe('time_cap');
  });

  test.each([0, 590])('are not its doing when the provider hangs from second %i', (seconds) => {
    pass(seconds);
    call(600);
    expect(ending()).toBe('provider_fault');
  });

  test('leave out the time of failed calls', () => {
    call(500, { ...FAULT, pauseMs: 50_000 });
    call(5, 'answered');
    pass(589 + 50);
    expect(ending()).toBeUndefined();
    pass(2);
    expect(clock.causeOf(clock.signal.reason)).toMatchObject({ ending: 'time_cap' });
  });

  test("a limit that failed calls have used up is the provider's fault", () => {
    const budget = new CapReached({ cap: 'lane', limit: 1, settled: 0, reserved: 1, open: 0 }, 1);
    const steps = new LaneEnded('step_cap', '');
    const endings = () => [budget, steps].map((error) => clock.causeOf(error).ending);
    expect(endings()).toEqual([undefined, 'step_cap']);
    call(1, FAULT);
    expect(endings()).toEqual(['provider_fault', 'provider_fault']);
    call(1, 'answered');
    expect(endings()).toEqual(['provider_fault', 'step_cap']);
  });
});

test("difficulty is pooled by a model and its settings, and not by the model's name in the settings", async () => {
  const store = await openStore(tempDir());
  onTestFinished(() => store.db.close());
  async function evaluated(name: string, settings: object, outcome: 'resolved' | 'unresolved') {
    const models = { [name]: { preset: 'vllm', usd_per_million: { input: 0, output: 0 }, ...settings } };
    writeFiles(store.dir, { 'settings.yaml': stringify({ version: 1, models }) });
    const solver = await findSolver(store, name, {});
    const id = await createJob(store, 'evaluate', '');
    const attempts = [{ ...newAttempt(1, 'case', name), outcome, patch: '0'.repeat(64) }];
    await saveEvaluation(store, { id, plan: { solvers: [{ name, setup: solver.setup }] }, attempts });
    return solver;
  }
  const first = await evaluated('old name', { model: 'big' }, 'resolved');
  await evaluated('mine', { model: 'big' }, 'resolved');
  await evaluated('mine', { model: 'small' }, 'unresolved');
  const shorter = await evaluated('short', { model: 'big', context_tokens: 4096 }, 'unresolved');
  expect(await readDifficulty(store, 'case')).toEqual([
    { solver: 'mine (big)', resolved: 2, attempts: 2 },
    { solver: 'mine (small)', resolved: 0, attempts: 1 },
    { solver: 'short', resolved: 0, attempts: 1 },
  ]);
  expect([isAsPlanned(shorter, first.setup), isAsPlanned(first, { agent: 'bash', model: 'big' })]).toEqual([
    false,
    true,
  ]);
});

test("an app that fills Node's heap is told so", () => {
  const log = Buffer.from(
    'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n',
  );
  expect(() => requireMemory({ memory: false }, 'The app', log)).toThrow('The app ran out of memory');
});
