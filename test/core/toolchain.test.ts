import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import which from 'which';
import { HostFile } from '../../src/contract/host.ts';
import { findOrInstall, toolsIn } from '../../src/lab/core/toolchain/store.ts';
import { provideToolchain, type Toolchain } from '../../src/lab/core/toolchain/toolchain.ts';
import { checkImageVersions, lineFor, NODE } from '../../src/lab/core/toolchain/versions.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { InputError, MachineError } from '../../src/lab/core/util/errors.ts';
import { sha256 } from '../../src/lab/core/util/hash.ts';
import { installEnvironment } from '../../src/lab/engine/sandbox/local/environment.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { tempDir } from '../support/cli.ts';
import { hostFile } from '../support/fixtures.ts';

let root: string, tools: string, url: string, server: Server;
let served: Map<string, Buffer | string>, asked: string[], notes: string[];
let onRequest: (() => void) | undefined;

// PATH holds only what a test puts there, and every download comes from the test's own server.
beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'tool chaîne '));
  tools = join(root, 'tools');
  [served, asked, notes, onRequest] = [new Map(), [], [], undefined];
  server = createServer((request, reply) => {
    const path = decodeURIComponent(request.url ?? '');
    asked.push(path);
    if (onRequest) return onRequest();
    reply.writeHead(served.has(path) ? 200 : 404).end(served.get(path) ?? '{}');
  });
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  mkdirSync(join(root, 'bin'));
  symlinkSync(process.execPath, join(root, 'bin/node'));
  for (const name of ['npm', 'tar', 'gzip', 'mkdir', 'cp'])
    symlinkSync(which.sync(name), join(root, 'bin', name));
  for (const name of Object.keys(process.env)) {
    if (/^(npm_config_|NVM_|PYENV_|UV_|FNM_|VOLTA_|ASDF_|MISE_|XDG_)|_proxy$/i.test(name))
      vi.stubEnv(name, undefined);
  }
  vi.stubEnv('PATH', join(root, 'bin'));
  vi.stubEnv('HOME', root);
  vi.stubEnv('NODEJS_ORG_MIRROR', `${url}/`);
  vi.stubEnv('npm_config_registry', url);
  vi.stubEnv('npm_config_update_notifier', 'false');
});

afterEach(() => {
  vi.unstubAllEnvs();
  Reflect.deleteProperty(process.versions, 'electron');
  server.closeAllConnections();
  server.close();
  rmSync(root, { recursive: true, force: true });
});

function provide(fields: object, signal = new AbortController().signal): Promise<Toolchain> {
  const base = { version: 1, name: 'a', start: 'a', suite: { runner: 'junit', command: 'a' }, source: 'src' };
  return provideToolchain(tools, HostFile.parse({ ...base, ...fields }), {
    note: (text) => notes.push(text),
    signal,
  });
}

function write(path: string, text: string): string {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text, { mode: 0o755 });
  return dirname(join(root, path));
}

const saying = (text: string) => `#!/bin/sh\necho '${text}'\n`;
const addToPath = (folder: string) => vi.stubEnv('PATH', [folder, process.env.PATH].join(delimiter));
const packed = (folder: string) =>
  execFileSync('tar', ['-cz', '-C', dirname(join(root, folder)), folder.split('/').pop()!]);

/** What a copy would see. */
const versionOf = (name: string, { path }: Toolchain) =>
  execFileSync(name, ['--version'], { env: { PATH: [...path, process.env.PATH].join(delimiter) } })
    .toString()
    .trim();

function releaseNodes(...versions: string[]): void {
  served.set('/index.json', JSON.stringify(versions.map((version) => ({ version }))));
  for (const version of versions) {
    const name = `node-${version}-${process.platform}-${process.arch}`;
    write(`releases/${name}/bin/node`, saying(version));
    const archive = packed(`releases/${name}`);
    served.set(`/${version}/${name}.tar.gz`, archive);
    served.set(`/${version}/SHASUMS256.txt`, `${sha256(archive)}  ${name}.tar.gz\n`);
  }
}

function manager(folder: string, name: string, version: string, node = '*') {
  const program = name === 'pnpm' ? 'pnpm' : 'yarn';
  const manifest = { name, version, engines: { node }, bin: { [program]: 'bin/cli' } };
  write(`${folder}/package.json`, JSON.stringify(manifest));
  write(`${folder}/bin/cli`, saying(version));
  return manifest;
}

