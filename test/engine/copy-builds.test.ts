import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { fixTo, hostFile, writeFiles, writeTinyCase } from '../support/fixtures.ts';

/** Copies src/ to out/, and notes which search it built and which one its cache held. */
const BUILD = `import { appendFileSync, cpSync, existsSync, readFileSync } from 'node:fs';
const wanted = (path) => (existsSync(path) ? /wanted = (.*);/.exec(readFileSync(path, 'utf8'))[1] : null);
appendFileSync(process.env.LOG, JSON.stringify([wanted('src/search.js'), wanted('.cache/search.js'), process.cwd()]) + '\\n');
const isStale = existsSync('.cache') && new RegExp(process.env.STALE).test(wanted('src/search.js'));
if (!isStale) cpSync('src', '.cache', { recursive: true });
cpSync('.cache', 'out', { recursive: true });
`;

function cachedCase(stale) {
  const log = join(tempDir(), 'builds.log');
  const file = hostFile({
    build: 'node build.js',
    build_cache: ['.cache'],
    start: 'test ! -e .cache && node out/server.js',
    env: { LOG: log, STALE: stale },
  });
  const { case: dir } = writeTinyCase(tempDir(), { host: { 'bugwalk.yaml': file, 'build.js': BUILD } });
  return {
    dir,
    builds: () =>
      readFileSync(log, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
  };
}

test("each probe's build starts from the cache of a tree that ends the other way, so a stale one cannot pass", async () => {
  // Only the alternative fix is built wrongly. From the clean build's cache, it would pass.
  const { dir, builds } = cachedCase('toLocaleLowerCase');
  const result = await workspace().run(['qualify', dir]);
  expect(codes(result), result.stderr).toEqual(['right_fix_refused']);

  const [clean, buggy] = ['query.trim().toLowerCase()', 'query.trim()'];
  expect(builds()).toHaveLength(5);
  expect(Object.fromEntries(builds())).toEqual({
    [clean]: null,
    [buggy]: null,
    'query.trim().replace(/^./, (first) => first.toLowerCase())': clean,
    '/^[A-Z]+$/.test(query) ? query.toLowerCase() : query.trim()': clean,
    "query.toLocaleLowerCase('en').trim()": buggy,
  });
  expect(new Set(builds().map(([, , place]) => place)).size).toBe(1);
});

test('the bug and its fix are built with no cache, which could keep a part of them out', async () => {
  const { dir, builds } = cachedCase('.');
  writeFiles(dir, { 'fix.patch': fixTo('query.toLowerCase().trim()') });
  expect((await workspace().run(['qualify', dir, '--quick'])).json.verdict).toBe('qualified');
  expect(builds().map(([, cache]) => cache)).toEqual([null, null, null]);
});

test('an install that compiles the source, with no build to do it again, is refused', async () => {
  const file = hostFile({ install: 'mkdir dist && sed s/wanted/w/g src/search.js >dist/search.js' });
  const result = await workspace().run([
    'qualify',
    writeTinyCase(tempDir(), { host: { 'bugwalk.yaml': file } }).case,
    '--quick',
  ]);
  expect(result.json.reasons).toEqual([
    { code: 'install_failed', message: expect.stringContaining('compiles src/search.js to dist/search.js') },
  ]);
});

test('what the install compiled from clean code is in no copy', async () => {
  const file = hostFile({
    install: 'mkdir dist && sed s/wanted/w/g src/search.js >dist/search.js',
    build: 'if [ -e dist/search.js ]; then echo stale; fi; exit 1',
  });
  const { case: dir } = writeTinyCase(tempDir(), { host: { 'bugwalk.yaml': file } });
  const { json } = await workspace().run(['qualify', dir, '--quick']);
  expect(json.reasons[0].message).toMatch(/exited with 1\.\n +Mend/);
});
