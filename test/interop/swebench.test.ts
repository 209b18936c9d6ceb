// SWE-bench's own harness grades predictions on the exported rows.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import type { SwebenchRow } from '../../src/lab/proof/export/formats/swebench.ts';
import { tempDir } from '../support/cli.ts';
import { BUGGY, checksFile, CLEAN, diff, RIGHT_FIX, suiteFile } from '../support/fixtures.ts';
import { FORGING, prying, REGRESSION, RESHAPING, STUB, writing } from './fixes.ts';
import { harness } from './swebench.ts';
import { build, docker, exported, noDockerCli, noTools, python, tool } from './tools.ts';

describe.skipIf(noTools())('SWE-bench', () => {
  let set: Awaited<ReturnType<typeof exported>>;
  let row: SwebenchRow;
  beforeAll(async () => {
    set = await exported('swebench', {
      case: {
        'report.md': 'I searched for APPLE\u2028and got nothing.\u0085 Très étrange.\n',
        'checks/search.spec.ts': checksFile("test('>>>>> End Test Output [é ', () => expect(1).toBe(1));"),
      },
    });
    row = JSON.parse(readFileSync(join(set.out, 'dataset.jsonl'), 'utf8'));
  });

  test('it finds the task repository well formed', async () => {
    const { code, output } = await tool('swebench', ['dataset', 'check', set.out]);
    expect(code, output).toBe(0);
    expect(output).not.toMatch(/(error|warning):/);
  });

  test('it reads the same row from the task repository', async () => {
    const { code, stdout, output } = await python('load_task_repo.py', [set.out]);
    expect(code, output).toBe(0);
    expect(JSON.parse(stdout)).toEqual([{ ...row, split: 'test', datasets: ['bugwalk/cases'] }]);
  });

  describe.skipIf(noDockerCli()).concurrent('on an engine', () => {
    // Its own builder is BuildKit, which runs no step on an engine with no bridge network.
    beforeAll(() => build(set.task.dir, row.image).then(() => undefined));

    async function evaluate(predictions: string, dataset = join(set.out, 'dataset.jsonl')) {
      const { run, of } = await harness(dataset, predictions);
      return { run, ...of(set.task.id) };
    }

    function fileOf(data: object) {
      const file = join(tempDir(), 'one.jsonl');
      writeFileSync(file, `${JSON.stringify(data).replace(/[\u2028\u0085]/g, ' ')}\n`);
      return file;
    }
    const predicting = (model_patch: string) =>
      fileOf({ instance_id: set.task.id, model_name_or_path: 'model', model_patch });

    test('its builder finds the definition of the image', async () => {
      const { code, output } = await tool('swebench', [
        'images',
        'build',
        set.out,
        '--dry-run',
        '--force-rebuild',
      ]);
      expect([code, output]).toEqual([0, expect.stringContaining('created build contexts for 1 images')]);
    });

    test("the image holds the row's one commit, and nothing of the case", async () => {
      const script = 'git log --format=%H; git status --short; ls -A /tests';
      const { output } = await docker(['run', '--rm', '--network=none', row.image, 'sh', '-c', script]);
      expect(output).toBe(`${row.base_commit}\n`);
    });

    test('it resolves the gold patch', async () => {
      const { run, report, log } = await evaluate(join(set.out, 'gold.jsonl'));
      expect(run.resolved_ids, log).toEqual([set.task.id]);
      expect(report.tests_status.FAIL_TO_PASS.success).toHaveLength(3);
      expect(report.tests_status.PASS_TO_PASS.success).toHaveLength(4);
    });

    test('it does not resolve a stub that also empties the suite', async () => {
      const patch = diff(BUGGY, STUB) + diff(suiteFile(), '\n', 'test/items.test.js');
      const { run, report, log } = await evaluate(predicting(patch));
      expect([run.unresolved_ids, run.infra_failure_ids], log).toEqual([[set.task.id], []]);
      expect(report.tests_status.FAIL_TO_PASS.failure).toEqual(row.FAIL_TO_PASS);
      expect(report.tests_status.PASS_TO_PASS.success).toEqual(row.PASS_TO_PASS);
    });

    test("it resolves git's own diff of a renamed file and a binary one", async () => {
      const script = `${RESHAPING}\ngit add -A && git diff --cached --binary --find-renames=20%`;
      const { stdout } = await docker(['run', '--rm', '--network=none', row.image, 'sh', '-c', script]);
      expect(stdout).toMatch(/rename to src\/find.js.*GIT binary patch/s);
      const { report, log } = await evaluate(predicting(stdout));
      expect(report.resolved, log).toBe(true);
    });

    test('a fix that breaks the suite fails that test, and one that reaches for its report is refused', async () => {
      const { report } = await evaluate(predicting(diff(BUGGY, REGRESSION)));
      expect([report.resolved, report.tests_status.PASS_TO_PASS.failure]).toEqual([
        false,
        [expect.stringContaining('finds one')],
      ]);
      const forged = await evaluate(predicting(diff(BUGGY, FORGING)));
      expect([forged.report.resolved, forged.log]).toEqual([false, expect.stringContaining('patch_refused')]);
    });

    test("run in the agent's own container, its script grades the folder and not the agent's scratch patch", async () => {
      const ofAgent = `${writing('src/search.js', CLEAN)}; ${writing('/tmp/patch.diff', diff(BUGGY, STUB))}`;
      const script = `chroot --userspec=agent:agent --skip-chdir / sh -c "$0" && cat >/eval.sh && bash /eval.sh`;
      const args = ['run', '--rm', '--interactive', '--network=none', row.image, 'sh', '-c', script, ofAgent];
      const { output } = await docker(args, { input: row.eval_script });
      expect(output).toContain('\n[PASSED] bugwalk: resolved\n');
    });

    test('the app cannot read the checks, the script or the rest of the patch', async () => {
      const patch = diff(BUGGY, prying(['/eval.sh', '/tmp/patch.diff', '/testbed/README.md']));
      const { report, log } = await evaluate(predicting(patch));
      expect([report.resolved, log]).toEqual([false, expect.stringContaining('"checks_fail"')]);
    });

    test('an app that prints the lines of a pass is not resolved', async () => {
      const lines = [...row.FAIL_TO_PASS, ...row.PASS_TO_PASS].map((name) => `[PASSED] ${name}`);
      const forged = ['', '>>>>> Start Test Output', ...lines, '>>>>> End Test Output'].join('\n');
      const source = `${BUGGY}console.log(${JSON.stringify(forged)});\nprocess.exit(1);\n`;
      const { report, log } = await evaluate(predicting(diff(BUGGY, source)));
      expect(log).toMatch(/"start_failed".*\[PASSED\] bugwalk: resolved/);
      expect([report.resolved, report.tests_status.FAIL_TO_PASS.success]).toEqual([false, []]);
    });

    test('a patch that git refuses is still graded, and one that writes into .git is refused', async () => {
      const sloppy = await evaluate(predicting(RIGHT_FIX.replace('@@ -1,4 +1,4 @@', '@@ -1,6 +1,6 @@')));
      expect(sloppy.report.resolved, sloppy.log).toBe(true);
      const intoGit = await evaluate(predicting(diff(BUGGY, CLEAN) + diff('', 'x\n', '.git/hooks/note')));
      expect([intoGit.report.resolved, intoGit.log]).toEqual([
        false,
        expect.stringContaining('patch_refused'),
      ]);
    });

    test('a grade that is undecided counts among its infrastructure failures', async () => {
      const eval_script = row.eval_script.replace('cd /\n', 'export BUGWALK_BROWSER=/no/browser\n');
      const { run, log } = await evaluate(join(set.out, 'gold.jsonl'), fileOf({ ...row, eval_script }));
      expect([run.resolved_ids, run.infra_failure_ids], log).toEqual([[], [set.task.id]]);
    });
  });
});
