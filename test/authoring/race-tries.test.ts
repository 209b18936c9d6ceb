// What a lane is told, and how it ends, on the tiny host.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { tempDir, workspace } from '../support/cli.ts';
import { noDocker } from '../support/exports.ts';
import { BUGGY, checksFile, CLEAN, hostFile, hostFiles, search, writeFiles } from '../support/fixtures.ts';
import { endings, KEY, racing } from '../support/race.ts';
import { containersOf, noEngine } from '../support/sandbox.ts';
import {
  bash,
  call,
  saveProbes,
  SUBMIT,
  TINY,
  TINY_PROBES,
  TINY_SPEC,
  verdict,
  write,
} from '../support/scripts.ts';

const lab = workspace();
const host = writeFiles(
  tempDir(),
  hostFiles({ 'bugwalk.yaml': hostFile({ lint: '! grep -Hn debugger src/*.js' }) }),
);
const spec = { host, ...TINY_SPEC };
const codesOf = (lane) => lane.tries.map(({ reasons }) => reasons.map(({ code }) => code).join());

test('nothing is called when the race cannot run', async () => {
  const { race, provider, dir } = await racing(lab, { a: {} }, spec);
  const refusal = async (ended) => [(await ended).code, (await ended).json.error];
  expect(await refusal(race('--budget', '1', '--sandbox', 'local'))).toEqual([
    2,
    expect.stringContaining('never run outside a container'),
  ]);
  expect(await refusal(race('--budget', '1', '--out', dir))).toEqual([
    2,
    expect.stringContaining('already holds files'),
  ]);
  const args = ['race', join(dir, 'spec.yaml'), '--model', 'a', '--budget', '1'];
  expect(await refusal(lab.run(args, { env: { ...noDocker(), SCRIPTED_KEY: KEY } }))).toEqual([
    3,
    expect.stringContaining('Start Docker Desktop'),
  ]);
  expect(
    (await race('--model', 'a', '--budget', '1', '--lane-budget', '0.2', '--dry-run')).json,
  ).toMatchObject({
    lanes: [
      { name: 'a', capUsd: 0.2 },
      { name: 'a-2', capUsd: 0.2 },
    ],
    maxUsd: 0.4,
  });
  expect(provider.requests).toEqual([]);
});

