// An app for each test runner, with no host file and a real install. node:test is in host-postgres.test.ts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { findBrowser } from '../../src/lab/core/toolchain/browser.ts';
import { lacking, tempDir, workspace } from '../support/cli.ts';
import { diff, SERVER, writeFiles, type Files } from '../support/fixtures.ts';
import {
  add,
  bareApp,
  caseOnFruit,
  CATCHES,
  expectCaught,
  expectError,
  fixedPort,
  manifest,
  scripts,
  serverOn,
  sh,
  SHARED_NETWORK,
  stranger,
} from '../support/hosts.ts';

const lab = workspace();
const noBrowser = lacking('a browser', await findBrowser());
const noPython = lacking('python3', which.sync('python3', { nothrow: true }));

/** Lock files name a registry, so they are made here and not kept. */
const LOCK = {
  npm: 'npm install --package-lock-only --prefer-offline',
  pnpm: 'npx --yes --prefer-offline pnpm@9 install --lockfile-only',
  yarn: 'npx --yes --prefer-offline yarn@1 install --ignore-scripts --prefer-offline',
};

async function lockedApp(manager: keyof typeof LOCK, test: string, devDependencies: object, files: Files) {
  const dir = bareApp({
    'package.json': manifest({ scripts: scripts(test), devDependencies }),
    'test/items.test.js': undefined,
    ...files,
  });
  await sh(dir, LOCK[manager]);
  return dir;
}

/** Two tests that pass, of which the bug fails one, and one that is skipped. */
const COUNTS = { passed: 2, setAside: 1 };

const inProcess = (imports: string) => `${imports}
import { matchingItems } from '../src/search.js';

describe('search', () => {
  it('finds one', () => expect(matchingItems(['apple', 'pear'], 'app')).toEqual(['apple']));
  it('${CATCHES}', () => expect(matchingItems(['apple', 'pear'], 'PEAR')).toEqual(['pear']));
  it.skip('ranks by length', () => {});
});
`;

const playwrightSpec = (catching: string) => `import { expect, test } from '@playwright/test';

test('lists all', async ({ request }) => expect(await (await request.get('/items')).json()).toHaveLength(3));
test('${CATCHES}', ${catching});
test.skip('ranks by length', () => {});
`;

test.skipIf(noBrowser)(
  'Playwright on npm, with a browser test against the app that the lab starts',
  async () => {
    const page = `<input aria-label="Search"><output></output><script>
    document.querySelector('input').oninput = async ({ target }) =>
      (document.querySelector('output').value = 'Found: ' + await (await fetch('/items?q=' + target.value)).json());
  </script>`;
    // Not the lab's own version, so it is really installed, and looks for a browser build of its own.
    const dir = await lockedApp(
      'npm',
      'playwright test',
      { '@playwright/test': '1.56.1' },
      {
        'public/index.html': page,
        'src/server.js': SERVER.replace(
          'try {',
          `if (pathname === '/') return response.setHeader('content-type', 'text/html').end(readFileSync('public/index.html'));
      try {`,
        ),
        'playwright.config.js': `export default { retries: 2, use: { baseURL: process.env.APP_URL ?? 'http://localhost:3000' } };`,
        'tests/page.spec.js': playwrightSpec(`async ({ page }) => {
      await page.goto('/');
      await page.getByLabel('Search').fill('PEAR');
      expect(await page.getByText('Found:').textContent()).toBe('Found: pear');
    }`),
      },
    );
    const { baseline, written } = await add(lab, dir, '--name', 'fruit');
    expect(baseline).toEqual(COUNTS);
    expect(written).toMatchObject({ install: 'npm ci', suite: { runner: 'playwright' } });
    await expectCaught(lab);
  },
);

test(
  'Playwright on pnpm, whose webServer has a fixed port and reuses what it finds there',
  { tags: 'long' },
  async () => {
    const port = await fixedPort();
    const dir = await lockedApp(
      'pnpm',
      'playwright test',
      { '@playwright/test': '1.56.1' },
      {
        'src/server.js': serverOn(`process.env.PORT ?? ${port}`).replace(
          'process.env.DATA_DIR',
          "process.env.DATA_DIR ?? '.'",
        ),
        'playwright.config.js': `export default {
      use: { baseURL: 'http://127.0.0.1:${port}' },
      webServer: { command: 'pnpm start', url: 'http://127.0.0.1:${port}/health', reuseExistingServer: true },
    };`,
        'tests/api.spec.js': playwrightSpec(
          `async ({ request }) => expect(await (await request.get('/items?q=PEAR')).json()).toEqual(['pear'])`,
        ),
      },
    );
    const { baseline, written } = await add(lab, dir, '--name', 'fruit');
    expect(baseline).toEqual(COUNTS);
    expect(written).toMatchObject({ install: 'pnpm install --frozen-lockfile', ports: [port] });
    await expectCaught(lab);

    await stranger(port);
    expectError(
      await lab.run(['qualify', caseOnFruit(), '--quick'], SHARED_NETWORK),
      3,
      `fixed port ${port}`,
    );
  },
);

