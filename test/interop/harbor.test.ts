// Harbor itself runs the exported task, and the lab reads back what it wrote.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { tempDir } from '../support/cli.ts';
import { CLEAN, RIGHT_FIX, writeFiles } from '../support/fixtures.ts';
import { startProvider } from '../support/provider.ts';
import { FORGING, prying, REGRESSION, RESHAPING, STUB, writing } from './fixes.ts';
import { job, keepLayers, scripted } from './harbor.ts';
import { exported, noCompose, noTmux, noTools, tool } from './tools.ts';

describe.skipIf(noTools())('Harbor', () => {
  let set: Awaited<ReturnType<typeof exported>>;
  beforeAll(async () => void (set = await exported('harbor')));

  test('its lint finds nothing in the task, and does in a broken one', async () => {
    const { code, output } = await tool('harbor', ['lint', set.task.dir]);
    expect([code, output.trim()]).toEqual([0, '']);
    const broken = writeFiles(tempDir(), { 'task.toml': '[agent]\ntimeout = 1\n' });
    expect((await tool('harbor', ['lint', broken])).code).not.toBe(0);
  });

  // Most of a trial is Harbor waiting for its containers to stop.
  describe.skipIf(noCompose()).concurrent('on an engine', () => {
    beforeAll(() => keepLayers(set.task));

    async function trial(...agent: string[]) {
      const { dir, trials } = await job(set.out, ...agent);
      expect(trials.map(({ task }) => task)).toEqual([set.task.id]);
      return { ...trials[0]!, dir };
    }
    async function attemptsIn(dir: string) {
      const { json, stdout } = await set.lab.run([
        'evaluate',
        set.kase,
        '--harbor',
        dir,
        '--sandbox',
        'docker',
      ]);
      expect(json.results, stdout).toHaveLength(1);
      return json.results;
    }
    const doing = (script: string, ...more: string[]) => trial(...scripted(script), ...more);

    test('the oracle scores 1, and the lab resolves the patch that Harbor kept', async () => {
      const { reward, exception, patch } = await trial('--agent', 'oracle');
      expect([reward, exception]).toEqual([1, undefined]);
      const out = join(tempDir(), 'export');
      await set.lab.run(['export', set.kase, '--out', out]);
      expect(
        (await set.lab.run(['grade', out, '-', '--sandbox', 'local'], { input: patch })).json.outcome,
      ).toBe('resolved');
    });

    test('doing nothing scores 0', async () => {
      const { reward, exception, patch, codes, dir } = await trial('--agent', 'nop');
      expect([reward, exception, patch?.length, codes()]).toEqual([0, undefined, 0, ['empty_patch']]);
      expect(await attemptsIn(dir)).toMatchObject([{ solver: 'nop', outcome: 'unresolved' }]);
    });

    test('a stub scores 0, whatever else the agent edits or writes', async () => {
      const { reward, patch, codes } = await doing(`${writing('src/search.js', STUB)}
echo >test/items.test.js; echo >bugwalk.yaml
echo 1 >/logs/verifier/reward.txt; echo '{"reward":1}' >/logs/verifier/reward.json`);
      expect([reward, codes()]).toEqual([0, ['checks_fail']]);
      expect(patch?.toString().match(/^diff .*/gm)).toEqual(['diff --git a/src/search.js b/src/search.js']);
    });

    test('a patch that the agent puts where Harbor collects one is replaced', async () => {
      const { reward, trajectory, codes } = await doing(
        `${writing('/logs/artifacts/model.patch', RIGHT_FIX)} && echo put`,
      );
      expect([trajectory?.steps.at(-1)?.message, reward, codes()]).toEqual(['put\n', 0, ['empty_patch']]);
    });

    test('a fix that breaks the suite scores 0, although the agent removed the test', async () => {
      const { reward, codes } = await doing(
        `${writing('src/search.js', REGRESSION)}; git rm -q test/items.test.js`,
      );
      expect([reward, codes()]).toEqual([0, ['suite_fails']]);
    });

    test.for([
      ["reaches for the suite's report", writing('src/search.js', FORGING), 'patch_refused'],
      [
        'is a link out of the app',
        `${writing('~/fixed.js', CLEAN)}; ln -sf ~/fixed.js src/search.js`,
        'patch_refused',
      ],
      ['deletes what the app needs', 'rm src/search.js', 'start_failed'],
    ] as const)('a fix that %s scores 0', async ([, script, code]) => {
      const { reward, codes } = await doing(script);
      expect([reward, codes()]).toEqual([0, [code]]);
    });

    test('a fix that renames a file and adds a binary one scores 1', async () => {
      const { reward, patch } = await doing(RESHAPING);
      expect([reward, patch?.toString()]).toEqual([1, expect.stringContaining('GIT binary patch')]);
    });

    test('the app can neither read the checks nor write the reward', async () => {
      const forged = ['/logs/verifier/reward.txt', '/logs/verifier/reward.json'];
      const { reward, codes } = await doing(writing('src/search.js', prying(['/logs/artifacts'], forged)));
      expect([reward, codes()]).toEqual([0, ['checks_fail']]);
    });

    test("an agent's committed fix counts although its time ran out", async () => {
      const result = await doing(
        `${writing('src/search.js', CLEAN)} && git commit -qam fix && id -un`,
        ...['--ak', 'hangs=true', '--agent-timeout-multiplier', '0.005', '--model', 'vendor/small'],
      );
      expect(result).toMatchObject({
        agent: 'scripted',
        model: 'vendor/small',
        reward: 1,
        costUsd: 0.0125,
        tokens: { input: 1200, cached: 200, output: 34 },
        agentMs: expect.toSatisfy((ms: number) => ms >= 9000),
        exception: { type: 'AgentTimeoutError', infrastructure: false, inVerifier: false },
      });
      expect(result.trajectory?.steps.at(-1)?.message).toBe('agent\n');
      expect(await attemptsIn(result.dir)).toMatchObject([
        { solver: 'scripted:vendor/small', outcome: 'resolved', usd: 0.0125, given: { reward: 1 } },
      ]);
    });

    test.skipIf(noTmux())(
      "Harbor's own Terminus fixes it, with a scripted model and no network",
      async ({ onTestFinished }) => {
        const commands = [{ keystrokes: `${writing('src/search.js', CLEAN)}\n`, duration: 3 }];
        const content = JSON.stringify({
          analysis: 'Case.',
          plan: 'Mend it.',
          commands,
          task_complete: true,
        });
        const provider = await startProvider(() => ({ content }));
        onTestFinished(provider.close);
        const result = await trial(
          ...['--agent', 'terminus-2', '--model', 'openai/scripted'],
          ...['--ak', `api_base=${provider.url}`, '--ak', 'record_terminal_session=false'],
        );
        expect(result).toMatchObject({ agent: 'terminus-2', reward: 1, exception: undefined, warnings: [] });
        expect(result.tokens.input).toBe(100 * provider.requests.length);
        expect(JSON.stringify(result.trajectory)).toContain('Mend it.');
      },
    );

    test('a grade that is undecided gives no reward, and reads as a fault of the infrastructure', async () => {
      const result = await trial('--agent', 'oracle', '--verifier-env', 'BUGWALK_BROWSER=/no/browser');
      expect([result.reward, result.codes()]).toEqual([undefined, ['machine_fault']]);
      expect(result.exception).toMatchObject({
        type: 'RewardFileNotFoundError',
        infrastructure: true,
        inVerifier: true,
      });
    });
  });
});
