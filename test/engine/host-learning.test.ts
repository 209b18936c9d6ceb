// `host add` on small apps whose first host file does not work.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { findServer } from '../../src/lab/core/toolchain/servers.ts';
import { codes, lacking, tempDir, workspace } from '../support/cli.ts';
import { hostFile, NODE_TEST, SERVER, suiteFile, writeFiles } from '../support/fixtures.ts';
import { add, app, bareApp, expectError, manifest, scripts, stampsOf } from '../support/hosts.ts';

const noRedis = lacking('Redis', await findServer('redis'));
const PASSING = "import { test } from 'node:test'; test('passes', () => {});";
const serving = (handler: string, more = '') => `import { createServer } from 'node:http';
createServer(${handler}).listen(process.env.PORT, () => console.log('Listening'));
${more}`;

test.skipIf(noRedis)('mends one fault after another, says what it changed, and remembers it', async () => {
  const lab = workspace();
  const dir = bareApp({
    'package.json': manifest({
      scripts: {
        start: 'node src/old.js',
        dev: 'node src/server.js',
        test: 'node --test test/*.js',
        'test:old': 'node --test old/*.js',
      },
    }),
    'src/old.js': 'process.exit(7);',
    'old/a.test.js':
      "import { test } from 'node:test'; test('is broken', () => { throw new Error('gone'); });",
    'src/server.js': `import { connect } from 'node:net';
        if (!process.env.SHOP_TITLE) throw new Error('SHOP_TITLE is required');
        connect(6379, '127.0.0.1');
        ${SERVER}`,
  });
  const before = stampsOf(dir);
  const first = await add(lab, dir);
  expect(first.written).toMatchObject({
    start: 'node src/server.js',
    services: ['redis'],
    env: { SHOP_TITLE: 'test' },
  });
  expect(first.baseline).toEqual({ passed: 2, setAside: 0 });
  expect(first.changes).toEqual([
    expect.stringContaining('has another `start`'),
    expect.stringMatching(/SHOP_TITLE is required.*gives SHOP_TITLE a stand-in value/),
    expect.stringMatching(/ECONNREFUSED.*gives each copy Redis/),
    expect.stringContaining('leaves out the suite "node-test 2"'),
  ]);
  expect(first.warnings).toContain(first.changes[3]);
  expect(first.warnings).not.toContain(first.changes[2]);
  expect(stampsOf(dir)).toEqual(before);

  const again = await lab.run(['host', 'add', dir, '--dry-run']);
  expect(parse(again.json.text)).toEqual(first.written);
  writeFiles(dir, { 'src/new.js': '' });
  expect((await lab.run(['host', 'add', dir, '--dry-run'])).code).toBe(0);
  expect(parse(readFileSync(first.file, 'utf8'))).toEqual(first.written);
});

test('names the cause and the line where no repair helps', async () => {
  const dir = bareApp({ 'src/server.js': "throw new Error('The licence has run out');" });
  const result = await workspace().run(['host', 'add', dir]);
  expect([result.code, codes(result)]).toEqual([3, ['start_failed']]);
  const [, line] = /licence has run out.*`start` at .*bugwalk\.yaml:(\d+)/s.exec(
    result.json.reasons[0].message,
  )!;
  expect(readFileSync(result.json.file, 'utf8').split('\n')[Number(line) - 1]).toBe(
    'start: node src/server.js',
  );
});

test.each([
  [302, { ready: '/' }],
  [401, { ready: '/' }],
  [404, { ready: '/', ready_status: 404 }],
])('an app that answers only %i is up', async (status, expected) => {
  const dir = bareApp({
    'src/server.js': serving(`(_, response) => response.writeHead(${status}).end()`),
    'test/items.test.js': PASSING,
  });
  expect((await add(workspace(), dir)).written).toMatchObject(expected);
});

test('waits for a database that is set up late, and for a server beside the app', async () => {
  const dir = bareApp({
    'package.json': manifest({
      scripts: scripts('node --test', { start: 'node api.js --port 4100 & node src/server.js' }),
    }),
    'api.js': `import { createServer } from 'node:http';
      setTimeout(() => createServer((_, response) => response.end('api')).listen(4100), 500);`,
    'src/server.js': serving(
      '(_, response) => response.end(globalThis.tables)',
      "setTimeout(() => console.log('Database connected', (globalThis.tables = 'made')), 1200);",
    ),
    'test/items.test.js': `import assert from 'node:assert/strict';
      import { test } from 'node:test';
      const get = async (url) => (await fetch(url)).text();
      test('finds both', async () =>
        assert.deepEqual([await get(process.env.BASE_URL), await get('http://127.0.0.1:4100')], ['made', 'api']));`,
  });
  const { written, baseline } = await add(workspace(), dir);
  expect([written.ready_ports, written.ready_log, baseline.passed]).toEqual([
    [4100],
    'Database connected',
    1,
  ]);
});

test('a dry run and a fatal fault run nothing', async () => {
  const lab = workspace();
  const ran = join(tempDir(), 'ran');
  const withDependency = (source: string) =>
    bareApp({
      'package.json': manifest({
        scripts: scripts('node --test', { preinstall: `touch '${ran}'` }),
        dependencies: { shared: source },
      }),
    });
  const dry = await lab.start(['host', 'add', withDependency('1'), '--dry-run']).done;
  expect([dry.code, parse(dry.stdout)]).toEqual([
    0,
    parse(readFileSync(join(lab.home, 'hosts/fruit/bugwalk.yaml'), 'utf8')),
  ]);
  expect(parse(dry.stdout).install).toBe('npm install');

  expectError(
    await lab.run(['host', 'add', withDependency('file:../shared')]),
    2,
    'bugwalk.yaml:8:',
    'shared from file:../shared',
  );
  expect(existsSync(ran)).toBe(false);
});

