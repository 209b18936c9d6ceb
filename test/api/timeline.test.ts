import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CHECKS, FLAKY, seedLongJob } from '../../scripts/bench-timeline.ts';
import type { ExchangeText, TimelineCalls } from '../../src/contract/timeline.ts';
import { openLab, type OpenLab } from '../../src/lab/api/lab.ts';
import { timelineCalls } from '../../src/lab/api/timeline/calls.ts';
import { replayJob } from '../../src/lab/api/timeline/replay.ts';
import { runJob } from '../../src/lab/core/job/job.ts';
import { runsIn } from '../../src/lab/core/store/qualifications.ts';
import { qualify } from '../../src/lab/proof/qualify/qualify.ts';
import { compareCalls, pieces } from '../../src/renderer/timeline/compare.ts';
import { tempDir } from '../support/cli.ts';
import { writeTinyCase } from '../support/fixtures.ts';

const home = tempDir();
let lab: OpenLab;
let calls: TimelineCalls;
beforeAll(async () => void (calls = timelineCalls((lab = await openLab(home)))));
afterAll(() => lab.close());

describe('a long job', () => {
  let job: string;
  beforeAll(async () => void (job = await seedLongJob(home, 12_000)));
  const expected = CHECKS.map(({ id, detects }): [string, 'failed' | 'passed'] => [
    id,
    detects ? 'failed' : 'passed',
  ]);

  test('merges rounds until they are zoomed into, and never hides the one odd result', async () => {
    const { tracks } = await calls.readOutline(job);
    expect(tracks).toHaveLength(15);
    const { from, to } = tracks.find(({ id }) => id === FLAKY.copy)!.span!;
    const odd = (await calls.readRun({ job, ...FLAKY, expected: 'failed' }))!;
    expect(odd).toMatchObject({ round: 33, outcome: 'passed' });

    const draw = (window: { from: number; to: number }) =>
      calls.drawTrack({ job, track: FLAKY.copy, expected, ...window });
    expect(await draw({ from, to })).toMatchObject({
      bars: [{ number: 1, last: 66, from, to }],
      marks: [odd.at],
    });
    expect(await draw({ from: odd.at - 100, to: odd.at + 100 })).toMatchObject({
      bars: [
        { what: 'start', number: 33 },
        { what: 'round', number: 33, failed: true },
      ],
      marks: [odd.at],
    });
  });

  test('lists only the steps around a moment', async () => {
    const run = (await calls.readRun({ job, ...FLAKY, round: 40 }))!;
    const { steps, earlier, later } = await calls.readSteps({ job, track: FLAKY.copy, at: run.at });
    expect([earlier, later, steps.length <= 300]).toEqual([true, true, true]);
    expect(steps.map(({ seq }) => seq)).toContain(run.seq);
    await expect(calls.replayJob({ job })).rejects.toThrow('no snapshot');
  });
});

test("puts a lane's copies below it, and leaves the bar of a running stage open", async () => {
  let job = '';
  let resolve = () => {};
  const seen = new Promise<void>((done) => (resolve = done));
  const race = runJob(lab, { kind: 'race', subject: 'spec.yaml' }, {}, async ({ id, emit }) => {
    job = id;
    for (const lane of ['small', 'large']) emit({ type: 'lane_started', lane });
    emit({ type: 'lane_stage', lane: 'small', try: 1, stage: 'writing' });
    emit({ type: 'phase_started', copy: 'small: author 0a1b2c', phase: 'build' });
    emit({ type: 'lane_stage', lane: 'small', try: 1, stage: 'quick', job: 'child' });
    await seen;
  });
  const draw = () => calls.drawTrack({ job, track: 'small', from: 0, to: Date.now(), expected: [] });
  await expect
    .poll(async () => (await draw()).bars)
    .toMatchObject([{ what: 'writing' }, { what: 'quick', to: null }]);
  const { tracks } = await calls.readOutline(job);
  expect(tracks.map(({ id }) => id)).toEqual(['', 'small', 'small: author 0a1b2c', 'large']);
  expect(tracks[1]).toMatchObject({ kind: 'lane', status: 'running' });
  resolve();
  await race;
  expect((await calls.readOutline(job)).tracks[1]?.status).toBe('dropped');
});