function publishManager(name: string, engines: Record<string, string>): void {
  const versions = Object.entries(engines).map(([version, node]) => {
    const manifest = manager(`packages/${version}/package`, name, version, node);
    const archive = packed(`packages/${version}/package`);
    served.set(`/${version}.tgz`, archive);
    const integrity = `sha512-${createHash('sha512').update(archive).digest('base64')}`;
    return [version, { ...manifest, dist: { tarball: `${url}/${version}.tgz`, integrity } }] as const;
  });
  const latest = versions.at(-1)?.[0];
  served.set(
    `/${name}`,
    JSON.stringify({ name, 'dist-tags': { latest }, versions: Object.fromEntries(versions) }),
  );
}

describe('Node', () => {
  it.each([undefined, '>=20', process.versions.node.split('.')[0]])(
    'is the running one for %s',
    async (node) => {
      expect(await provide({ node })).toEqual({ path: [], versions: { node: process.versions.node } });
      expect([asked, notes]).toEqual([[], []]);
    },
  );

  it('goes before another on PATH', async () => {
    addToPath(write('old/node', saying('v12.0.0')));
    expect(versionOf('node', await provide({}))).toBe(process.version);
  });

  it('comes from behind the shim on PATH inside Electron', async () => {
    Object.defineProperty(process.versions, 'electron', { value: '45.0.0', configurable: true });
    const real = write('real/node', saying('v90.1.0'));
    addToPath(write('shims/node', saying(`90.1.0\n${real}/node`)));
    expect(await provide({})).toEqual({ path: [real], versions: { node: '90.1.0' } });
  });

  it.each([
    '.nvm/versions/node/v90.2.0/bin',
    '.local/share/fnm/node-versions/v90.2.0/installation/bin',
    '.volta/tools/image/node/90.2.0/bin',
    '.asdf/installs/nodejs/90.2.0/bin',
    '.local/share/mise/installs/node/90.2.0/bin',
  ])('is found in %s', async (folder) => {
    write(`${folder}/node`, saying('v90.2.0'));
    expect(await provide({ node: 90 })).toEqual({ path: [join(root, folder)], versions: { node: '90.2.0' } });
  });

  it('is downloaded once, at the lowest even major that fits', async () => {
    releaseNodes('v92.0.0', 'v90.10.0', 'v90.9.0', 'v89.5.0');
    const [first, second] = await Promise.all([provide({ node: '>=89' }), provide({ node: '>=89' })]);
    expect(versionOf('node', first)).toBe('v90.10.0');
    expect([second, await provide({ node: 90 })]).toEqual([first, first]);
    expect(asked.filter((path) => path.endsWith('.tar.gz'))).toHaveLength(1);
  });

  it('is refused when its checksum differs, and nothing is left', async () => {
    releaseNodes('v90.0.0');
    served.set('/v90.0.0/SHASUMS256.txt', String(served.get('/v90.0.0/SHASUMS256.txt')).replace(/^./, 'x'));
    const failure = await provide({ node: 90 }).catch((error: unknown) => error);
    expect(failure).toBeInstanceOf(MachineError);
    expect(String(failure)).toMatch(/Install Node 90[^]*does not match its checksum/);
    expect(readdirSync(tools, { recursive: true })).toEqual(['.store']);
  });

  it('comes from conda-forge alone when there is a conda', async () => {
    const node = `${write('made/node', saying('v90.3.0'))}/node`;
    write(
      'bin/micromamba',
      `#!/bin/sh\necho "$@" > "$HOME/args"\nmkdir -p "$4/bin" && cp '${node}' "$4/bin"\n`,
    );
    expect(versionOf('node', await provide({ node: '^90.2 || ^92' }))).toBe('v90.3.0');
    expect(readFileSync(join(root, 'args'), 'utf8')).toContain(
      '--override-channels -c conda-forge nodejs>=90,<91,>=90.2.0,<91.0.0\n',
    );
    expect(asked).toEqual([]);
  });

  it('is downloaded when conda fails', async () => {
    write('bin/conda', '#!/bin/sh\necho no such package >&2\nexit 1\n');
    await expect(provide({ node: 90 })).rejects.toThrow(/no such package[^]*index.json answered 404/);
    releaseNodes('v90.0.0');
    expect(versionOf('node', await provide({ node: 90 }))).toBe('v90.0.0');
  });

  it('stops when cancelled', async () => {
    const controller = new AbortController();
    onRequest = () => controller.abort(new Error('cancelled'));
    await expect(provide({ node: 90 }, controller.signal)).rejects.toThrow(/^cancelled$/);
    expect(readdirSync(tools, { recursive: true })).toEqual(['.store']);
  });

  it('must be a version', () => expect(provide({ node: 'newest' })).rejects.toThrow(InputError));

  it.each([
    ['>=22.12', 22],
    ['>=21', 22],
    ['23', 23],
    ['*', 22],
    ['<19', 18],
    ['^19 || ^24', 24],
  ])('for %s is of major %i', (range, major) => expect(lineFor(NODE, range)).toBe(major));
});

