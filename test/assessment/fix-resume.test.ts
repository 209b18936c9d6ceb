// A fix that is really stopped, and the same command given again.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { tempDir, workspace } from '../support/cli.ts';
import { RIGHT, withModels } from '../support/evaluating.ts';
import { hostFile, search, suiteFile, writeTinyCase } from '../support/fixtures.ts';
import { ALL_STAGES, handIn, reached, stagesFor } from '../support/pipeline.ts';
import { noEngine } from '../support/sandbox.ts';
import { write } from '../support/scripts.ts';

const FILE = 'src/search.js';
const TEST = "test('finds APPLE', async () => assert.deepEqual(await find('APPLE'), ['apple']));";
const HANG = { fault: 'hang' };
const ROLES = ['analyst', 'fixer', 'test-writer', 'validator', 'reviewer'];

test.skipIf(noEngine())(
  'a fix goes on after a kill and after Ctrl-C, and pays for no stage or try twice',
  async () => {
    const lab = workspace();
    const host = { 'bugwalk.yaml': hostFile({ lint: '! grep -n debugger src/*.js' }) };
    const kase = writeTinyCase(tempDir(), { host }).case;
    const stages = stagesFor({
      file: FILE,
      fixed: { [`app/${FILE}`]: search(RIGHT) },
      tested: { 'app/test/items.test.js': suiteFile(TEST) },
      title: 'finds APPLE',
    });
    const fixerTasks: string[] = [];
    let validations = 0;
    const { start, provider } = await withModels(lab, {
      model: {
        ...stages,
        *fixer(task) {
          if (fixerTasks.push(task) > 1) return yield* stages.fixer();
          yield write({ [`app/${FILE}`]: search(RIGHT, 'debugger;\n') });
          yield handIn();
          yield HANG;
        },
        *validator() {
          if (validations++) yield* stages.validator();
          else yield HANG;
        },
      },
    });
    const out = join(tempDir(), 'fix');
    const fix = () => start('fix', kase, '--model', 'model', '--budget', '1', '--out', out);
    const calls = () => ROLES.map((role) => provider.sentTo(role).length);
    const until = (running, isDue: () => unknown) =>
      vi.waitUntil(() => isDue() || running.child.exitCode !== null, 240_000);

    const killed = fix();
    await until(killed, () => provider.sentTo('fixer').length === 3);
    const refused = await fix().done;
    expect([refused.code, refused.json.error]).toEqual([
      2,
      expect.stringContaining('The same fix is running'),
    ]);
    killed.child.kill('SIGKILL');
    await killed.done;
    provider.forget();

    const cancelled = fix();
    await until(cancelled, () => validations);
    cancelled.child.kill('SIGINT');
    expect(reached(await cancelled.done)).toEqual(['analyse fix tests audit']);
    expect(fixerTasks[1]).toMatch(/Refused\. Tries left: 2\.[^]*debugger/);
    expect(calls()).toEqual([1, 5, 2, 1, 0]);
    provider.forget();

    const result = await fix().done;
    const { outcome, passes, resumedJobs, settledUsd, dir } = result.json;
    expect([outcome, reached(result)], result.stderr).toEqual(['approved', [ALL_STAGES]]);
    expect(calls()).toEqual([1, 5, 2, 2, 1]);
    expect(passes[0].fix.tries).toEqual([[expect.stringContaining('debugger')], []]);
    expect(resumedJobs).toHaveLength(2);
    expect(result.stderr).toContain(`Going on with the fix ${resumedJobs[0]}.`);
    // Nine of the eleven calls were answered.
    expect(settledUsd).toBeCloseTo(9 * 0.00014, 6);
    expect(dir).toBe((await cancelled.done).json.dir);
    expect(readFileSync(join(out, 'report.md'), 'utf8')).toContain('approved:');
    expect(readFileSync(join(out, 'tests.patch'), 'utf8')).toContain('finds APPLE');

    // It has finished, so the command starts anew, and may not write over the result.
    expect((await fix().done).json.error).toContain('already holds files');
  },
);
