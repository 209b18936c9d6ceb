// Jobs that are stopped while a check is running.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { requestCancel } from '../../src/lab/core/store/journal.ts';
import { runsIn } from '../../src/lab/core/store/qualifications.ts';
import { checksFile, hostFile } from '../support/fixtures.ts';
import { expectVerdict, gate, qualifier } from '../support/qualify.ts';

const lab = qualifier();

async function midway(own = lab) {
  const { checks, reached, open } = gate();
  const dir = own.write({ case: { 'checks/search.spec.ts': checks } });
  const { child, done } = own.start(['qualify', dir, '--quick', '--jobs', '1', '--json']);
  await reached();
  const run = async () => (await own.inStore((store) => runsIn(store, dir)))[0]!;
  return { child, done, open, run };
}

// It has a workspace of its own, since a stopped process keeps its locks.
test.concurrent('interrupted: the process stands still, as when the machine sleeps', async () => {
  const { child, done, open } = await midway(qualifier());
  child.kill('SIGSTOP');
  open();
  await sleep(21_000);
  child.kill('SIGCONT');
  expectVerdict(await done, 'incomplete', 'interrupted');
});

test.concurrent('cancelled by Ctrl-C, and from another process; killed', async () => {
  const first = await midway();
  first.child.kill('SIGINT');
  expectVerdict(await first.done, 'incomplete', 'cancelled');

  const second = await midway();
  const { job } = await second.run();
  await lab.inStore((store) => requestCancel(store, job));
  expectVerdict(await second.done, 'incomplete', 'cancelled');

  const third = await midway();
  third.child.kill('SIGKILL');
  await third.done;
  expect((await lab.run(['catalog'])).code).toBe(0);
  expect(await third.run()).toMatchObject({ status: 'interrupted', verdict: null });
});

test.concurrent('timeout: a check that never ends on buggy', async () => {
  const ended = await qualifier().quick({
    host: { 'bugwalk.yaml': hostFile({ limits: { check_seconds: 5 } }) },
    case: {
      'checks/search.spec.ts': checksFile(`test('hangs', async ({ request }) => {
        if (!(await find(request, 'PEAR')).length) await new Promise(() => {});
      });`),
    },
  });
  expect(expectVerdict(ended, 'incomplete', 'timeout')).toMatch(/^On buggy: .*hangs/);
});