describe('the nearest Node', () => {
  it.each([
    ['90.1.0', ['v91.0.0', 'v90.5.0', 'v89.0.0'], '90.5.0'],
    ['91', ['v93.0.0', 'v92.1.0', 'v90.0.0'], '92.1.0'],
    ['91', ['v90.0.0', 'v89.0.0'], '90.0.0'],
  ])('to %s among %s is %s, and is searched for once', async (node, releases, version) => {
    releaseNodes(...releases);
    const toolchain = await provide({ node });
    expect([versionOf('node', toolchain), toolchain.versions.node]).toEqual([`v${version}`, version]);
    [asked, notes] = [[], []];
    expect(await provide({ node })).toEqual(toolchain);
    expect([asked, notes]).toEqual([[], [expect.stringContaining(`nearest that can: Node ${version}`)]]);
  });

  it('is an installed one, after one question to a source that fails', async () => {
    write('.nvm/versions/node/v99.0.0/bin/node', saying('v99.0.0'));
    expect((await provide({ node: 90 })).versions).toEqual({ node: '99.0.0' });
    expect(asked).toEqual(['/index.json']);

    write('.nvm/versions/node/v90.0.0/bin/node', saying('v90.0.0'));
    expect((await provide({ node: 90 })).versions).toEqual({ node: '90.0.0' });
  });

  it('stands in for an image too, unless it is far older', () => {
    const file = { node: '24.1.0', python: '3.12' } as HostFile;
    expect(checkImageVersions(file, { node: '22.3.0', python: '3.12.1' }, 'base')).toEqual([
      expect.stringContaining('Node 22.3.0'),
    ]);
    expect(() => checkImageVersions(file, { node: '24.1.0', python: '3.6.0' }, 'base')).toThrow(
      'needs Python 3.12, and base has 3.6.0',
    );
  });
});

describe('Python', () => {
  it.each([
    '.pyenv/versions/3.12.4/bin',
    '.local/share/uv/python/cpython-3.12.4-linux-x86_64-gnu/bin',
    '.asdf/installs/python/3.12.4/bin',
  ])('is found in %s, and nothing beside it joins PATH', async (folder) => {
    write('.pyenv/versions/3.9.1/bin/python3', saying('Python 3.9.1'));
    write(`${folder}/python3`, saying('Python 3.12.4'));
    write(`${folder}/node`, saying('v1.0.0'));
    const toolchain = await provide({ python: '>=3.10 <3.13' });
    expect(['python', 'python3', 'node'].map((name) => versionOf(name, toolchain))).toEqual([
      'Python 3.12.4',
      'Python 3.12.4',
      process.version,
    ]);
    expect(toolchain.versions.python).toBe('3.12.4');
  });

  it('comes from behind the shim on PATH, for a host that only names it in a command', async () => {
    const real = write('real/python3', saying('Python 3.11.2'));
    addToPath(write('shims/python3', saying(`3.11.2\n${real}/python3\nTrue`)));
    expect(versionOf('python', await provide({ install: 'python3 -m venv .venv' }))).toBe('Python 3.11.2');
  });

  it('comes from conda-forge, at the next line when it lacks the first', async () => {
    const python = `${write('made/python3', saying('Python 3.31.0'))}/python3`;
    write(
      'bin/micromamba',
      `#!/bin/sh\ncase "$8" in 'python>=3.31,<3.32'*) mkdir -p "$4/bin" && cp '${python}' "$4/bin" ;;
*) echo "$8 does not exist" >&2; exit 1 ;; esac\n`,
    );
    expect(versionOf('python', await provide({ python: '3.30' }))).toBe('Python 3.31.0');
  });

  it('that cannot be had gets a remedy', () =>
    expect(provide({ python: '3.12' })).rejects.toThrow(/Install Python 3\.12/));

  it.each(['latest', '2.7'])('cannot be %s in a host file', (python) =>
    expect(() => hostOf(treeOf({ 'src/a.js': '' }), Buffer.from(hostFile({ python })), 'file')).toThrow(
      /file:\d+: `python` is .* not a version of Python 3/,
    ),
  );
});

