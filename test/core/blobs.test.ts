// A power cut cannot be staged, so this watches the calls that reach the real file system.
import { basename, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Blobs } from '../../src/lab/core/store/blobs.ts';
import { tempDir } from '../support/cli.ts';

const steps = vi.hoisted((): [step: string, path: string][] => []);

vi.mock('node:fs/promises', async (original) => {
  const real = await original<typeof import('node:fs/promises')>();
  return {
    ...real,
    async open(path: string, flags: string) {
      const handle = await real.open(path, flags);
      const sync = handle.sync.bind(handle);
      return Object.assign(handle, { sync: () => sync().then(() => void steps.push(['sync', path])) });
    },
    rename: (from: string, to: string) => real.rename(from, to).then(() => void steps.push(['rename', to])),
  };
});

test("a blob's bytes, its name and its new folders are on the disk before its hash is known", async () => {
  const home = tempDir();
  const hash = await new Blobs(join(home, 'blobs')).put('a log');
  expect(steps.map(([step, path]) => [step, basename(path)])).toEqual([
    ['sync', expect.stringMatching(/^\.bugwalk-file-/)],
    ['rename', hash],
    ['sync', hash.slice(0, 2)],
    ['sync', 'blobs'],
    ['sync', basename(home)],
  ]);
});