describe.skipIf(noEngine())('in Docker', () => {
  test("each fault goes back to whoever made it, and a probe's costs no try", async () => {
    const heard = {};
    let verdicts = 0;
    // The bug has two hunks, and the first changes nothing that matters.
    const gap = '\n'.repeat(8);
    const tidy = (body) => `const tidy = (text) => ${body};${gap}`;
    const twoHunks = writeFiles(
      tempDir(),
      hostFiles({
        'bugwalk.yaml': hostFile({ lint: '! grep -Hn debugger src/*.js' }),
        'src/search.js': search('tidy(query).toLowerCase()', tidy('text.trim()')),
      }),
    );
    const { race, provider } = await racing(
      lab,
      {
        a: {
          *author() {
            const bug = (more = '') => ({
              'app/src/search.js': search(`tidy(query)${more}`, tidy("text.replace(/^ +| +$/g, '')")),
            });
            yield SUBMIT;
            yield write({ ...TINY, ...bug('; // keep the case') });
            yield SUBMIT;
            yield write(bug('; debugger'));
            heard.lint = yield SUBMIT;
            yield write({
              ...bug(),
              'case/checks/search.spec.ts': checksFile().replace("'PEAR'", "'Pear'"),
            });
            heard.suite = yield call('run_suite');
            heard.checks = yield call('run_checks');
            yield SUBMIT;
            heard.weak = yield SUBMIT;
            yield write({ ...TINY, ...bug() });
            yield SUBMIT;
          },
          *referee(question) {
            const isOfSymptom = question.includes('the symptom that was asked for');
            yield verdict(
              (isOfSymptom ? verdicts++ : !question.includes('first.toLowerCase')) ? 'yes' : 'no',
            );
          },
          *probes() {
            heard.broken = yield* saveProbes({ ...TINY_PROBES, stub: "'nothing'" });
            // It swaps the partial fix that beat the checks for one that they catch.
            const stub = '/e/i.test(query) ? query.trim().toLowerCase() : query.trim()';
            heard.idle = yield* saveProbes({ stub, partial: "query.trim().replace('Z', 'z')" });
            yield* saveProbes({ partial: "query.trim().replace('Pl', 'pl')" });
            yield SUBMIT;
          },
        },
      },
      { ...spec, host: twoHunks },
    );
    const result = await race('--budget', '1', '--tries', '6', '--jobs', '2');
    expect(endings(result), result.stderr).toEqual({ a: 'won' });
    const [lane] = result.json.lanes;
    expect(codesOf(lane)).toEqual([
      'no_bug,malformed_case',
      'gives_itself_away',
      'new_lint_error',
      'wrong_symptom',
      'wrong_fix_accepted',
      '',
    ]);
    expect(heard.lint).toMatch(/src\/search\.js:\d+:.*debugger/);
    expect(heard.suite).toBe('All 2 tests of the suite pass.');
    expect(heard.checks).toMatch(/With your edit:[^]*failed: .*capital initial/);
    expect(heard.broken).toMatch(
      /stub fix proves nothing[^]*do not catch the partial|do not catch the partial[^]*stub fix proves nothing/,
    );
    expect(heard.weak).toMatch(/first\.toLowerCase\(\)[^]*stop wrong fixes: 20 of 25/);
    expect(heard.idle).toContain('the partial fix does not mend the bug for any input');
    expect(JSON.stringify(provider.sentTo('probes'))).not.toMatch(/PEAR|Plum|capital initial/);
    // Undoing the first hunk alone mends nothing, and the second everything, so neither is a partial fix.
    expect(readdirSync(join(result.json.case, 'probes')).filter((name) => name.includes('-'))).toEqual([
      'partial-kept-1.patch',
    ]);
    expect(lane.tries.at(-1).warnings.join()).toContain('partial-lab-2 was dropped');
    const unsealed = await lab.run(['qualify', result.json.case], { env: noDocker() });
    expect([unsealed.code, unsealed.json.error]).toEqual([2, expect.stringContaining("a model's code")]);
  });

  test('every ending has a name, and a fault of the provider is not the fault of the model', async () => {
    const heard = [];
    const { race } = await racing(
      lab,
      {
        clumsy: {
          *author() {
            heard.push(yield call('edit_file', {}));
            heard.push(yield { calls: [['bash', '{"command": "ec']], finish: 'length' });
            yield write({ 'app/src/search.js': BUGGY });
            heard.push(yield bash('[ "$(id -u)" = 10001 ] && grep -q init /proc/1/comm && kill -9 -1'));
            heard.push(yield bash('cat src/search.js; yes | head -c 30000000'));
          },
        },
        endless: {
          *author() {
            for (;;) yield bash('seq 3000');
          },
          settings: { context_tokens: 4096, max_output_tokens: 256 },
        },
        hopeless: {
          *author() {
            yield write({ ...TINY, 'app/src/search.js': CLEAN.replace('includes', 'endsWith') });
            yield SUBMIT;
          },
        },
        unlucky: {
          *author() {
            yield { status: 401, body: { error: { message: `Bad key ${KEY}` } } };
          },
        },
      },
      spec,
    );
    const result = await race('--budget', '1', '--tries', '1', '--steps', '10');
    expect(endings(result), result.stderr).toEqual({
      clumsy: 'gave_up',
      endless: 'step_cap',
      hopeless: 'out_of_tries',
      unlucky: 'provider_fault',
    });
    expect([result.code, result.json.outcome, result.json.case]).toEqual([1, 'not_delivered', null]);
    expect(result.json.lanes[2].tries[0].reasons[0].code).toBe('suite_catches_bug');
    expect(result.json.lanes[3].message).toMatch(/^The provider of unlucky answered 401 \(Bad key \[key\]\)/);
    expect(heard).toEqual([
      expect.stringContaining('There is no tool "edit_file"'),
      expect.stringContaining('cut off at the output limit'),
      expect.stringContaining('ended the container'),
      expect.stringMatching(/query\.trim\(\);[^]*characters left out/),
    ]);
    expect(await containersOf(lab.home)).toEqual([]);
  });

  test('a budget of 0 makes no paid call, and time caps a free lane', async () => {
    const free = { usd_per_million: { input: 0, output: 0 } };
    const { race, provider } = await racing(
      lab,
      {
        paid: {},
        free: {
          *author() {
            yield bash('sleep 100');
          },
          settings: free,
        },
      },
      spec,
    );
    const result = await race('--budget', '0', '--minutes', '0.05');
    expect(endings(result), result.stderr).toEqual({ paid: 'spend_cap', free: 'time_cap' });
    expect(result.stderr).toContain('warning: paid can make no call');
    expect(provider.requests.map(({ model }) => model)).toEqual(['free']);
    expect(await containersOf(lab.home)).toEqual([]);
  });

  test('Ctrl-C ends the lanes and their containers', async () => {
    const { start } = await racing(
      lab,
      {
        a: {
          *author() {
            yield bash('sleep 100');
          },
        },
      },
      spec,
    );
    const running = start('--budget', '1');
    await vi.waitUntil(
      async () => running.stderr().includes('sleep 100') && (await containersOf(lab.home)).length,
      120_000,
    );
    running.child.kill('SIGINT');
    const result = await running.done;
    expect([result.code, result.json.outcome, endings(result)]).toEqual([3, 'cancelled', { a: 'cancelled' }]);
    expect(await containersOf(lab.home)).toEqual([]);
  });
});
