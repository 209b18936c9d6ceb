// The soak's checks can fail: each is shown the fault that it looks for.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { growthViolations } from '../../scripts/soak/leaks.ts';
import { SoakWorkspace } from '../../scripts/soak/workspace.ts';
import { openStore } from '../../src/lab/core/store/store.ts';
import { draftName } from '../../src/lab/core/util/drafts.ts';
import { lacking, tempDir } from '../support/cli.ts';
import { unpack } from '../support/exports.ts';
import { writeFiles } from '../support/fixtures.ts';
import { KEPT_EXPORT, keptWorkspace } from '../support/kept.ts';
import * as invariants from '../../scripts/soak/invariants.ts';

const saying = (...words: string[]) => words.map((each) => expect.stringContaining(each));

test('a journal that lost a result, an event or a blob, and a ledger that missed a call', async ({
  onTestFinished,
}) => {
  const store = await openStore(join(unpack(keptWorkspace(6)), 'home'));
  onTestFinished(() => store.db.close());
  const before = await invariants.finishedWork(store);
  expect(await invariants.journalViolations(store, before)).toEqual([]);

  await store.db.query(`UPDATE jobs SET status = 'interrupted' WHERE kind = 'qualify'`);
  await store.db.query(`UPDATE jobs SET status = 'running' WHERE kind = 'grade'`);
  await store.db.query('DELETE FROM events WHERE seq = 2');
  rmSync(join(store.dir, 'blobs'), { recursive: true });
  expect(await invariants.journalViolations(store, before)).toEqual(
    expect.arrayContaining(
      saying('yet has a verdict', 'still says running', 'has a gap', 'lost its result', 'blob'),
    ),
  );

  // It has one settled call of 140 micro-dollars, and one that is uncertain.
  const billing = (requests: number) => invariants.ledgerViolations(store, { requests, micros: 140 });
  expect(await billing(2)).toEqual([]);
  expect(await billing(3)).toEqual(saying('saw 3 calls'));
  expect(await billing(0)).toEqual(saying('billed 0'));
});

test('an export that looks whole, and is not', async () => {
  const dir = tempDir();
  cpSync(KEPT_EXPORT, join(dir, 'export'), { recursive: true });
  expect(await invariants.exportViolations(dir)).toEqual([]);
  appendFileSync(join(dir, 'export', 'agent.tar.gz'), 'x');
  expect(await invariants.exportViolations(dir)).toEqual(saying('looks whole'));
});

test.skipIf(lacking('/proc', process.platform === 'linux'))(
  'a process, a folder and a draft that are left',
  async ({ onTestFinished }) => {
    const workspace = new SoakWorkspace(tempDir());
    expect(await invariants.leftovers(workspace)).toEqual([]);
    writeFiles(workspace.tmp, { 'scratch/file': '' });
    writeFiles(workspace.work, { [draftName('case')]: '' });
    const child = spawn(process.execPath, ['-e', 'process.stdin.resume()'], {
      env: { TMPDIR: join(workspace.tmp, 'scratch') },
    });
    onTestFinished(() => void child.kill());
    await once(child, 'spawn');
    expect(await invariants.leftovers(workspace)).toEqual(
      saying(`process ${child.pid}`, 'temporary folder scratch', 'draft'),
    );
  },
);

test('a process that keeps a little of each admission', () => {
  const row = (heap: number, sockets: number) =>
    Array.from({ length: 100 }, (_, n) => ({
      heap: n * heap,
      rss: 0,
      descriptors: 20,
      sockets: n * sockets,
    }));
  expect(growthViolations(row(0, 0))).toEqual([]);
  expect(growthViolations(row(100 * 1024, 1))).toEqual(saying('heap grew', 'sockets grew'));
});
