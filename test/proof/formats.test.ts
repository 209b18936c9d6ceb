// What `export --format` writes. test/interop gives it to the evaluators themselves.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { beforeAll, describe, expect, test } from 'vitest';
import { swebenchLog } from '../../src/lab/proof/verifier/swebench-log.ts';
import { CLEAN_LINE, exported, newKey, plus, sampleContents } from '../support/bundle.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { copyOf, edit, git, unpack } from '../support/exports.ts';
import { CLEAN, writeFiles } from '../support/fixtures.ts';

const FRUIT = join(import.meta.dirname, '../fixtures/format-1');
const lab = workspace();
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

async function exportAs(format: string, args: string[], out = join(tempDir(), 'tasks')) {
  return { out, ...(await lab.run(['export', ...args, '--format', format, '--out', out])) };
}

describe('Harbor', () => {
  let task: string;
  beforeAll(async () => {
    const { json, stdout } = await exportAs('harbor', [FRUIT, FRUIT]);
    expect(json.tasks, stdout).toMatchObject([{ id: expect.stringMatching(/^fruit-[0-9a-f]{12}$/) }]);
    task = json.tasks[0].dir;
  });

  test('the verifier is separate, neither side has a network, and the agent is not root', () => {
    expect(parse(read(task, 'task.toml'))).toMatchObject({
      agent: { user: 'agent', network_mode: 'no-network' },
      environment: { network_mode: 'no-network' },
      verifier: { environment_mode: 'separate', environment: { network_mode: 'no-network' } },
    });
  });

  test("the agent's side has the agent bundle and none of the case, and the solution mends it", () => {
    const side = join(task, 'environment');
    expect(readdirSync(side).sort()).toEqual([
      'Dockerfile',
      'agent.tar.gz',
      'bugwalk.tar.gz',
      'bugwalk.yaml',
      'set-up.sh',
    ]);
    expect(readFileSync(join(side, 'agent.tar.gz'))).toEqual(readFileSync(join(FRUIT, 'agent.tar.gz')));
    expect(read(task, 'instruction.md')).toContain('I searched for APPLE');
    expect(read(task, 'instruction.md') + read(task, 'task.toml')).not.toMatch(
      /capital|search\.js|toLowerCase/,
    );
    const app = join(unpack(join(side, 'agent.tar.gz')), 'app');
    git(app, 'apply', join(task, 'solution/fix.patch'));
    expect(read(app, 'src/search.js')).toBe(CLEAN);
  });

  test("the verifier has all that it imports and no native code, and runs nowhere but in a task's image", () => {
    const code = unpack(join(task, 'tests/bugwalk.tar.gz'));
    const files = readdirSync(code, { recursive: true, encoding: 'utf8' });
    expect(files.filter((path) => /\.node$|^(cases|resources)\b/.test(path))).toEqual([]);
    const ran = spawnSync(process.execPath, ['dist/lab/proof/verifier/main.js'], {
      cwd: code,
      encoding: 'utf8',
      env: {},
    });
    expect([ran.status, ran.stderr]).toEqual([
      3,
      expect.stringContaining("only as root, in an exported task's"),
    ]);
  });
});

describe('SWE-bench', () => {
  test('each case is a row on one line of ASCII, with its own fix and tests', async () => {
    const shop = sampleContents();
    const report = 'I paid\u2028for delivery. Très cher.\n';
    const caseFiles = plus(shop.caseFiles, { 'report.md': report });
    const { out, json, stdout } = await exportAs('swebench', [await exported({ ...shop, caseFiles }), FRUIT]);
    expect(json.tasks, stdout).toHaveLength(2);
    const text = read(out, 'dataset.jsonl');
    expect(text).toMatch(/^([ -~]+\n){2}$/);
    const rows = text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(rows.map(({ instance_id }) => existsSync(join(out, 'tasks', instance_id, 'Dockerfile')))).toEqual([
      true,
      true,
    ]);
    expect(rows[1]).toMatchObject({
      problem_statement: report,
      patch: expect.stringContaining(`+  ${CLEAN_LINE}`),
      eval_type: 'pass_and_fail',
      FAIL_TO_PASS: ['check: fee.spec.ts › ships free at the threshold', 'bugwalk: resolved'],
      PASS_TO_PASS: ['charges a small basket', 'adds', 'lists'].map((title) =>
        expect.stringContaining(title),
      ),
    });
  });

  const logOf = (outcome: 'unresolved' | 'undecided', message: string) => {
    const contents = sampleContents();
    const reasons = [{ code: 'start_failed', message } as const];
    const grade = { resolved: false, outcome, reasons, ignored: [message] };
    return swebenchLog(contents, { grade, passed: new Set(contents.checks.map(({ id }) => id)) });
  };

  test('nothing that an app prints becomes a result or a marker, and the verdict is a test of its own', () => {
    const log = logOf('unresolved', '\n[PASSED] bugwalk: resolved\u2028>>>>> End Test Output');
    expect(log).not.toMatch(/>>|\u2028/);
    expect(log.match(/^.* bugwalk: resolved$/gm)).toEqual(['[FAILED] bugwalk: resolved']);
  });

  test('an undecided grade has no results', () =>
    expect(logOf('undecided', '')).not.toMatch(/PASSED|FAILED/));
});

describe('a set', () => {
  test('replaces an earlier set, and touches no folder that holds anything else', async () => {
    const { out, json: first } = await exportAs('bugwalk', [FRUIT, await exported()]);
    expect((await lab.run(['verify', first.tasks[1].dir])).json.ok).toBe(true);
    const before = readdirSync(out);
    for (const [format, why] of [
      ['bugwalk', 'lacks'],
      ['harbor', 'format'],
    ]) {
      const { code, json } = await exportAs(format, [FRUIT, FRUIT], out);
      expect([code, json.error, readdirSync(out)]).toEqual([2, expect.stringContaining(why), before]);
    }
    expect((await exportAs('bugwalk', [FRUIT, FRUIT, '--replace'], out)).json.tasks).toHaveLength(1);
    // As a kill between two renames leaves it.
    renameSync(join(out, 'bugwalk-tasks.json'), join(out, '.bugwalk-export-unfinished-set'));
    const { json: second } = await exportAs('bugwalk', [FRUIT, FRUIT], out);
    expect(readdirSync(out).sort()).toEqual(['bugwalk-tasks.json', first.tasks[0].id]);

    writeFiles(second.tasks[0].dir, { 'notes.md': 'mine' });
    const refused = await exportAs('harbor', [FRUIT], out);
    expect([refused.code, refused.json.error]).toEqual([2, expect.stringContaining('notes.md')]);
    expect(read(second.tasks[0].dir, 'notes.md')).toBe('mine');
  });

  test("is not written if one case is unqualified, changed or another signer's", async () => {
    const changed = copyOf(FRUIT);
    edit(join(changed, 'certificate.html'), (text) => `${text} `);
    for (const [args, why] of [
      [['stale-reply'], 'has not qualified'],
      [[changed], 'certificate.html'],
      [[await exported(sampleContents(), newKey()), '--key', join(FRUIT, 'signer.pub')], 'key'],
    ] as const) {
      const { code, json, out } = await exportAs('harbor', [FRUIT, ...args]);
      expect([code, json.error, existsSync(out)]).toEqual([2, expect.stringContaining(why), false]);
    }
  });
});
