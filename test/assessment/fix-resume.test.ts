// A fix that is really stopped, and the same command given again.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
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
  'a fix goes on after a kill, a spend cap and Ctrl-C, also in another folder, and pays for no stage, try or edit twice',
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
          if (fixerTasks.push(task) > 1) return yield handIn();
          yield write({ [`app/${FILE}`]: search(RIGHT, 'debugger;\n') });
          yield handIn();
          yield write({ [`app/${FILE}`]: search(RIGHT) });
          yield HANG;
        },
        *validator() {
          if (validations++) yield* stages.validator();
          else yield HANG;
        },
      },
    });
    const out = join(tempDir(), 'fix');
    const fix = ({ budget = '1', dir = out } = {}) =>
      start('fix', kase, '--model', 'model', '--budget', budget, '--out', dir);
    const calls = () => ROLES.map((role) => provider.sentTo(role).length);
    const until = (running, isDue: () => unknown) =>
      vi.waitUntil(() => isDue() || running.child.exitCode !== null, 240_000);

    const killed = fix();
    await until(killed, () => provider.sentTo('fixer').length === 4);
    killed.child.kill('SIGKILL');
    await killed.done;
    provider.forget();

    // This job ends before its fixer does anything, and still writes the edit that was never submitted.
    const capped = await fix({ budget: '0.0001' }).done;
    expect(capped.json.outcome, capped.stderr).toBe('spend_cap');
    const patch = readFileSync(join(out, 'fix.patch'), 'utf8');
    expect(patch).toContain(FILE);
    expect(patch).not.toContain('debugger');

    const cancelled = fix();
    await until(cancelled, () => validations);
    cancelled.child.kill('SIGINT');
    expect(reached(await cancelled.done)).toEqual(['analyse fix tests audit']);
    expect(fixerTasks[1]).toMatch(/Refused\. Tries left: 2\.[^]*debugger[^]*# Your unsubmitted edit/);
    expect((await cancelled.done).json.dir).toBe(capped.json.dir);
    expect(calls()).toEqual([1, 5, 2, 1, 0]);
    provider.forget();

    writeFileSync(join(out, 'notes.txt'), 'mine');
    expect((await fix().done).json.error).toContain('Give a new folder as --out');
    const other = join(tempDir(), 'other');
    const result = await fix({ dir: other }).done;
    const { outcome, passes, resumedJobs, settledUsd } = result.json;
    expect([outcome, reached(result)], result.stderr).toEqual(['approved', [ALL_STAGES]]);
    expect(calls()).toEqual([1, 5, 2, 2, 1]);
    expect(passes[0].fix.tries).toEqual([[expect.stringContaining('debugger')], []]);
    expect(resumedJobs).toHaveLength(3);
    expect(result.stderr).toContain(`Going on with the fix ${resumedJobs[0]}.`);
    // Nine of the eleven calls were answered.
    expect(settledUsd).toBeCloseTo(9 * 0.00014, 6);
    expect(readdirSync(other).sort()).toEqual(['fix.patch', 'report.json', 'report.md', 'tests.patch']);
    expect(readFileSync(join(other, 'fix.patch'), 'utf8')).toBe(patch);
    expect(readFileSync(join(out, 'report.md'), 'utf8')).toContain('cancelled:');
    expect(readFileSync(join(other, 'report.md'), 'utf8')).toContain('approved:');
    expect(readFileSync(join(other, 'tests.patch'), 'utf8')).toContain('finds APPLE');

    // It has finished, so the command starts anew, and may not write over the result.
    expect((await fix({ dir: other }).done).json.error).toContain('already holds files');
  },
);
