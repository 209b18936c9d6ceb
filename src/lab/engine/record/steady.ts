// Cuts a batch of scripts down to what right code answers alike in every run.
import type { RecordedBatch } from '../../../contract/record.ts';
import {
  isThrottled,
  inputsOf,
  isWrite,
  startsWithDay,
  without,
  withSettling,
  type Answer,
  type Script,
} from '../../source/index.ts';
import { CLOCK_SHIFT_DAYS, type MutantCopy } from '../mutants/mutant-copy.ts';
import { reachedBy } from '../mutants/site-headers.ts';
import { isRefusal } from './compare.ts';
import type { RecordNoise, Replies } from './expectations.ts';
import { recordedStep } from './format.ts';
import { runBatch } from './run-batch.ts';

/** Cutting a script changes the data of those after it, so a batch is run again until nothing is cut. */
const MAX_PASSES = 6;
/** The part of a day moves the hour too, and the second shift lands in another season and on another weekday. */
const CLOCK_SHIFTS = [CLOCK_SHIFT_DAYS + 0.4, 151.7];
/** A day that is refused because it is one too far ahead is accepted tomorrow, and is past after either longer shift. */
const SHORT_CLOCK_SHIFT = 2.3;

export interface SteadyBatch {
  scripts: Script[];
  /** For each step of each script. */
  replies: Replies[][];
  /** The numbers of the sites that its requests run. */
  reached: Set<number>;
}

/** A crash or a rate limit says nothing of what is right. */
export const isSound = (answer: Answer | undefined): boolean =>
  !!answer?.status && answer.status < 500 && !isThrottled(answer);
const outcomeOf = (answer: Answer | undefined) =>
  isRefusal(answer?.status ?? 0) ? 'refused' : answer?.status;

/** Cuts each step that is unsound, or whose outcome differs between the runs. */
function cutUnsteady(scripts: Script[], runs: Answer[][][]): { scripts: Script[]; isStale: boolean } {
  let isStale = false;
  const cut = scripts.map((script, at) => {
    // A script ends at a step that lacks a value from a refused one. What was never sent has changed nothing.
    const sent = script.slice(0, Math.max(...runs.map((run) => run[at]?.length ?? 0)));
    const unsteady = sent.filter((_, index) => {
      const answers = runs.map((run) => run[at]?.[index]);
      return !answers.every(isSound) || new Set(answers.map(outcomeOf)).size > 1;
    });
    isStale ||= !sent.length || unsteady.length > 0;
    return unsteady.reduce((left, { id }) => without(left, id), sent);
  });
  return { scripts: cut, isStale };
}

export const withoutEmpty = (scripts: Script[]): Script[] =>
  scripts.filter((script) => script.some(({ login }) => !login));

/** Returns the scripts that get the same outcomes on two fresh starts, or nothing if there are none. */
export async function steadyBatch(
  copy: MutantCopy,
  given: Script[],
  settleMs: number,
): Promise<SteadyBatch | undefined> {
  // The pauses are set anew after each cut, since a step that had one may be gone.
  const settling = (some: Script[]) => some.map((script, at) => withSettling(script, settleMs, some[at - 1]));
  let scripts = given;
  for (let pass = 0; pass < MAX_PASSES && scripts.length; pass++) {
    const runs: Answer[][][] = [];
    let isStale = false;
    while (runs.length < 2 && !isStale) {
      scripts = settling(scripts);
      runs.push(await runBatch(copy, scripts));
      ({ scripts, isStale } = cutUnsteady(scripts, runs));
    }
    if (!isStale) return withReplies(scripts, runs);
    scripts = withoutEmpty(scripts);
  }
  return undefined;
}

/** Adds the replies of runs with the app's clock moved. If those change an outcome, returns the scripts to start again with. */
export async function withMovedClock(copy: MutantCopy, batch: SteadyBatch): Promise<SteadyBatch | Script[]> {
  const runs = [0, 1].map((run) =>
    batch.replies.map((steps) => steps.map(({ alike }) => alike[run] as Answer)),
  );
  const hasDay = batch.scripts
    .flat()
    .flatMap(inputsOf)
    .some(([, leaf]) => typeof leaf === 'string' && startsWithDay(leaf));
  for (const days of [...CLOCK_SHIFTS, ...(hasDay ? [SHORT_CLOCK_SHIFT] : [])])
    runs.push(await runBatch(copy, batch.scripts, days));
  const { scripts, isStale } = cutUnsteady(batch.scripts, runs);
  return isStale ? withoutEmpty(scripts) : withReplies(scripts, runs);
}

/**
 * The batch with only these scripts' steps, if each that goes is a read or was refused. The other replies then stand, so
 * nothing has to be recorded again.
 */
export function withoutIdleSteps(batch: SteadyBatch, kept: Script[]): SteadyBatch | undefined {
  const steps = new Set(kept.flat());
  const isIdle = ({ step, alike }: Replies) =>
    !step.pauseMs && (!isWrite(step) || alike.every(({ status }) => isRefusal(status)));
  // A script's unique texts end in its number, so each script must keep its place.
  if (withoutEmpty(kept).length < batch.scripts.length) return undefined;
  if (!batch.replies.flat().every((each) => steps.has(each.step) || isIdle(each))) return undefined;
  return {
    ...batch,
    scripts: kept,
    replies: batch.replies.map((all) => all.filter(({ step }) => steps.has(step))),
  };
}

function withReplies(scripts: Script[], runs: Answer[][][]): SteadyBatch {
  let isAfterWrite = false;
  const replies = scripts.map((script, at) =>
    script.map((step, index): Replies => {
      const answers = runs.map((run) => run[at]?.[index] as Answer);
      isAfterWrite ||= isWrite(step);
      return { step, alike: answers.slice(0, 2), later: answers.slice(2), isAfterWrite };
    }),
  );
  return { scripts, replies, reached: new Set(replies.flat().flatMap(({ alike }) => reachedBy(alike[0]))) };
}

export const recordedBatch = ({ replies }: SteadyBatch, noise: RecordNoise): RecordedBatch =>
  replies.map((scenario) => scenario.map((each) => recordedStep(each.step, noise.expected(each))));
