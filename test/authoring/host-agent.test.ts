// `host add --model` on an app whose start command no rule can find, with a scripted model.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findEngine } from '../../src/lab/engine/sandbox/docker/engine.ts';
import { lacking } from '../support/cli.ts';
import { hostFile, SERVER } from '../support/fixtures.ts';
import { app, bareApp, expectError, manifest, stampsOf } from '../support/hosts.ts';
import type { Completion } from '../support/provider.ts';
import { withVendors } from '../support/vendors.ts';

const noEngine = lacking('a Docker engine in DOCKER_HOST', await findEngine());
const NO_ENGINE = { DOCKER_HOST: 'unix:///nowhere/docker.sock' };
const MODEL = ['--model', 'small'];
const LOCAL = [...MODEL, '--sandbox', 'local'];

const START = 'node src/server.js --basket';
const oddApp = () =>
  bareApp({
    'package.json': manifest({ scripts: { start: 'node src/server.js', test: 'node --test' } }),
    'src/server.js': `if (!process.argv.includes('--basket')) process.exit(7);\n${SERVER}`,
    'README.md': `Run it with \`${START}\`.\n`,
    'extras/unused.js': 'export const unused = 1;\n',
  });

const call = (name: string, input: object): Completion => ({ calls: [[name, input]] });
const tries = (changes: object) => call('try_host_file', { text: hostFile({ start: START, ...changes }) });
const REPORT = `echo '<testsuite><testcase name="finds" file="test/items.test.js"/></testsuite>' >"$REPORT_FILE"`;

type Provider = Awaited<ReturnType<typeof withVendors>>['provider'];
const answersIn = ({ requests }: Provider) =>
  requests.slice(1).map(({ messages }) => messages.at(-1)?.content);

test('a model reads the app and mends its host file, which stays marked as its work', async () => {
  const dir = oddApp();
  const before = stampsOf(dir);
  const { lab, provider, ledger } = await withVendors([
    call('search', { text: 'RUN IT' }),
    call('read_file', { path: '../../etc/hostname' }),
    call('read_manual', { page: 'hosts' }),
    tries({ start: undefined }),
    tries({ name: 'other' }),
    tries({ start: 'echo no basket; exit 4' }),
    tries({}),
  ]);
  const { code, json, stderr } = await lab.run(['host', 'add', dir, ...LOCAL]);
  expect([code, json.baseline], stderr).toEqual([0, { passed: 2, setAside: 0 }]);
  expect(provider.requests[0].messages[1].content).toMatch(/src\/server\.js[^]*stopped at `start`/);
  expect(answersIn(provider)).toEqual([
    `README.md:1: Run it with \`${START}\`.`,
    'The app has no text file at that path.',
    expect.stringContaining('# Hosts'),
    expect.stringContaining('`start` is missing'),
    expect.stringContaining('`name` must stay fruit'),
    expect.stringMatching(/stopped at `start`[^]*no basket/),
  ]);
  expect([json.spent.settledUsd, (await ledger()).length]).toEqual([0.0014, 7]);
  expect(stampsOf(dir)).toEqual(before);

  const [mark, ...rest] = readFileSync(json.file, 'utf8').split('\n');
  expect(mark).toContain('# Written by a model (small)');
  const walk = ['walk', 'fruit', '--count', '0'];
  expectError(await lab.run(walk, { env: NO_ENGINE }), 2, 'A model wrote the host file of fruit');
  writeFileSync(json.file, rest.join('\n'));
  const trusted = await lab.run(walk, { env: NO_ENGINE });
  expect([trusted.code, trusted.stderr]).toEqual([0, expect.not.stringContaining('Taking the baseline')]);
});

test('a made-up report and a source that nothing runs are refused', async () => {
  const suite = (command: string) => ({ suite: { runner: 'junit', command } });
  const { lab, provider } = await withVendors([
    tries(suite(REPORT)),
    tries(suite(`node src/search.js && ${REPORT}`)),
    tries({ source: 'extras' }),
    call('give_up', { why: 'It has no real tests.' }),
  ]);
  const { code, json } = await lab.run(['host', 'add', oddApp(), ...LOCAL]);
  expect(answersIn(provider)).toEqual([
    expect.stringContaining('does not run that source'),
    expect.stringContaining("does not come from the app's tests"),
    expect.stringContaining('does not run that source'),
  ]);
  expect([code, json.reasons[0].code]).toEqual([3, 'start_failed']);
  expect(json.warnings).toContainEqual(expect.stringContaining('It gave up: It has no real tests.'));
  expect(readFileSync(json.file, 'utf8')).not.toMatch(/model|basket/);
});

test('no call is made beyond the budget, without a sandbox for it, or where none is needed', async () => {
  const { lab, provider } = await withVendors([tries({})]);
  const dir = oddApp();
  expectError(await lab.run(['host', 'add', dir, ...MODEL], { env: NO_ENGINE }), 2, 'pass --sandbox local');
  expectError(await lab.run(['host', 'add', dir, '--model', 'large']), 2, 'large');

  const poor = await lab.run(['host', 'add', dir, ...LOCAL, '--budget', '0']);
  expect([poor.code, poor.json.warnings]).toEqual([3, [expect.stringContaining('has no room for a call')]]);
  const own = await lab.run(['host', 'add', app(), ...LOCAL]);
  expect([own.code, own.stderr]).toEqual([0, expect.stringContaining('The model is not called')]);
  expect(provider.requests).toEqual([]);
});

test.skipIf(noEngine)("the model's commands run in Docker by default", { tags: 'long' }, async () => {
  const { lab } = await withVendors([tries({ build: 'test "$PWD" = /workspace/app' })]);
  const { code, json, stderr } = await lab.run(['host', 'add', oddApp(), ...MODEL]);
  expect([code, json.baseline?.passed], stderr).toEqual([0, 2]);
});