test(
  "replays a job's own snapshot with traces, and takes an import for someone else's code",
  { tags: 'long' },
  async () => {
    const dir = writeTinyCase(tempDir()).case;
    const { job } = await qualify(lab, dir, { quick: true });
    const which = { copy: 'buggy', check: 'search.spec.ts › finds capitals' };
    const recorded = (await calls.readRun({ job, ...which }))!;
    expect(recorded).toMatchObject({
      outcome: 'failed',
      message: expect.stringContaining('matches in any case'),
    });
    expect(recorded.trace).toBeUndefined();
    expect(await calls.readTraffic(recorded.traffic!)).toMatchObject([{ url: '/items?q=PEAR', status: 200 }]);

    writeFileSync(join(dir, 'bug.patch'), 'no longer a patch');
    const replay = await replayJob(lab, job);
    expect(replay).toMatchObject({ verdict: 'qualified', matches: true, compared: 9, different: [] });
    expect(await calls.readOutline(job)).toMatchObject({
      replayable: 'own',
      twin: { job: replay.job, is: 'replay' },
    });
    expect(await runsIn(lab, dir)).toHaveLength(1);

    const { trace } = (await calls.readRun({ job: replay.job, ...which }))!;
    const url = new URL(await calls.openTrace({ trace: trace!, launch: false }));
    expect(url.hostname).toBe('127.0.0.1');
    expect(await (await fetch(url)).text()).toContain('Playwright Trace Viewer');
    expect(await (await fetch(url.searchParams.get('trace')!)).text()).toMatch(/^PK/);
    for (const other of ['/index.html', `${recorded.traffic}.zip`])
      expect((await fetch(new URL(other, url))).status).toBe(404);

    const imported = join(home, 'imports', 'one', 'case');
    mkdirSync(imported, { recursive: true });
    writeFileSync(join(imported, 'case.yaml'), readFileSync(join(dir, 'case.yaml')));
    await lab.db.query('UPDATE jobs SET subject = ? WHERE id = ?', imported, job);
    expect((await calls.readOutline(replay.job)).replayable).toBe('foreign');
    rmSync(imported, { recursive: true });
    expect((await calls.readOutline(job)).replayable).toBe('foreign');
  },
);

describe('requests side by side', () => {
  async function traffic(
    ...replies: [url: string, body: string | Buffer, headers?: object][]
  ): Promise<ExchangeText[]> {
    const message = (body: string | Buffer, headers = {}) => ({
      headers,
      body: Buffer.from(body).toString('base64'),
      bytes: body.length,
    });
    const exchanges = replies.map(([url, body, headers]) => ({
      ...{ method: 'GET', url, request: message('') },
      reply: { ...message(body, headers), status: 200 },
    }));
    return calls.readTraffic(await lab.blobs.put(JSON.stringify(exchanges)));
  }

  test('shows bodies as they were sent', async () => {
    const [json, packed, binary] = await traffic(
      ['/', '{"2":9007199254740993,"1":[],"a":"{,}"}'],
      ['/', gzipSync('plain'), { 'content-encoding': 'gzip' }],
      ['/', Buffer.from([0xff, 0xd8])],
    );
    expect(json?.lines.slice(2, 7)).toEqual([
      '{',
      '  "2": 9007199254740993,',
      '  "1": [],',
      '  "a": "{,}"',
      '}',
    ]);
    expect(packed?.lines[2]).toBe('plain');
    expect(binary?.lines[2]).toContain('not text');
  });

  test('marks the difference, and sets ids and times apart from it', async () => {
    const side = (id: string, total: number, ...more: [string, string][]) =>
      traffic(['/new', `{"id":"${id}"}`, { date: id }], ...more, ['/sum', `{"id":"${id}","total":${total}}`]);
    const [clean, buggy, fixed] = [
      await side('a1', 2),
      await side('b2', 1, ['/again', '']),
      await side('c3', 2),
    ];
    const rows = compareCalls([clean, buggy, fixed], [1, 0, 1], [clean, fixed]);

    expect(rows.map(({ calls, differs }) => [calls[1]?.url, differs])).toEqual([
      ['/new', false],
      ['/again', true],
      ['/sum', true],
    ]);
    const marked = rows[2]!.lines[1]!.filter(({ mark }) => mark);
    expect(marked.map(({ mark }) => mark)).toEqual(['varies', 'differs']);
    expect(pieces(marked[1]!).filter((piece) => piece.marked)).toEqual([{ text: '1', marked: true }]);
  });
});
