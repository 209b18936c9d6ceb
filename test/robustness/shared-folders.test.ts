// Jobs that would write to one place at the same time.
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { labCalls } from '../../src/lab/api/calls.ts';
import { openLab } from '../../src/lab/api/lab.ts';
import { reproduce } from '../../src/lab/authoring/reproduce/reproduce.ts';
import { resumeReproduction } from '../../src/lab/authoring/reproduce/resume.ts';
import { walk } from '../../src/lab/authoring/walk/walk.ts';
import { tempDir, workspace } from '../support/cli.ts';
import { answer, ideas, SPEC } from '../support/evidence.ts';
import { hostFile, hostFiles, writeFiles } from '../support/fixtures.ts';
import { startProvider } from '../support/provider.ts';

const lab = await openLab(tempDir());
/** A test that fails leaves its jobs waiting, and the lab would wait for them. */
const latches: (() => void)[] = [];
afterAll(() => {
  latches.forEach((open) => open());
  return lab.close();
});
const app = writeFiles(tempDir(), hostFiles());
const neverReady = writeFiles(tempDir(), hostFiles({ 'bugwalk.yaml': hostFile({ start: 'sleep 600' }) }));

function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  latches.push(open);
  return { opened, open };
}

/** Starts a reproduction, which has chosen its folder and waits for an answer until `finish` is called. */
async function waiting(word: string, options: object) {
  const [asked, answered] = [latch(), latch()];
  const ask = () => (asked.open(), answered.opened);
  const done = reproduce(lab, `I searched for "${word}" and the result is wrong.`, {
    host: app,
    ask,
    ...options,
  });
  await Promise.race([asked.opened, done]);
  return {
    finish: () => (
      answered.open({ assertion_that_fails: 'the fruit', actual_output: 'an empty list' }),
      done
    ),
  };
}

const reportIn = ({ dir }) => readFileSync(join(dir, 'report.md'), 'utf8');

test('two reproductions at once each get a folder, and so does a new case of that name', async () => {
  const stem = join(lab.dir, 'cases', 'reported-bug');
  const [first, second] = [await waiting('PEAR', { stem }), await waiting('PLUM', { stem })];
  expect(await labCalls(lab).newCase({ host: app, name: 'Reported bug' })).toBe(`${stem}-3`);
  const results = [await first.finish(), await second.finish()];
  expect(results.map(({ dir }) => dir)).toEqual([stem, `${stem}-2`]);
  expect(results.map(reportIn)).toEqual([expect.stringContaining('PEAR'), expect.stringContaining('PLUM')]);
});

test.concurrent(
  'a folder that a job is about to write is refused to another process, by any path',
  async () => {
    const [parent, link] = [tempDir(), join(tempDir(), 'link')];
    symlinkSync(parent, link);
    const first = await waiting('PEAR', { out: join(parent, 'out') });
    const args = [
      'reproduce',
      '-',
      '--host',
      app,
      '--out',
      join(link, 'out'),
      '--expected',
      'a',
      '--actual',
      'an empty list',
    ];
    const second = await workspace(lab.dir).run(args, {
      input: 'I searched for "PLUM" and the result is wrong.',
    });
    expect(reportIn(await first.finish())).toContain('PEAR');
    expect(second).toMatchObject({
      code: 2,
      json: { error: expect.stringContaining('Another job is about to write') },
    });
  },
);

test('files that were put in the folder meanwhile stay', async () => {
  const out = join(tempDir(), 'out');
  const job = await waiting('PEAR', { out });
  writeFiles(out, { 'report.md': 'mine' });
  expect((await job.finish()).dir).toBe(`${out}-2`);
  expect(reportIn({ dir: out })).toBe('mine');
});

/** Runs `start` twice, the second while the first is going on. */
async function expectSecondRefused(start: (options: object) => Promise<unknown>, why: string) {
  const [started, stop] = [latch(), new AbortController()];
  const first = start({ signal: stop.signal, onStart: started.open }).catch(() => undefined);
  await started.opened;
  const second = start({ signal: stop.signal, onStart: () => stop.abort() });
  await expect(second.finally(() => stop.abort())).rejects.toThrow(why);
  await first;
}

test.concurrent('a walk of a host is not resumed twice at once', async () => {
  const out = tempDir();
  await expectSecondRefused(
    (options) => walk(lab, neverReady, { count: 1, out, ...options }),
    'Another walk of fruit',
  );
});

test.concurrent('nor is a reproduction', async () => {
  const { dir } = await (await waiting('PEAR', { host: neverReady, out: join(tempDir(), 'out') })).finish();
  await expectSecondRefused((options) => resumeReproduction(lab, dir, options), 'Another job is working on');
});

test.concurrent('two specs of one idea each get a file', async () => {
  const both = latch();
  const provider = await startProvider(async () => {
    const nth = provider.requests.length;
    if (nth === 1) return answer(ideas([]));
    if (nth === 3) both.open();
    await both.opened;
    return answer(SPEC);
  });
  const { run, home } = workspace();
  const model = { model: 'm', base_url: provider.url, usd_per_million: { input: 0, output: 0 } };
  writeFiles(home, { 'settings.yaml': JSON.stringify({ version: 1, models: { m: model } }) });
  const { json } = await run(['design', 'letter case', '--host', app, '--no-search']);
  const picks = await Promise.all([1, 2].map(() => run(['design', '--from', json.job, '--pick', '1'])));
  await provider.close();
  const files = new Set(picks.map((pick) => pick.json.spec.file));
  expect([...files].filter(existsSync)).toHaveLength(2);
});
