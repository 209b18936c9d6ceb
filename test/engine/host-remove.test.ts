import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../support/cli.ts';
import { hostFile } from '../support/fixtures.ts';
import { app, bareApp, expectError, stampsOf } from '../support/hosts.ts';

type Lab = ReturnType<typeof workspace>;

const pin = async (lab: Lab, dir: string): Promise<string> =>
  (await lab.run(['host', 'add', dir, '--dry-run'])).json.file;

test('a host goes with what the lab wrote for it, while its app and its cases stay', async () => {
  const [lab, dir] = [workspace(), bareApp()];
  const file = await pin(lab, dir);
  const kase = (await lab.run(['new', 'fruit', 'capitals'])).json.dir;
  const before = [stampsOf(dir), stampsOf(kase)];

  const { json } = await lab.run(['host', 'remove', 'fruit']);
  expect(json).toEqual({ name: 'fruit', dir, kept: [], cases: [kase] });
  expect(existsSync(dirname(file))).toBe(false);
  expect([stampsOf(dir), stampsOf(kase)]).toEqual(before);
  expect((await lab.run(['host', 'list'])).json.hosts).toEqual([]);
  expect(await pin(lab, dir)).toBe(file);
});

test('an edited host file is kept, and named', async () => {
  const [lab, dir] = [workspace(), bareApp()];
  const file = await pin(lab, dir);
  appendFileSync(file, '# mine\n');
  const { code, stdout } = await lab.start(['host', 'remove', dir], { cwd: dir }).done;
  expect([code, stdout]).toEqual([0, expect.stringContaining(file)]);

  expect(await pin(lab, dir)).not.toBe(file);
  expect(readFileSync(file, 'utf8')).toContain('# mine');
});

test('an unknown, bundled or busy host is refused, and an app keeps its own host file', async () => {
  const lab = workspace();
  const dir = app({ 'bugwalk.yaml': hostFile({ install: 'sleep 600' }) });
  const adding = lab.start(['host', 'add', dir]);
  await expect.poll(adding.stderr, { timeout: 60_000 }).toContain('installing');
  expectError(await lab.run(['host', 'remove', 'fruit']), 2, 'A baseline of fruit is running');
  adding.child.kill('SIGINT');
  await adding.done;

  expectError(await lab.run(['host', 'remove', 'friut']), 2, '"friut" is not an added host', 'are: fruit');
  expectError(await lab.run(['host', 'remove', 'task-report']), 2, 'comes with Bugwalk');
  const before = stampsOf(dir);
  expect((await lab.run(['host', 'remove', 'fruit'])).code).toBe(0);
  expect(stampsOf(dir)).toEqual(before);
});
