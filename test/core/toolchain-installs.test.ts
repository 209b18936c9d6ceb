// Real package managers install a small app's one dependency, which only the user's mirror has.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import which from 'which';
import { parse } from 'yaml';
import { HostFile } from '../../src/contract/host.ts';
import { provideToolchain } from '../../src/lab/core/toolchain/toolchain.ts';
import { lacking, tempDir, workspace } from '../support/cli.ts';
import { hostFile, SERVER, writeFiles, type Files } from '../support/fixtures.ts';
import { app, manifest, sh } from '../support/hosts.ts';

const lab = workspace();
const noPython = lacking('python3', which.sync('python3', { nothrow: true }));
const noCompiler = lacking('a C++ compiler', which.sync('g++', { nothrow: true }));
const WHEEL = 'fruit_list-1.0.0-py3-none-any.whl';

const served = new Map<string, [type: string, body: Buffer | string]>();
const mirror = createServer((request, reply) => {
  const [type, body] = served.get(request.url ?? '') ?? [];
  reply.writeHead(body ? 200 : 404, { 'content-type': type ?? 'text/plain' }).end(body);
});
let userSettings: Record<string, string | undefined>;

beforeAll(async () => {
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`;
  const about = { name: 'fruit-list', version: '1.0.0' };
  const dir = writeFiles(tempDir(), {
    'package/package.json': JSON.stringify(about),
    'package/index.js': 'module.exports = [];',
    'fruit_list.py': 'FRUIT = []\n',
    'fruit_list-1.0.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: fruit-list\nVersion: 1.0.0\n',
    'fruit_list-1.0.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'fruit_list-1.0.0.dist-info/RECORD': 'fruit_list.py,,\n',
    npmrc: `registry=${url}/\n`,
    'pip.conf': `[global]\nindex-url = ${url}/simple\n`,
  });
  userSettings = {
    npm_config_userconfig: join(dir, 'npmrc'),
    npm_config_registry: undefined,
    PIP_CONFIG_FILE: join(dir, 'pip.conf'),
    PIP_INDEX_URL: undefined,
  };

  await sh(dir, 'tar -czf package.tgz package');
  const archive = readFileSync(join(dir, 'package.tgz'));
  const tarball = '/fruit-list/-/fruit-list-1.0.0.tgz';
  const dist = {
    tarball: url + tarball,
    shasum: createHash('sha1').update(archive).digest('hex'),
    integrity: `sha512-${createHash('sha512').update(archive).digest('base64')}`,
  };
  const listing = {
    name: about.name,
    'dist-tags': { latest: '1.0.0' },
    time: { '1.0.0': '2020-01-01T00:00:00.000Z' },
    versions: { '1.0.0': { ...about, dist } },
  };
  served.set(tarball, ['application/octet-stream', archive]);
  served.set('/fruit-list', ['application/json', JSON.stringify(listing)]);

  if (noPython) return;
  await sh(dir, `python3 -m zipfile -c ${WHEEL} fruit_list.py fruit_list-1.0.0.dist-info`);
  const wheel = readFileSync(join(dir, WHEEL));
  const link = `<a href="/${WHEEL}#sha256=${createHash('sha256').update(wheel).digest('hex')}">${WHEEL}</a>`;
  served.set(`/${WHEEL}`, ['application/octet-stream', wheel]);
  served.set('/simple/fruit-list/', ['text/html', `<!DOCTYPE html><html><body>${link}</body></html>`]);
});
afterAll(() => void mirror.close().closeAllConnections());

/** The tools themselves come from the real registries, before the user's settings name the mirror. */
async function expectBaseline(fields: object, files: Files) {
  const text = hostFile(fields);
  const options = { note: () => undefined, signal: new AbortController().signal };
  await provideToolchain(join(lab.home, 'tools'), HostFile.parse(parse(text)), options);
  const dir = app({ 'bugwalk.yaml': text, ...files });
  const result = await lab.run(['host', 'add', dir], { env: userSettings });
  expect(result.code, result.stdout + result.stderr).toBe(0);
  expect(result.json.baseline.passed).toBeGreaterThan(0);
}

const MODERN_YARN_LOCK = `__metadata:
  version: 8

"fruit-list@npm:1.0.0":
  version: 1.0.0
  resolution: "fruit-list@npm:1.0.0"
  languageName: node
  linkType: hard

"fruit@workspace:.":
  version: 0.0.0-use.local
  resolution: "fruit@workspace:."
  dependencies:
    fruit-list: "npm:1.0.0"
  languageName: unknown
  linkType: soft
`;

const nodeApp = (pinned: string) => () => {
  const [name] = pinned.split('@');
  const isModernYarn = pinned.startsWith('yarn@4');
  const install = `${name} install${isModernYarn ? ' --no-immutable' : ''}`;
  return expectBaseline(
    { name, package_manager: pinned, install, start: `${name} run start` },
    {
      'package.json': manifest({
        ...(pinned.includes('.') && { packageManager: pinned }),
        engines: { node: '10.1.0' },
        scripts: { start: 'node src/server.js' },
        dependencies: { 'fruit-list': '1.0.0' },
      }),
      ...(isModernYarn && { 'yarn.lock': MODERN_YARN_LOCK }),
      '.npmrc': 'engine-strict=true\n',
      'src/server.js': `import 'fruit-list';\n${SERVER}`,
    },
  );
};

for (const pinned of ['yarn@4.9.2', 'pnpm@10.14.0']) test(pinned, nodeApp(pinned));
for (const pinned of ['yarn@1.22.22', 'pnpm@8.15.9', 'pnpm@9.15.0', 'pnpm@12'])
  test(pinned, { tags: 'long' }, nodeApp(pinned));

const PYPROJECT = `[project]
name = "fruit"
version = "1.0.0"
requires-python = ">=3.9"
dependencies = ["fruit-list"]
`;
const IMPORT = `import fruit_list, os; assert '/app/.venv/' in fruit_list.__file__`;
/** One link to a file shows that it is not shared with a cache. */
const COPIED = `.venv/bin/python -c "${IMPORT}; assert os.stat(fruit_list.__file__).st_nlink == 1"`;

const pythonApp = (name: string, install: string, python: string) => () =>
  expectBaseline(
    {
      name,
      python: '>=3.10',
      install: `${install} && ${COPIED}`,
      start: `${python} -c "${IMPORT}" && node src/server.js`,
    },
    // A pin that neither pyenv's shim nor uv could meet.
    { 'pyproject.toml': PYPROJECT, '.python-version': '3.99\n' },
  );

test.skipIf(noPython)(
  'pip',
  { tags: 'long' },
  pythonApp('pip', 'python -m venv .venv && .venv/bin/pip install fruit-list', '.venv/bin/python'),
);
test.skipIf(noPython)('uv', pythonApp('uv', 'uv sync', 'uv run python'));
test.skipIf(noPython)(
  'Poetry',
  { tags: 'long' },
  pythonApp('poetry', 'poetry install --no-root', 'poetry run python'),
);

test.skipIf(noCompiler || noPython)('a native addon compiles with no download of headers', async () => {
  const dir = app({
    'bugwalk.yaml': hostFile({
      name: 'addon',
      install: 'npm install',
      env: { NODEJS_ORG_MIRROR: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}` },
      start: `node -e "require('./build/Release/addon.node')" && node src/server.js`,
    }),
    'binding.gyp': JSON.stringify({ targets: [{ target_name: 'addon', sources: ['addon.cc'] }] }),
    'addon.cc': '#include <node.h>\n#include <uv.h>\nNODE_MODULE_INIT() {}\n',
  });
  const result = await lab.run(['host', 'add', dir], {
    env: { ...userSettings, npm_config_nodedir: '/other' },
  });
  expect(result.code, result.stdout + result.stderr).toBe(0);
});
