import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { tempDir } from '../support/cli.ts';
import {
  edited,
  fixingTo,
  HALF,
  outcomes,
  qualifiedTiny,
  RIGHT,
  smallAgent,
  withModels,
} from '../support/evaluating.ts';
import { fixTo, hostFile, writeFiles } from '../support/fixtures.ts';
import { KEY } from '../support/race.ts';
import { containersOf, noEngine } from '../support/sandbox.ts';
import { bash, SUBMIT } from '../support/scripts.ts';

/** Prints each file that holds the clean code or a check. The brackets keep the command from finding itself. */
const LOOK_AROUND =
  bash(`grep -rlsE 'trim\\(\\)\\.toLowerCas[e]|matches in any cas[e]' /workspace /tmp /opt /home /mnt /srv /var/tmp
git log --all -p | grep -c 'toLowerCas[e]'; ls /sys/class/net; env | grep -c 'sk-script[e]d'; ls /workspace/app/built`);

describe.skipIf(noEngine())('an evaluation', () => {
  let lab, kase;
  beforeAll(async () => {
    // The build of the clean code is kept, and holds a copy of it.
    const steps = {
      limits: { memory_mb: 600 },
      install: 'mkdir -p node_modules/none',
      build: 'mkdir -p built && cp src/search.js built/',
    };
    ({ lab, kase } = await qualifiedTiny({
      host: { 'bugwalk.yaml': hostFile(steps), '.gitignore': 'built\n' },
    }));
  });
  const difficulty = async () =>
    (await lab.run(['catalog'])).json.cases.find(({ dir }) => dir === kase).difficulty;

  test('grades what each solver did alone, counts an error apart, and pays for nothing twice', async () => {
    let seen = '';
    let isDown = true;
    const { provider, run } = await withModels(lab, {
      good: {
        *solver() {
          seen = yield LOOK_AROUND;
          yield edited(RIGHT);
          yield SUBMIT;
        },
      },
      half: {
        *solver() {
          if (isDown) yield { status: 400 };
          yield* fixingTo(HALF).solver();
        },
      },
    });
    expect(await difficulty()).toEqual([]);
    const command = ['evaluate', kase, '--model', 'good', 'half', '--budget', '1'];
    const first = await run(...command);
    expect(outcomes(first)).toEqual(['good resolved submitted', 'half error provider_fault']);
    expect([first.code, first.json.outcome]).toEqual([3, 'incomplete']);
    expect(first.json.byModel[1]).toMatchObject({ errors: 1, attempts: 0, solveRate: null });
    expect(seen).toBe('0\nlo\n0\nsearch.js\n[exit 0]');
    expect(JSON.stringify(provider.requests)).not.toMatch(/finds capitals|Search misses words/);

    isDown = false;
    const out = join(tempDir(), 'results');
    const second = await run(...command, '--out', out);
    const { id } = second.json;
    expect(outcomes(second)).toEqual([...outcomes(first), 'half unresolved submitted']);
    expect([second.code, id, second.json.results[1].replacedBy]).toEqual([0, first.json.id, 3]);
    expect(provider.requests.filter(({ model }) => model === 'good')).toHaveLength(3);
    // Each reply has 100 tokens in at $1 a million, and 20 out at $2.
    expect(second.json.results.map(({ usd }) => usd)).toEqual([0.00042, 0, 0.00028]);
    expect((await lab.run(['ledger'])).json).toMatchObject({ settledUsd: 0.0007, reservedUsd: 0 });
    expect(await difficulty()).toEqual([
      { solver: 'good', resolved: 1, attempts: 1 },
      { solver: 'half', resolved: 0, attempts: 1 },
    ]);

    const read = (name) => readFileSync(join(out, name), 'utf8');
    expect(read('models.csv')).toContain('"good",1,1,1,0,0,1,0.206549,1,0.00042,');
    expect(read('patches/3.patch')).toContain(HALF);
    const transcript = await lab.run(['transcript', id, '--lane', 'attempt-3']);
    expect(JSON.parse(read('transcripts/3.json'))).toEqual(transcript.json);
    expect(transcript.json.final_metrics.total_cost_usd).toBe(0.00028);

    const probe = await lab.run(['evaluation', 'probe', id, '3']);
    expect(probe.json).toMatchObject({ kind: 'partial', case: kase });
    expect(readFileSync(probe.json.file, 'utf8')).toContain(HALF);
    expect(readFileSync(probe.json.file, 'utf8')).toMatch(/^# Written by a model/);
    expect((await lab.run(['evaluation', 'probe', id, '3'])).json.error).toContain(
      'the same as the partial fix',
    );
    expect((await lab.run(['evaluation', 'probe', id, '2'])).json.error).toContain('it has no patch');
    rmSync(probe.json.file);
    expect(await containersOf(lab.home)).toEqual([]);
  });

  test('counts a container that the solver kills, and not a provider that fails after one answer', async () => {
    const { run } = await withModels(lab, {
      wrecker: {
        *solver() {
          for (;;) yield bash(`[ "$(id -u)" = 10001 ] && grep -q init /proc/1/comm && kill -9 -1`);
        },
      },
      unlucky: {
        *solver() {
          yield bash('true');
          for (;;) yield { status: 500 };
        },
      },
    });
    // It has room for one call's worst case, which a failed call then holds.
    const result = await run(
      'evaluate',
      kase,
      '--model',
      'wrecker',
      'unlucky',
      '--budget',
      '1',
      '--attempt-budget',
      '0.03',
    );
    expect(outcomes(result)).toEqual(['wrecker unresolved wrecked', 'unlucky error provider_fault']);
    expect(result.json.results[1].message).toMatch(/answered 500.*the attempt's budget/);
  });

  test("takes a solver's new file that the app ignores, whatever else it has left", async () => {
    const { run } = await withModels(lab, {
      untidy: {
        *solver() {
          yield bash(`mkdir -p src/built scratch/closed && chmod 0 scratch/closed && echo 1 >src/built/run.log
echo 'export const tidy = (query) => query;' >src/built/tidy.js && sed -i "1i import './built/tidy.js';" src/search.js`);
          yield SUBMIT;
        },
      },
    });
    const out = join(tempDir(), 'results');
    const { json } = await run('evaluate', kase, '--model', 'untidy', '--budget', '1', '--out', out);
    expect(json.results[0].grade.reasons.map(({ code }) => code)).toEqual(['checks_fail']);
    expect(readFileSync(join(out, 'patches/1.patch'), 'utf8').match(/(?<=^\+\+\+ b.).*/gm)).toEqual([
      'src/built/tidy.js',
      'src/search.js',
    ]);
  });

  test('counts a patch that is huge, runs out of memory or kills its container, and says which', async () => {
    const onCapitals = (code: string) =>
      fixTo(`query === 'PEAR' && process.getuid() === 10001 ? ${code} : query.trim()`);
    const patches = [
      fixTo('query', `// ${'x'.repeat(2 ** 24)}\n`),
      onCapitals('Array.from({ length: 20 }, () => Buffer.alloc(2 ** 26, 1))'),
      onCapitals("process.kill(-1, 'SIGKILL')"),
    ];
    const rows = patches.map((model_patch) => JSON.stringify({ instance_id: 'case', model_patch }));
    const file = join(writeFiles(tempDir(), { 'rows.jsonl': rows.join('\n') }), 'rows.jsonl');
    const { json, stdout } = await lab.run(['evaluate', kase, '--predictions', file]);
    expect(
      json.results?.map(({ outcome, grade }) => `${outcome}: ${grade.reasons[0].message}`),
      stdout,
    ).toEqual([
      expect.stringMatching(/^unresolved: .*the limit is 16 MiB/),
      expect.stringMatching(/^unresolved: The app ran out of memory/),
      expect.stringMatching(/^unresolved: .*wrecked its own sandbox/),
    ]);
    expect(await containersOf(lab.home)).toEqual([]);
  });

  test(
    'holds a command-line agent to the gateway and the limits, and goes on after the lab is killed',
    { tags: 'long' },
    async () => {
      const seen = [];
      let kill;
      const script = {
        *author() {
          seen.push(
            yield bash("ls /sys/class/net; cat /proc/*/environ 2>/dev/null | grep -ac 'sk-script[e]d'"),
          );
          kill?.();
          yield edited(RIGHT);
          for (;;) yield bash('true');
        },
      };
      const agents = { small: smallAgent(), broken: { command: 'no-such-program' } };
      const { provider, start, run } = await withModels(lab, { model: script }, agents);
      const command = ['evaluate', kase, '--model', 'small:model', '--budget', '1', '--steps', '3'];

      const killed = start(...command);
      kill = () => killed.child.kill('SIGKILL');
      await killed.done;
      kill = undefined;
      const [{ id, outcome }] = (await lab.run(['evaluation'])).json.evaluations;
      expect(outcome).toBe('incomplete');

      const resumed = await run('evaluation', 'resume', id);
      expect(outcomes(resumed)).toEqual(['small:model error interrupted', 'small:model resolved step_cap']);
      expect(resumed.json.results.map(({ usd }) => usd)).toEqual([0.00014, 0.00042]);
      expect(resumed.json.results[0].heldUsd).toBeGreaterThan(0);
      expect(seen).toEqual(['lo\n0\n', 'lo\n0\n']);
      expect(new Set(provider.headers.map(({ authorization }) => authorization))).toEqual(
        new Set([`Bearer ${KEY}`]),
      );

      const broken = await run(
        'evaluate',
        kase,
        '--model',
        'broken:model',
        '--budget',
        '1',
        '--attempts',
        '5',
        '--parallel',
        '1',
      );
      expect(broken.json.byModel).toMatchObject([{ errors: 3, pending: 2, attempts: 0 }]);
      expect(broken.json.stopped).toMatch(
        /3 attempts in a row.*before it had called its model.*no-such-program/s,
      );
      expect(await containersOf(lab.home)).toEqual([]);
      expect((await run('evaluate', kase, '--model', 'small')).json.error).toContain('Give small:<model>');
    },
  );
});
