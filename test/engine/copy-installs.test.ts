// One install serves every tree, so nothing that it copies or generates from source may stay as clean code made it.
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { withCopy } from '../../src/lab/engine/copy/copy.ts';
import { findGenerators } from '../../src/lab/engine/copy/generators.ts';
import { installedLayer } from '../../src/lab/engine/copy/install.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { tempDir } from '../support/cli.ts';
import { hostFile, writeFiles } from '../support/fixtures.ts';
import { noEngine, sh, withBench } from '../support/sandbox.ts';

const NPM = 'npm install --offline --no-audit --no-fund';
const manifest = (fields: object) => JSON.stringify({ version: '1.0.0', ...fields });

test('an install that copies a local package is refused, whatever its name and size', () => {
  const tree = treeOf({
    'package.json': manifest({ dependencies: { rules: 'file:src/shared' } }),
    'src/shared/package.json': manifest({ name: 'postage-rules' }),
    'src/shared/index.js': 'exports.cap = 9;',
  });
  return withBench('local', tempDir(), { tree, install: `${NPM} --install-links` }, (bench) =>
    expect(installedLayer(bench, 'copy')).rejects.toThrow('copies src/shared/index.js to node_modules/rules'),
  );
});

describe('what the install generates from source is made anew for a tree that changes that source', () => {
  const GENERATE = `const fs = require('fs');
    const root = process.env.INIT_CWD ?? '.';
    const schemas = fs.readdirSync(root + '/src/schemas').map((name) => fs.readFileSync(root + '/src/schemas/' + name));
    fs.mkdirSync(root + '/node_modules/.client', { recursive: true });
    fs.writeFileSync(root + '/node_modules/.client/index', schemas.join().toUpperCase());
    fs.appendFileSync(root + '/node_modules/.client/runs', 'x');`;
  const SOURCE = { 'src/schemas/a.txt': 'clean', 'src/app.js': '', 'tools/generate.js': GENERATE };

  async function expectFresh(kind: 'local' | 'docker', files: object, changes: object, more = {}) {
    const clean = { ...SOURCE, ...files };
    await withBench(kind, tempDir(), { tree: treeOf(clean), ...changes }, async (bench) => {
      const seen = (edit: object) =>
        withCopy(bench, { id: 'copy', tree: treeOf({ ...clean, ...edit }) }, async ({ sandbox }) => {
          return (await sh(sandbox, 'cat app/node_modules/.client/* install-inputs.json')).text;
        });
      expect(await seen({ 'src/schemas/a.txt': 'buggy' })).toBe('BUGGYxx');
      for (const [path, made] of Object.entries(more)) expect(await seen({ [path]: 'new' })).toBe(made);
    });
  }

  test('by a hook of the app', () =>
    expectFresh(
      'local',
      { 'package.json': manifest({ scripts: { postinstall: 'node tools/generate.js' } }) },
      { install: NPM },
      { 'src/schemas/b.txt': 'CLEAN,NEWxx', 'src/app.js': 'CLEANx' },
    ));

  test('by a hook of a dependency, before the build', () => {
    const orm = writeFiles(tempDir(), {
      'package/package.json': manifest({ name: 'orm', scripts: { postinstall: 'node generate.js' } }),
      'package/generate.js': GENERATE,
    });
    const files = {
      'package.json': manifest({ dependencies: { orm: 'file:orm.tgz' } }),
      'orm.tgz': execFileSync('tar', ['-czf', '-', 'package'], { cwd: orm }),
    };
    return expectFresh('local', files, { install: NPM, build: 'true' });
  });

  test.skipIf(noEngine())('by a step of the command, in Docker', () =>
    expectFresh('docker', {}, { install: 'mkdir node_modules && node tools/generate.js' }),
  );
});

test.each<[string, string?, string?, string?]>([
  ['npm ci', "(cd './' && npm run prepare)", 'npm rebuild'],
  ['npm ci', undefined, undefined, 'codegen && tsc'],
  ['CI=1 npm --prefix web ci --ignore-scripts 2>&1 && npm rebuild bcrypt', undefined, undefined],
  ['corepack enable && pnpm install --frozen-lockfile', "(cd './' && pnpm run prepare)", 'pnpm rebuild'],
  ['(cd web && yarn --ignore-scripts) && yarn codegen', '((cd web && true) && yarn codegen\n)', undefined],
  ['python3 -m venv .venv && .venv/bin/pip install -e . && uv sync', undefined, undefined],
  [
    'bash -lc "cd web && npm ci --ignore-scripts && yarn gen"',
    "(bash -lc 'cd web && true && yarn gen'\n)",
    undefined,
  ],
  ['uv sync; uv run protoc a.proto', '(true; uv run protoc a.proto\n)', undefined],
  ['curl -o a "http://h/?b&c" && echo "; git x" >b', '(true && echo "; git x" >b\n)', undefined],
  ['if [ -f a ]; then pip install -r a; fi', '(if [ -f a ]; then true; fi\n)', undefined],
])('of `%s`, only what needs no registry runs again', (install, own, ofDependencies, build = 'tsc') => {
  const tree = treeOf({
    'package.json': manifest({ scripts: { prepare: 'codegen' } }),
    'example/package.json': manifest({ scripts: { prepare: 'never installed' } }),
    'src/app.js': '',
  });
  const host = hostOf(tree, Buffer.from(hostFile({ install, build })), 'bugwalk.yaml');
  expect(findGenerators(host, (path) => path === 'package.json', ['src/app.js'])).toEqual({
    own,
    ofDependencies,
  });
});

describe('what runs again for a changed Prisma schema', () => {
  const prisma = { devDependencies: { prisma: '7' } };
  function own(root: object, schema = 'packages/db/schema.prisma') {
    const tree = treeOf({
      'package.json': manifest({ ...prisma, workspaces: ['packages/*'], ...root }),
      'packages/db/package.json': manifest(prisma),
      'src/app.js': '',
    });
    const host = hostOf(tree, Buffer.from(hostFile({ install: 'npm ci' })), 'bugwalk.yaml');
    return findGenerators(host, () => true, [schema]).own;
  }

  test('is the generator of the package that holds it', () => {
    expect(own({})).toBe("(cd './packages/db' && npx --no prisma generate)");
    expect(own({}, 'prisma/schema.prisma')).toBe("(cd './' && npx --no prisma generate)");
  });

  test("is the app's own hook if it has one, less its downloads", () => {
    const postinstall = 'prisma generate --schema a.prisma';
    expect(own({ scripts: { postinstall } })).toBe("(cd './' && npm run postinstall)");
    const more = own({ scripts: { postinstall: `${postinstall} && ln -s a b && cd web && npm ci` } });
    expect(more).toContain(`(${postinstall} && ln -sfn a b && cd web && true\n)`);
  });
});
