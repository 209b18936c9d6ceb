// Replays a record against an app, and compares each reply.
import {
  mismatchText,
  type CaseRecord,
  type RecordedBatch,
  type RecordedStep,
  type RecordReplay,
} from '../../../contract/record.ts';
import { clipped } from '../../core/index.ts';
import { isWrite, keeping, type Answer, type Script, type Step } from '../../source/index.ts';
import { requestText } from '../check-writer/prose.ts';
import { limitMs, timeoutFailure } from '../copy/bench.ts';
import type { Copy } from '../copy/copy.ts';
import { Replayer, type Send } from '../explore/replayer.ts';
import { replyMismatch, type ReplyMismatch } from './compare.ts';
import { scriptOfScenario } from './format.ts';

/** One reply may take as long as a check may, and a whole batch this many times as long. */
const CHECK_LIMITS_PER_BATCH = 10;
const SHOWN_REQUEST_CHARS = 600;
/** Of a long scenario, a mismatch shows so many of the last requests, and those that they need. */
const SHOWN_REQUESTS = 6;

export const withWriteGaps = (script: Script): Script =>
  script.map((step) => (isWrite(step) ? { ...step, isSpaced: true } : step));

export type StepMismatch = ReplyMismatch & { step: number };

/** Each step of a scenario whose reply is not the recorded one, by its index. */
export const scenarioMismatches = (scenario: RecordedStep[], answers: Answer[]): StepMismatch[] =>
  scenario.flatMap(({ expect }, step) => {
    const found = replyMismatch(expect, answers[step]);
    return found ? [{ ...found, step }] : [];
  });

/** Sends a batch to a newly started app, until a reply differs. `scenario` is an index. */
export async function firstMismatch(
  send: Send,
  batch: RecordedBatch,
): Promise<(StepMismatch & { scenario: number }) | undefined> {
  for (const [scenario, steps] of batch.entries()) {
    const [found] = scenarioMismatches(steps, await send(withWriteGaps(scriptOfScenario(steps))));
    if (found) return { ...found, scenario };
  }
  return undefined;
}

/** Replays each batch on a newly started app with reset data. Throws a `CopyFailure` if the app does not start, or is too slow. */
export async function replayRecord(copy: Copy, record: CaseRecord): Promise<RecordReplay> {
  const began = performance.now();
  const replay = await replayBatches(copy, record);
  const [ms, mismatch] = [performance.now() - began, replay.mismatch && mismatchText(replay.mismatch)];
  copy.bench.job.emit({ type: 'record_replayed', copy: copy.id, matched: replay.matched, ms, mismatch });
  return replay;
}

async function replayBatches(copy: Copy, { batches }: CaseRecord): Promise<RecordReplay> {
  const replyMs = limitMs(copy.bench, 'check');
  const replayer = new Replayer(copy, replyMs);
  async function replay(batch: RecordedBatch) {
    await replayer.restart(() => ({}));
    const batchMs = CHECK_LIMITS_PER_BATCH * replyMs;
    const deadline = performance.now() + batchMs;
    return firstMismatch((script) => {
      if (performance.now() > deadline)
        throw timeoutFailure("A batch of the record's scenarios", 'check', batchMs);
      return replayer.send(script);
    }, batch);
  }
  let matched = 0;
  try {
    for (const batch of batches) {
      const found = await replay(batch);
      if (!found) {
        matched += batch.length;
        continue;
      }
      const { scenario, step, ...difference } = found;
      const timedOut = replayer.hangs;
      const isUnsteady = !timedOut && !(await replay(batch.slice(0, scenario + 1)));
      const requests = requestsUpTo(scriptOfScenario(batch[scenario] ?? []), step, scenario + 1);
      matched += scenario;
      return { matched, mismatch: { scenario: matched + 1, requests, ...difference, timedOut, isUnsteady } };
    }
    return { matched };
  } finally {
    replayer.disconnect();
  }
}

/** The requests that lead to the step at this index, as text. `…` stands for those that are left out. */
function requestsUpTo(script: Script, index: number, run: number): string[] {
  const sent = script.slice(0, index + 1);
  const shown = keeping(sent, (each) => sent.slice(-SHOWN_REQUESTS).includes(each));
  return sent.flatMap((each, at) => {
    if (!shown.includes(each)) return at && !shown.includes(sent[at - 1] as Step) ? [] : '…';
    return clipped(requestText({ script, run }, each).replaceAll('\n', ' '), SHOWN_REQUEST_CHARS);
  });
}