test('Vitest on pnpm, in-process', { tags: 'long' }, async () => {
  const dir = await lockedApp(
    'pnpm',
    'vitest --coverage',
    { vitest: '3.2.4', vite: '6.3.6' },
    {
      'src/search.test.js': inProcess("import { describe, expect, it } from 'vitest';"),
    },
  );
  const { baseline, written } = await add(lab, dir, '--name', 'fruit');
  expect(baseline).toEqual(COUNTS);
  expect(written).toMatchObject({ package_manager: 'pnpm@9', ready: '/health', source: ['src/**'] });
  await expectCaught(lab);
});

test('Jest on npm, in-process', { tags: 'long' }, async () => {
  const dir = await lockedApp(
    'npm',
    'NODE_OPTIONS=--experimental-vm-modules jest --bail',
    { jest: '29.7.0' },
    {
      '__tests__/search.js': inProcess(''),
    },
  );
  const { baseline, written } = await add(lab, dir, '--name', 'fruit');
  expect(baseline).toEqual(COUNTS);
  expect(written).toMatchObject({ install: 'npm ci', suite: { runner: 'jest' } });
  await expectCaught(lab);
});

test('Mocha on Yarn, which starts the app itself on PORT', { tags: 'long' }, async () => {
  const dir = await lockedApp(
    'yarn',
    'mocha --exit --reporter dot',
    { mocha: '10.8.2' },
    {
      'test/items.js': `import assert from 'node:assert/strict';
      const find = async (query) => (await fetch('http://127.0.0.1:' + process.env.PORT + '/items?q=' + query)).json();
      describe('search', () => {
        before(async function () {
          this.timeout(0);
          await import('../src/server.js');
          await find('');
        });
        it('lists all', async () => assert.equal((await find('')).length, 3)).timeout(0);
        it('${CATCHES}', async () => assert.deepEqual(await find('PEAR'), ['pear'])).timeout(0);
        it('ranks by length');
      });`,
    },
  );
  expect(readFileSync(join(dir, 'yarn.lock'), 'utf8')).toContain('mocha@10.8.2');
  const { baseline, written } = await add(lab, dir, '--name', 'fruit');
  expect(baseline).toEqual(COUNTS);
  expect(written).toMatchObject({ package_manager: 'yarn@1', install: 'yarn install --frozen-lockfile' });
  await expectCaught(lab);
});

test.skipIf(noPython)('pytest on pip, which serves the app itself on a fixed port', async () => {
  const port = await fixedPort();
  const flask = (wanted: string) => `from flask import Flask, request

app = Flask(__name__)
items = ["apple", "pear", "plum"]

@app.route("/items", methods=["GET", "POST"])
def search():
    if request.method == "POST":
        items.append(request.args["name"])
    wanted = request.args.get("q", "").${wanted}
    return [item for item in items if wanted in item]
`;
  const dir = writeFiles(join(tempDir(), 'fruit'), {
    'requirements.txt': 'flask==3.0.3\npytest==8.3.5\n',
    'app.py': flask('strip().lower()'),
    'tests/test_search.py': `import json, threading, urllib.request
import pytest
from werkzeug.serving import make_server
from app import app

@pytest.fixture(scope="module")
def find():
    threading.Thread(target=make_server("127.0.0.1", ${port}, app).serve_forever, daemon=True).start()
    return lambda query: json.load(urllib.request.urlopen("http://127.0.0.1:${port}/items?q=" + query))

def test_lists_all(find):
    assert len(find("")) == 3

def test_ignores_letter_case(find):
    assert find("PEAR") == ["pear"]

@pytest.mark.skip
def test_ranks_by_length():
    pass
`,
  });
  const { baseline, written } = await add(lab, dir, '--name', 'fruit');
  expect(baseline).toEqual(COUNTS);
  expect(written).toMatchObject({ ready: '/items', source: ['app.py'] });
  const kase = caseOnFruit({
    'bug.patch': diff(flask('strip().lower()'), flask('strip()'), 'app.py'),
    'probes/partial.patch': undefined,
    'probes/stub.patch': undefined,
    'probes/alternative.patch': undefined,
  });
  await expectCaught(lab, kase, 'test_ignores_letter_case');

  // No file of the host's names the port: only the baseline can have seen it.
  await stranger(port);
  expectError(await lab.run(['qualify', kase, '--quick'], SHARED_NETWORK), 3, `fixed port ${port}`);
});
