import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { codes, lacking, tempDir, workspace } from '../support/cli.ts';
import { hostFile, writeTinyCase } from '../support/fixtures.ts';
import { containersOf, noEngine, processesWith } from '../support/sandbox.ts';

/** Starts a qualification whose app never gets ready, and waits until its processes are there. */
async function stuck(lab, sandbox) {
  const word = `300.${Math.random().toString().slice(2, 12)}`;
  const { case: dir } = writeTinyCase(tempDir(), {
    host: { 'bugwalk.yaml': hostFile({ start: `(setsid sleep ${word} &); sleep ${word}` }) },
  });
  const tmp = tempDir();
  const job = lab.start(['qualify', dir, '--sandbox', sandbox, '--jobs', '2', '--json'], {
    env: { TMPDIR: tmp },
  });
  await vi.waitUntil(() => processesWith(`sleep\0${word}`).length === 2, { timeout: 200_000, interval: 200 });
  const scratch = () =>
    existsSync(tmp) ? readdirSync(tmp).filter((name) => name.startsWith('bugwalk-')) : [];
  return { ...job, left: () => [...processesWith(word), ...processesWith(`TMPDIR=${tmp}/`), ...scratch()] };
}

describe.skipIf(lacking('/proc', process.platform === 'linux'))('leftovers', () => {
  test('Ctrl-C leaves no process, and the next start removes only what a dead lab left', async () => {
    const lab = workspace();
    const [killed, alive] = await Promise.all([stuck(lab, 'local'), stuck(lab, 'local')]);
    killed.child.kill('SIGKILL');
    await killed.done.catch(() => {});
    expect(killed.left()).not.toEqual([]);

    const before = alive.left();
    await lab.run(['host', 'list']);
    expect(killed.left()).toEqual([]);
    expect(before).toEqual(expect.arrayContaining(alive.left()));
    expect(alive.left().length).toBeGreaterThan(2);

    alive.child.kill('SIGINT');
    const result = await alive.done;
    expect([result.code, codes(result)]).toEqual([3, ['cancelled']]);
    expect(alive.left()).toEqual([]);
  });

  describe.skipIf(noEngine())('in Docker', () => {
    const lab = workspace();

    test('Ctrl-C leaves no container', async () => {
      const job = await stuck(lab, 'docker');
      expect(await containersOf(lab.home)).toHaveLength(2);
      job.child.kill('SIGINT');
      expect(codes(await job.done)).toEqual(['cancelled']);
      expect(await containersOf(lab.home)).toEqual([]);
      expect(job.left()).toEqual([]);
    });

    test('containers end with a lab that is killed', async () => {
      const job = await stuck(lab, 'docker');
      job.child.kill('SIGKILL');
      await vi.waitUntil(async () => !(await containersOf(lab.home)).length, {
        timeout: 60_000,
        interval: 200,
      });
      expect(job.left()).toEqual([]);
    });
  });
});
