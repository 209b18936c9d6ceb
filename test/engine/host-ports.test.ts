// Fixed ports, where copies share the machine's network. test/network.test.ts has those in a namespace.
import { expect, test, vi } from 'vitest';
import { workspace } from '../support/cli.ts';
import { hostFile, NODE_TEST } from '../support/fixtures.ts';
import {
  add,
  app,
  bareApp,
  caseOnFruit,
  CATCHES,
  CATCHING_SUITE,
  expectCaught,
  expectError,
  expectQualified,
  fixedPort,
  manifest,
  scripts,
  serverOn,
  stranger,
} from '../support/hosts.ts';

vi.stubEnv('BUGWALK_NETWORK', 'shared');

const lab = workspace();

const suiteOn = (port: number) =>
  CATCHING_SUITE.replace('process.env.BASE_URL', `'http://127.0.0.1:${port}'`);

/** Starts its own server, and tests whatever then answers on the port, as `reuseExistingServer` does. */
const suiteWithServer = (port: number) => `import { spawn } from 'node:child_process';
const env = { ...process.env, PORT: '${port}' };
spawn('node', ['src/server.js'], { env, stdio: 'ignore' }).unref();
while (!(await fetch('http://127.0.0.1:${port}/health').catch(() => false))) await new Promise((go) => setTimeout(go, 20));
${suiteOn(port)}`;

const TAKEN = (port: number) => [`fixed port ${port}`, 'Stop that program'];

test(
  'an app that ignores PORT is found, and its copies take turns across processes',
  { tags: 'long' },
  async () => {
    const port = await fixedPort();
    const dir = app({ 'src/server.js': serverOn(port), 'test/items.test.js': suiteOn(port) });
    expect((await add(lab, dir)).baseline).toEqual({ passed: 3, setAside: 0 });
    await Promise.all([expectCaught(lab), expectCaught(lab)]);
  },
);

test('with `port` given, a bug that the suite misses qualifies', { tags: 'long' }, async () => {
  const port = await fixedPort();
  await add(lab, app({ 'bugwalk.yaml': hostFile({ port }), 'src/server.js': serverOn(port) }));
  expectQualified(await lab.run(['qualify', caseOnFruit(), '--quick', '--jobs', '2']));

  await stranger(port);
  expectError(await lab.run(['qualify', caseOnFruit(), '--quick']), 3, ...TAKEN(port));
});

test('a suite that starts its own server on a fixed port tests only its own copy', async () => {
  const port = await fixedPort();
  await add(lab, app({ 'test/items.test.js': suiteWithServer(port) }));
  await expectCaught(lab, caseOnFruit(), CATCHES);
});

test.each([
  [
    'an app whose host file gives it',
    (port: number) => app({ 'bugwalk.yaml': hostFile({ port }), 'src/server.js': serverOn(port) }),
  ],
  ['an app whose host file does not', (port: number) => app({ 'src/server.js': serverOn(port) })],
  ['an app with no host file', (port: number) => bareApp({ 'src/server.js': serverOn(port) })],
  ["a suite's own server", (port: number) => app({ 'test/items.test.js': suiteWithServer(port) })],
  [
    'a suite whose script sets NODE_OPTIONS',
    (port: number) =>
      bareApp({
        'package.json': manifest({ scripts: scripts('NODE_OPTIONS=--no-warnings node --test') }),
        'test/items.test.js': suiteWithServer(port),
      }),
  ],
  [
    'a suite that only connects to it',
    (port: number) =>
      app({
        'bugwalk.yaml': hostFile({ suite: { runner: 'junit', command: NODE_TEST } }),
        'test/items.test.js': suiteOn(port),
      }),
  ],
])("a stranger's server on the port of %s gives an error and no baseline", async (_, appOn) => {
  const port = await fixedPort();
  await stranger(port);
  const result = await workspace().run(['host', 'add', appOn(port)]);
  expectError(result, 3, ...TAKEN(port));
  expect(result.json.baseline).toBeUndefined();
});
