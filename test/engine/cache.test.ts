// The cache's limit, and `bugwalk clean`.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { sha256 } from '../../src/lab/core/util/hash.ts';
import { diskBytes } from '../../src/lab/engine/sandbox/cache/files.ts';
import type { Backend } from '../../src/lab/engine/sandbox/sandbox.ts';
import { workspace } from '../support/cli.ts';
import { writeFiles } from '../support/fixtures.ts';
import { noEngine, withBackend } from '../support/sandbox.ts';

const MB = 1e6;
const SHARED = randomBytes(1000);

describe.for(['local', 'docker'] as const)('%s', (kind) => {
  const lacksEngine = kind === 'docker' && noEngine();

  function cache() {
    const lab = workspace();
    const key = (name: string) => sha256(lab.home + name);
    const inJob = (work: (backend: Backend) => Promise<unknown>) =>
      withBackend(kind, lab.home, async (backend) => void (await work(backend)));

    /** A layer of one megabyte, as an install or a build would leave it. */
    async function keep(backend: Backend, name: string) {
      expect(await backend.hasLayer(key(name))).toBe(false);
      const app = await backend.openApp({ family: 'cache' });
      await app.put(treeOf({ 'app/own': randomBytes(MB), 'app/shared': SHARED }));
      await app.keep(key(name)).finally(() => app.destroy());
    }

    async function expectWhole(backend: Backend, name: string) {
      expect(await backend.hasLayer(key(name)), name).toBe(true);
      const app = await backend.openApp({ family: `reading ${name}`, layer: key(name) });
      const files = Promise.all([app.get('app/own', MB), app.get('app/shared', MB)]);
      const [own, shared] = await files.finally(() => app.destroy());
      expect([own?.length, shared]).toEqual([MB, SHARED]);
    }
    return { ...lab, key, inJob, keep, expectWhole };
  }

  test.skipIf(lacksEngine)('past the limit, what was used longest ago goes first', async () => {
    const { home, run, key, inJob, keep, expectWhole } = cache();
    for (const name of ['first', 'second']) await inJob((backend) => keep(backend, name));
    await inJob((backend) => backend.hasLayer(key('first')));
    // There is room for two layers, and locally for the folder in which they were made.
    const limit = (kind === 'local' ? 3.5 : 2.5) * MB;
    writeFiles(home, { 'settings.yaml': `version: 1\ncache_gb: ${limit / 1e9}\n` });
    await inJob((backend) => keep(backend, 'third'));

    expect((await run(['clean', '--dry-run'])).json.freedBytes).toBeLessThan(limit);
    expect(await diskBytes(join(home, 'cache'))).toBeLessThan(limit);
    await inJob(async (backend) => {
      expect(await backend.hasLayer(key('second'))).toBe(false);
      for (const name of ['first', 'third']) await expectWhole(backend, name);
    });
  });

  test.skipIf(lacksEngine)('clean leaves what a running job holds, and all that is no cache', async () => {
    const { home, run, key, inJob, keep, expectWhole } = cache();
    await run(['host', 'list']);
    const own = ['cases/mine/case.yaml', 'keys/signer.pem', 'blobs/ab/cd', 'tools/node/bin'];
    writeFiles(home, Object.fromEntries(own.map((path) => [path, 'kept'])));
    await inJob((backend) => keep(backend, 'idle'));
    await inJob(async (backend) => {
      await keep(backend, 'held');
      const [planned, done] = [await run(['clean', '--dry-run']), await run(['clean'])];
      expect(done.json).toEqual({ ...planned.json, dryRun: false });
      expect(done.json.freedBytes).toBeGreaterThanOrEqual(MB);
      expect(await backend.hasLayer(key('idle'))).toBe(false);
      await expectWhole(backend, 'held');
    });

    expect((await run(['clean'])).json).toMatchObject({ keptBytes: 0 });
    expect(await diskBytes(join(home, 'cache'))).toBeLessThan(1000);
    await inJob(async (backend) => expect(await backend.hasLayer(key('held'))).toBe(false));
    expect([...own, 'bugwalk.db'].filter((path) => !existsSync(join(home, path)))).toEqual([]);
  });
});
