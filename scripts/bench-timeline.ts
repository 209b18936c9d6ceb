// Seeds a workspace with a long job. Run by itself, it times the lab's part of opening that job's timeline.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Check, State } from '../src/contract/case.ts';
import type { Entry, JobEvent, Phase } from '../src/contract/events.ts';
import type { Qualification } from '../src/contract/verdict.ts';
import { openLab } from '../src/lab/api/lab.ts';
import { timelineCalls } from '../src/lab/api/timeline/calls.ts';
import { appendEntries, createJob, endJob } from '../src/lab/core/store/journal.ts';
import { openStore, type Store } from '../src/lab/core/store/store.ts';

const five = (state: State) => [1, 2, 3, 4, 5].map((number) => ({ id: `${state} ${number}`, state }));
const one = (state: State) => ({ id: state, state });
const COPIES = [
  one('clean'),
  ...five('buggy'),
  ...five('fixed'),
  one('partial'),
  one('stub'),
  one('alternative'),
];
export const CHECKS: Check[] = Array.from({ length: 9 }, (_, index) => ({
  id: `long.spec.ts › check ${index + 1}`,
  title: `check ${index + 1}`,
  detects: index < 4,
}));
/** The one result that is not as expected: the bug hides on this copy, in its middle round. */
export const FLAKY = { copy: 'buggy 3', check: CHECKS[0]!.id };

/** Writes a finished admission of at least `events` events, with as many rounds as that takes. Returns the job's id. */
export async function seedLongJob(workspace: string, events: number): Promise<string> {
  const store = await openStore(workspace);
  try {
    const rounds = Math.ceil(events / COPIES.length / (CHECKS.length + 4));
    const job = await createJob(store, 'qualify', join(store.dir, `long-job-${events}`));
    const entries = await entriesOf(store, rounds);
    while (entries.length) await appendEntries(store, job, entries.splice(0, 5000));
    const result: Qualification = {
      verdict: 'rejected',
      profile: 'admission',
      reasons: [{ code: 'flaky_check', message: `"check 1" passed once on ${FLAKY.copy}.` }],
      copies: COPIES.map((copy) => ({ ...copy, rounds })),
      warnings: [],
      job,
    };
    await endJob(store, job, 'finished', result);
    return job;
  } finally {
    await store.db.close();
  }
}

async function entriesOf({ blobs }: Store, rounds: number): Promise<Entry[]> {
  const message = (text: string) => ({ headers: {}, body: btoa(text), bytes: text.length });
  const trafficOf = (body: string) =>
    blobs.put(
      JSON.stringify([
        { method: 'GET', url: '/total', request: message(''), reply: { ...message(body), status: 200 } },
      ]),
    );
  const traffic = { passed: await trafficOf('{"total":2}'), failed: await trafficOf('{"total":1}') };
  const log = await blobs.put('Listening\n');
  const began = Date.now();
  const timed: (JobEvent & { at: number })[] = [
    {
      type: 'plan',
      checks: CHECKS,
      copies: COPIES.map((copy) => ({ ...copy, rounds, suite: false })),
      at: began,
    },
  ];

  for (const [index, { id: copy, state }] of COPIES.entries()) {
    let at = began + index * rounds * 20;
    const emit = (event: JobEvent, ms = 0) => timed.push({ ...event, at: (at += ms) });
    function inPhase(phase: Phase, round: number, work: () => void) {
      const started = at;
      emit({ type: 'phase_started', copy, phase, round });
      work();
      emit({ type: 'phase_ended', copy, phase, round, ok: true, ms: at - started, log });
    }
    emit({ type: 'copy_started', copy });
    for (let round = 1; round <= rounds; round++) {
      inPhase('start', round, () => (at += 120));
      inPhase('round', round, () => {
        for (const { id: check, detects } of CHECKS) {
          const hides = copy === FLAKY.copy && check === FLAKY.check && round === Math.ceil(rounds / 2);
          const fails = detects && !hides && ['buggy', 'partial', 'stub'].includes(state);
          const outcome = fails ? 'failed' : 'passed';
          const failure = fails && { message: 'Expected: 2\nReceived: 1' };
          emit(
            { type: 'check_ran', copy, round, check, outcome, ms: 40, traffic: traffic[outcome], ...failure },
            40,
          );
        }
      });
    }
    emit({ type: 'copy_ended', copy, status: 'ran' });
  }
  return timed.sort((a, b) => a.at - b.at).map((event, index) => ({ ...event, seq: index + 1 }));
}

/** The median time of the calls that the screen makes as it opens, and the size of their answers. */
async function timeOpening(workspace: string, job: string) {
  const lab = await openLab(workspace);
  const calls = timelineCalls(lab);
  const times: number[] = [];
  let bytes = 0;
  while (times.length < 21) {
    const started = performance.now();
    const outline = await calls.readOutline(job);
    const from = outline.job.startedAt;
    const to = Math.max(...outline.tracks.map(({ span }) => span?.to ?? 0));
    const drawings = outline.tracks.map(({ id: track, planned }) =>
      calls.drawTrack({
        ...{ job, track, from, to },
        expected: CHECKS.map(({ id, detects }) => [
          id,
          detects && planned?.state === 'buggy' ? 'failed' : 'passed',
        ]),
      }),
    );
    const run = await calls.readRun({ job, copy: 'buggy 1', check: FLAKY.check, expected: 'failed' });
    const steps = await calls.readSteps({ job, track: 'buggy 1', at: run?.at ?? 0 });
    bytes = JSON.stringify([outline, run, steps, await Promise.all(drawings)]).length;
    times.push(performance.now() - started);
  }
  await lab.close();
  return { ms: Math.round(times.sort((a, b) => a - b)[10]!), kilobytes: Math.round(bytes / 1000) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const events of [10_000, 100_000]) {
    const workspace = await mkdtemp(join(tmpdir(), 'bugwalk-bench-'));
    console.log({ events, ...(await timeOpening(workspace, await seedLongJob(workspace, events))) });
    await rm(workspace, { recursive: true });
  }
}