it("gives node-gyp the chosen Node's headers, by a path with no space", async () => {
  const prefix = dirname(write('.nvm/versions/node/v90.0.0/bin/node', saying('v90.0.0')));
  for (const header of ['node/node.h', 'uv.h']) write(`.nvm/versions/node/v90.0.0/include/${header}`, '');
  const { path, versions } = await provide({ node: 90 });
  const scratch = tempDir('scratch-');
  const env = await installEnvironment(root, versions, { PATH: path.join(delimiter), scratch });
  expect(env).toMatchObject({ npm_config_nodedir: join(scratch, 'node'), CPATH: join(prefix, 'include') });
  expect(realpathSync(env.npm_config_nodedir!)).toBe(realpathSync(prefix));
});

describe('a package manager', () => {
  it('on PATH is used if it is real and of the right major', async () => {
    manager('global/pnpm', 'pnpm', '9.1.0');
    symlinkSync(join(root, 'global/pnpm/bin/cli'), join(root, 'bin/pnpm'));
    expect(await provide({ package_manager: 'pnpm@9' })).toMatchObject({
      path: [],
      versions: { pnpm: '9.1.0' },
    });
    publishManager('pnpm', { '10.2.0': '*' });
    expect(versionOf('pnpm', await provide({ package_manager: 'pnpm@10' }))).toBe('10.2.0');
  });

  it('is installed once in place of a shim, at a version that runs on the Node', async () => {
    write('corepack/package.json', '{"name":"corepack","version":"0.34.0"}');
    symlinkSync(join(write('corepack/dist/pnpm.js', saying('shim')), 'pnpm.js'), join(root, 'bin/pnpm'));
    publishManager('pnpm', { '10.2.0': '>=18', '11.0.0': '>=90' });
    const toolchain = await provide({ install: 'cd web && pnpm install' });
    expect(versionOf('pnpm', toolchain)).toBe('10.2.0');
    expect(await provide({ build: 'pnpm build' })).toEqual(toolchain);
    expect(notes).toHaveLength(1);
  });

  it("is Yarn's own build from Yarn 2 on", async () => {
    publishManager('@yarnpkg/cli-dist', { '4.5.0': '*' });
    expect(versionOf('yarn', await provide({ package_manager: 'yarn@4.1.0+sha224.ab' }))).toBe('4.5.0');
  });

  it('is the very Yarn that is pinned, since a later one may refuse its lock file', async () => {
    publishManager('@yarnpkg/cli-dist', { '4.1.0': '*', '4.5.0': '*' });
    expect(versionOf('yarn', await provide({ package_manager: 'yarn@4.1.0' }))).toBe('4.1.0');
  });

  it('is not wanted for a file name', async () => {
    expect((await provide({ build: 'cat yarn.lock pnpm-lock.yaml' })).versions).toEqual({
      node: process.versions.node,
    });
  });

  it('that cannot be had gets a remedy', () =>
    expect(provide({ package_manager: 'yarn@1' })).rejects.toThrow(/npm install --global yarn@1/));
});

describe('the tools folder', () => {
  const find = () => toolsIn(tools, 'tool-', '.', 'tool')[0];

  it('keeps the install of a process that finished first', async () => {
    const tool = await findOrInstall(tools, 'tool', find, async (folder) => {
      writeFileSync(join(folder, 'tool'), 'ours');
      symlinkSync(write('tools/.store/other/tool', 'theirs'), join(tools, 'tool-1.0.0'));
      return '1.0.0';
    });
    expect(readFileSync(join(tool.folder, 'tool'), 'utf8')).toBe('theirs');
    expect(readdirSync(join(tools, '.store'))).toEqual(['other']);
  });

  it('loses what an old crash left, but no tool and no install under way', async () => {
    const [crashed, kept] = ['crashed', 'kept', 'running'].map((name) =>
      write(`tools/.store/${name}/file`, ''),
    );
    symlinkSync(kept!, join(tools, 'kept-1.0.0'));
    for (const folder of [crashed!, kept!]) utimesSync(folder, 0, 0);
    await expect(findOrInstall(tools, 'tool', find, () => Promise.reject(new Error('no')))).rejects.toThrow(
      'no',
    );
    expect(readdirSync(join(tools, '.store')).sort()).toEqual(['kept', 'running']);
  });
});
