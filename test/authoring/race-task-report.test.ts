// A whole race on task-report, in Docker, through the real `openai` client.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, workspace } from '../support/cli.ts';
import { endings, KEY, racing } from '../support/race.ts';
import { containersOf, noEngine } from '../support/sandbox.ts';
import { bash, call, SUBMIT, verdict, write } from '../support/scripts.ts';

const given = (path) =>
  readFileSync(join(import.meta.dirname, '../../cases/daily-counts-time-zone', path), 'utf8');
const CHECKS = given('checks/daily-counts.spec.ts');

function* apply(patch) {
  yield write({ 'home/patch': given(patch) });
  expect(yield bash('git apply ~/patch')).toBe('[exit 0]');
}

test.skipIf(noEngine())(
  'one lane mends its checks and wins, one hits its cap, one is stopped',
  { tags: 'long' },
  async () => {
    const lab = workspace();
    const heard = {};
    const { race, provider, dir } = await racing(
      lab,
      {
        mender: {
          *author(task) {
            heard.task = task;
            heard.inside = yield bash('pwd; id -u; env; ls /sys/class/net; git log --oneline | wc -l');
            yield* apply('bug.patch');
            yield write({
              'case/case.yaml': given('case.yaml'),
              'case/report.md': given('report.md'),
              'case/checks/api.ts': given('checks/api.ts'),
              // These ask for the days and look at nothing.
              'case/checks/days.spec.ts': CHECKS.replace(/^ {2}expect\(.*'\)\.toBe\(.*\n/gm, ''),
            });
            heard.advice = yield SUBMIT;
            if (heard.advice.includes('bug_not_detected'))
              yield write({ 'case/checks/days.spec.ts': CHECKS });
            yield SUBMIT;
          },
          *probes() {
            heard.beside = yield bash('find /workspace/case -type f | wc -l');
            for (const kind of ['partial', 'stub', 'overreach', 'alternative']) {
              yield* apply(`probes/${kind}.patch`);
              yield call('save_probe', { kind });
            }
            yield SUBMIT;
          },
          *referee(question) {
            heard.question ??= question;
            yield verdict('yes');
          },
        },
        spender: {
          *author() {
            for (;;) yield { ...bash('true'), usage: { prompt_tokens: 3000, completion_tokens: 8000 } };
          },
          settings: { usd_per_million: { input: 10, output: 30 } },
        },
        sleeper: {
          *author() {
            yield bash('true');
            yield { fault: 'hang' };
          },
          settings: { timeout_seconds: 3600 },
        },
      },
      {
        host: 'task-report',
        title: 'Days slip after a change of clocks',
        behavior: 'The daily report counts a task on the wrong local day.',
      },
    );

    const result = await race('--budget', '3');
    const { json, stderr } = result;
    expect(endings(result), stderr).toEqual({ mender: 'won', spender: 'spend_cap', sleeper: 'overtaken' });
    expect([result.code, json]).toMatchObject([
      0,
      { outcome: 'delivered', case: join(dir, 'spec-case'), maxUsd: 3 },
    ]);
    expect(stderr).toMatch(/^Racing 3 lanes\. This costs \$3\.00 at most\./);
    expect(await containersOf(lab.home)).toEqual([]);

    const [mender, spender] = json.lanes;
    expect(mender.tries).toMatchObject([
      { accepted: false, stage: 'quick' },
      { accepted: true, stage: 'admission' },
    ]);
    expect(mender.tries[0].score.total).toBeLessThan(mender.tries[1].score.total);
    expect(heard.task).toMatch(
      /Start: node src\/server\.js[^]*What its suite covers: \d\d+ tests[^]*reports\.spec\.js/,
    );
    expect(heard.inside).toMatch(/^\/workspace\/app\n10001\n[^]*\nlo\n1\n\[exit 0\]$/);
    expect(heard.advice).toMatch(
      /2 tries left[^]*score \d+ of 100[^]*src\/reports\.js:\d+.* ran, but no assertion noticed/,
    );
    expect(heard.question).toMatch(/wrong local day[^]*GET \/api\/reports\/daily/);
    expect(heard.beside).toBe('0\n[exit 0]');
    expect(JSON.stringify(provider.sentTo('probes'))).not.toMatch(/Lord.Howe|Berlin/);
    expect(readdirSync(join(json.case, 'probes'))).toHaveLength(4);

    const ledger = (await lab.run(['ledger'])).json;
    expect(ledger.entries).toHaveLength(provider.requests.length);
    expect(ledger).toMatchObject({ settledUsd: json.settledUsd, reservedUsd: json.reservedUsd });
    expect(ledger.entries.filter(({ state }) => state !== 'settled')).toMatchObject([
      { lane: 'sleeper', state: 'uncertain' },
    ]);
    expect(spender.settledUsd).toBeGreaterThan(0.5);
    expect(spender.settledUsd).toBeLessThanOrEqual(1);

    const out = join(tempDir(), 'export');
    expect((await lab.run(['export', json.case, '--out', out])).code).toBe(0);
    expect((await lab.run(['verify', out])).json).toMatchObject({
      ok: true,
      certificate: {
        environment: { sandbox: 'docker' },
        spendUsd: json.settledUsd,
        models: [
          { name: 'mender', roles: ['author', 'referee', 'probe writer'] },
          { name: 'sleeper' },
          { name: 'spender' },
        ],
        race: {
          lanes: 3,
          tries: [{ stage: 'quick' }, { reasons: [] }],
          uncertainUsd: json.reservedUsd,
          edited: false,
        },
      },
    });

    const { json: transcript } = await lab.run(['transcript', json.job]);
    expect(transcript.steps.at(-1)).toMatchObject({
      tool_calls: [{ function_name: 'submit' }],
      observation: { results: [{ content: 'The case passed admission.' }] },
    });
    expect(provider.headers[0].authorization).toBe(`Bearer ${KEY}`);
    expect(heard.inside + stderr + result.stdout).not.toContain(KEY);
    expect(() => execFileSync('grep', ['-rq', KEY, lab.home, dir, out])).toThrow(
      expect.objectContaining({ status: 1 }),
    );
  },
);
