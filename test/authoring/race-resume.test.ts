// A race that is really stopped, and the same command given again.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { spendByLane } from '../../src/lab/api/operations/ledger.ts';
import { readRaceOrigin } from '../../src/lab/proof/export/origin.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { hostFiles, writeFiles } from '../support/fixtures.ts';
import { endings, racing } from '../support/race.ts';
import { noEngine } from '../support/sandbox.ts';
import { bash, call, saveProbes, SUBMIT, TINY, TINY_PROBES, TINY_SPEC, write } from '../support/scripts.ts';

const lab = workspace();
const spec = { host: writeFiles(tempDir(), hostFiles()), ...TINY_SPEC };
const HANG = { fault: 'hang' };
/** What one scripted reply costs. */
const REPLY_USD = 0.00014;

async function stopWhen(running, signal: NodeJS.Signals, isDue: () => boolean) {
  await vi.waitUntil(() => isDue() || running.child.exitCode !== null, 240_000);
  expect(running.child.kill(signal), running.stderr()).toBe(true);
  return running.done;
}

describe.skipIf(noEngine())('a stopped race', () => {
  test(
    'keeps its tries, files, submission, verdict and probes, and pays for none of them again',
    { tags: 'long' },
    async () => {
      const tasks: string[] = [];
      let filesAfterStop;
      const { start, race, provider } = await racing(
        lab,
        {
          a: {
            *author(task) {
              if (tasks.push(task) === 1) {
                yield SUBMIT;
                yield write(TINY);
                yield HANG;
              }
              filesAfterStop = yield bash('git diff --name-only; ls ../case');
              yield SUBMIT;
            },
            *probes() {
              yield* saveProbes(TINY_PROBES);
            },
          },
          quitter: { *author() {} },
        },
        spec,
      );
      const callsTo = (name) => provider.requests.filter(({ model }) => model === name).length;

      const first = start('--budget', '1');
      const cancelled = await stopWhen(
        first,
        'SIGINT',
        () => callsTo('a') === 3 && first.stderr().includes('gave_up'),
      );
      expect(endings(cancelled)).toEqual({ a: 'cancelled', quitter: 'gave_up' });
      provider.forget();

      const second = start('--budget', '1');
      await stopWhen(second, 'SIGKILL', () => second.stderr().includes('try 2: admission'));
      expect(tasks[1]).toMatch(/# Your last try\s+Try 1 was refused/);
      expect(filesAfterStop).toMatch(/src\/search\.js\s+case\.yaml\s+checks\s+report\.md/);
      const calls = provider.requests.length;

      const { json, stderr } = await race('--budget', '1');
      expect(endings({ json }), stderr).toEqual({ a: 'won', quitter: 'gave_up' });
      expect([provider.requests.length, callsTo('quitter')]).toEqual([calls, 3]);
      expect(stderr).toContain(`Going on with the race ${cancelled.json.job}.`);
      expect(json.resumedJobs).toEqual([cancelled.json.job, expect.any(String)]);
      expect(json.lanes[0].tries.map(({ number, accepted }) => [number, accepted])).toEqual([
        [1, false],
        [2, true],
      ]);
      expect(json.settledUsd).toBeCloseTo((calls - 1) * REPLY_USD, 6);
      expect(json.reservedUsd).toBe(cancelled.json.reservedUsd);

      const store = await openLab(lab.home);
      onTestFinished(() => store.close());
      const [delivered] = await store.db.query('SELECT buggy, case_id AS caseId, dir FROM origins');
      expect(await readRaceOrigin(store, delivered)).toMatchObject({
        spendUsd: json.settledUsd,
        models: [{ name: 'a', roles: ['author', 'referee', 'probe writer'] }, { name: 'quitter' }],
        race: { lanes: 2, tries: [{ stage: 'cheap tests' }, { stage: 'admission' }] },
      });
    },
  );

  test('counts its steps and spend against the same caps, starts anew once it has finished, and goes on with a larger budget', async () => {
    let hangAt = 3;
    const { start, race, provider } = await racing(
      lab,
      {
        a: {
          *author() {
            for (;;) yield provider.requests.length === hangAt ? HANG : call('no_such_tool');
          },
        },
      },
      spec,
    );
    const stopAtHang = (...flags) =>
      stopWhen(start(...flags), 'SIGINT', () => provider.requests.length === hangAt).finally(provider.forget);
    async function finish(...flags) {
      const before = provider.requests.length;
      const { json } = await race(...flags);
      return [json.lanes[0].ending, provider.requests.length - before, !!json.resumedJobs];
    }

    await stopAtHang('--budget', '1', '--steps', '5');
    expect(await finish('--budget', '1', '--steps', '4')).toEqual(['step_cap', 4, false]);
    expect(await finish('--budget', '1', '--steps', '5')).toEqual(['step_cap', 3, true]);

    hangAt = provider.requests.length + 1;
    const { json } = await stopAtHang('--budget', '1', '--steps', '5');
    expect(json.resumedJobs).toBeUndefined();
    // This has room for a call, but not beside the one that was left unanswered.
    const budget = (json.reservedUsd * 1.5).toFixed(4);
    expect(await finish('--budget', budget, '--steps', '5')).toEqual(['spend_cap', 0, true]);

    // The race's screen shows what the first job left uncertain beside the last job, which made no call.
    const store = await openLab(lab.home);
    onTestFinished(() => store.close());
    const [last] = await store.db.query("SELECT id FROM jobs WHERE kind = 'race' ORDER BY rowid DESC");
    expect(await spendByLane(store, last.id)).toEqual([
      { lane: 'a', settledUsd: 0, reservedUsd: json.reservedUsd },
    ]);

    const larger = ['--budget', '1', '--steps', '5', '--out', tempDir()];
    expect(await finish(...larger)).toEqual(['step_cap', 5, true]);
  });
});
