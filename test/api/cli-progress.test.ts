import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { ProgressPrinter } from '../../src/cli/progress.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { hostFile } from '../support/fixtures.ts';
import { app, expectError } from '../support/hosts.ts';

afterEach(() => void vi.useRealTimers());

test('a quiet install is named with its last line, and standard output holds only the JSON', async () => {
  const dir = app({ 'bugwalk.yaml': hostFile({ install: 'echo first; echo fetching pears; sleep 600' }) });
  const adding = workspace().start(['host', 'add', dir, '--json']);
  await expect
    .poll(adding.stderr, { timeout: 60_000 })
    .toMatch(/still installing \(\d+ s\): fetching pears\n/);
  adding.child.kill('SIGINT');
  expect((await adding.done).json.reasons[0].code).toBe('cancelled');
});

test.each([false, true])('no silence lasts 10 s, whatever is waited for (TTY: %s)', async (isTTY) => {
  vi.useFakeTimers();
  const written: { at: number; text: string }[] = [];
  const write = (text: string) => written.push({ at: Date.now(), text });
  const stream = { isTTY, write, moveCursor: vi.fn(), clearScreenDown: vi.fn() };
  const progress = new ProgressPrinter(stream as unknown as NodeJS.WriteStream);
  const [seq, started] = [1, Date.now()];

  await progress.during(async () => {
    await vi.advanceTimersByTimeAsync(20_000);
    progress.show({ type: 'note', level: 'info', text: 'Getting Node 22', seq, at: Date.now() });
    await vi.advanceTimersByTimeAsync(20_000);
    progress.show({ type: 'phase_started', copy: 'clean', phase: 'suite', seq, at: Date.now() });
    progress.waiting.watch('clean', () => Buffer.from('1 of 9\r\u001b[32m2 of 9\u001b[0m\n'));
    await vi.advanceTimersByTimeAsync(140_000);
    progress.show({
      type: 'phase_ended',
      copy: 'clean',
      phase: 'build',
      ok: true,
      ms: 1,
      seq,
      at: Date.now(),
    });
    await vi.advanceTimersByTimeAsync(10_000);
    progress.show({ type: 'copy_ended', copy: 'clean', status: 'ran', seq, at: Date.now() });
    progress.waiting.queue();
    await vi.advanceTimersByTimeAsync(10_000);
  });
  const times = [started, ...written.map(({ at }) => at), Date.now()];
  expect(Math.max(...times.slice(1).map((at, index) => at - times[index]!))).toBeLessThan(10_000);
  const text = written.map((each) => each.text).join('');
  expect(text).toContain('still working (16 s): Getting Node 22\n');
  expect(text).toMatch(/clean +still running the suite \(2 min \d+ s\): 2 of 9\n/);
  expect(text).toMatch(/storing the files of the build\n[^]*waiting for a core/);
  expect(stream.moveCursor.mock.calls.length > 0).toBe(isTTY);

  await vi.advanceTimersByTimeAsync(20_000);
  expect(written).toHaveLength(times.length - 2);
});

test('several hosts are walked into folders of their own, past those that fail', async () => {
  const [lab, out] = [workspace(), tempDir()];
  const broken = app({ 'bugwalk.yaml': hostFile({ install: 'exit 1' }) });
  const working = app({ 'bugwalk.yaml': hostFile({ name: 'Fruit' }) });
  const { code, json } = await lab.run([
    'walk',
    broken,
    'nowhere',
    working,
    working,
    '--count',
    '0',
    '--out',
    out,
  ]);
  expect(code).toBe(3);
  expect(json.hosts).toEqual([
    { host: broken, error: expect.stringContaining('The install command `exit 1` exited with 1') },
    { host: 'nowhere', error: expect.stringContaining('is neither an added host') },
    expect.objectContaining({ host: working, out: join(out, 'Fruit-2'), outcome: 'complete' }),
  ]);
  expect(json.hosts[2].blindSpots.length).toBeGreaterThan(0);
  expectError(
    await lab.run(['walk', broken, working, '--traffic', 'a.har']),
    2,
    '--traffic belongs to one app',
  );
});