test('installs again only after an edit that can affect the install', async () => {
  const lab = workspace();
  const log = join(tempDir(), 'log');
  const dir = app({ 'src/title.js': 'export default process.env.SHOP_TITLE;', 'lib/more.js': '' });
  async function installsAfter(changes: object): Promise<number> {
    writeFileSync(
      join(dir, 'bugwalk.yaml'),
      hostFile({ install: `echo >> '${log}'`, start: 'exit 1', ...changes }),
    );
    expect(codes(await lab.run(['host', 'add', dir]))).toEqual(['start_failed']);
    return readFileSync(log).length;
  }
  expect(await installsAfter({})).toBe(1);
  expect(await installsAfter({ env: { SHOP_TITLE: 'a', API: '$BASE_URL' }, source: ['src', 'lib'] })).toBe(1);
  expect(await installsAfter({ env: { npm_config_omit: 'dev' } })).toBe(2);
  expect(await installsAfter({ env: { SOME_PACKAGES_SETTING: '1' } })).toBe(3);
});

test('an install that copies a file is judged again once that file is source', async () => {
  const lab = workspace();
  const install = 'mkdir out && cp -R lib out';
  const dir = app({ 'lib/more.js': SERVER, 'bugwalk.yaml': hostFile({ install, start: 'exit 1' }) });
  expect(codes(await lab.run(['host', 'add', dir]))).toEqual(['start_failed']);
  writeFileSync(join(dir, 'bugwalk.yaml'), hostFile({ install, source: ['src', 'lib'] }));
  expect(codes(await lab.run(['host', 'add', dir]))).toEqual(['install_failed']);
});

test('finished runs survive a cancel, and a poor baseline says so first', async () => {
  const lab = workspace();
  const [runs, go] = ['runs', 'go'].map((name) => join(tempDir(), name));
  const dir = app({
    'bugwalk.yaml': hostFile({
      suite: {
        runner: 'junit',
        server: 'lab',
        command: `echo >> '${runs}'; [ $(wc -l < '${runs}') = 3 ] && touch '${go}' && sleep 600; ${NODE_TEST} test/*.js`,
      },
    }),
    'test/items.test.js':
      suiteFile(`for (const id of [1, 2]) test('pays ' + id, () => { throw new Error('No bank for ' + id); });
      test('ships', () => { throw new Error('No ship'); });`),
  });
  const stopped = lab.start(['host', 'add', dir, '--jobs', '1']);
  await vi.waitUntil(() => existsSync(go), { timeout: 200_000 });
  stopped.child.kill('SIGINT');
  await stopped.done;

  const { code, stdout } = await lab.start(['host', 'add', dir]).done;
  expect([code, readFileSync(runs).length]).toEqual([0, 4]);
  expect(stdout).toMatch(
    /^Over a fifth of the suite is set aside: 3 of 5 tests\..* error is: No bank for \d\nAdded fruit: 2 tests pass/,
  );
});

test("a Django app is installed, migrated and tested by Django's own runner", async () => {
  const dir = writeFiles(join(tempDir(), 'shelf'), {
    'requirements.txt': 'django>=4.2,<6\n',
    'manage.py': `import os, sys
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shelf.settings")
from django.core.management import execute_from_command_line
execute_from_command_line(sys.argv)
`,
    'shelf/__init__.py': '',
    'shelf/settings.py': `SECRET_KEY = "a"
ALLOWED_HOSTS = ["*"]
ROOT_URLCONF = "shelf.urls"
INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
`,
    'shelf/urls.py': `from django.contrib.auth.models import User
from django.shortcuts import redirect
from django.urls import path
urlpatterns = [path("", lambda request: redirect("/%d" % User.objects.count()))]
`,
    'shelf/tests.py': `from unittest import skip
from django.test import TestCase
class Home(TestCase):
    def test_redirects(self):
        self.assertEqual(self.client.get("/").url, "/0")
    def test_fails_in_part(self):
        for number in [1, 2]:
            with self.subTest(number):
                self.assertEqual(number, 1)
    def test_raises(self):
        raise KeyError("a")
    @skip("later")
    def test_waits(self):
        pass
`,
    'shelf/test_broken.py': 'import absent\n',
  });
  const { baseline, setAside, warnings, written } = await add(workspace(), dir);
  expect(written.suite.command).toContain('manage.py test');
  expect(baseline.passed).toBe(1);
  expect(setAside).toEqual([
    { test: 'shelf.tests.Home › test_fails_in_part', why: 'fails' },
    { test: 'shelf.tests.Home › test_raises', why: 'fails' },
    { test: 'shelf.tests.Home › test_waits', why: 'skipped' },
  ]);
  expect(warnings).toContain('On clean code, an error outside any test.');
});

test.skipIf(noRedis)(
  "an install finds no database of the user's, and runs again when its script changes",
  async () => {
    const lab = workspace();
    const log = join(tempDir(), 'log');
    const dir = app({
      'bugwalk.yaml': hostFile({
        install: `node src/setup.js >> '${log}'`,
        services: ['redis'],
        start: 'exit 1',
      }),
    });
    for (const word of ['first', 'second']) {
      writeFiles(dir, { 'src/setup.js': `console.log('${word}', process.env.REDIS_HOST);` });
      expect(codes(await lab.run(['host', 'add', dir]))).toEqual(['start_failed']);
    }
    expect(readFileSync(log, 'utf8')).toBe('first bugwalk.invalid\nsecond bugwalk.invalid\n');
  },
);
