import { setMaxListeners } from 'node:events';
import type { LaneResult, Try } from '../../../contract/race.ts';
import { editJournal, LaneEnded, nameEnding, type AgentWork } from '../../agents/index.ts';
import { adviceText, failureCause, plural, scopedCheckpoints } from '../../core/index.ts';
import { readLaneHistory } from './lane-history.ts';
import { AUTHOR_FILES, type AuthorProgress, type Lane, type LaneContext, type SubmitTry } from './lane.ts';
import { Tries, type Admitted, type RaceContext } from './tries.ts';

/** A lane as it is planned, before the race starts. */
export interface Entrant {
  name: string;
  /** The most that the lane may spend, in micro-dollars. */
  cap: number;
  /** What even the lane's shortest call reserves, in micro-dollars. */
  minCallMicros: number;
  /** The lane's agent and models, as plain data for the race's key. */
  setup: unknown;
  createLane: (context: LaneContext) => Lane;
}

/** What a lane may do to the rest of its race. */
export interface RaceControl {
  /** Stops every lane that has not won. */
  signal: AbortSignal;
  /** Stops the other lanes. Returns whether this case is the first to be admitted. */
  claimWin(lane: string, admitted: Admitted): boolean;
  stopAll(why: LaneEnded): void;
}

/** `checkpoints` are the whole race's, and `dir` is where the lane's tries are kept. */
export type LaneSetup = Omit<LaneContext, 'name' | 'stepsUsed'> & { dir: string };

/** Runs a lane to its end, from where any earlier job left it. Its ending is returned, and never thrown. */
export async function runLane(
  race: RaceContext,
  setup: LaneSetup,
  { name, createLane }: Entrant,
  control: RaceControl,
): Promise<Omit<LaneResult, 'settledUsd' | 'reservedUsd'>> {
  const startedAt = Date.now();
  const { job, host } = setup.bench;
  const history = await readLaneHistory(job, name);
  const signal = AbortSignal.any([job.signal, control.signal]);
  setMaxListeners(0, signal);
  const checkpoints = scopedCheckpoints(setup.checkpoints, name);
  const bench = { ...setup.bench, job: { ...job, signal } };
  const context: LaneContext = { ...setup, name, bench, checkpoints, stepsUsed: history.steps };
  const lane = createLane(context);
  const tries = new Tries(race, context, lane, setup.dir, history.tries);
  let { end } = history;

  const emitWriting = () =>
    job.emit({ type: 'lane_stage', lane: name, try: tries.done.length + 1, stage: 'writing' });

  /** Ends the lane if this try was its last, and returns the advice for the author. */
  function conclude(tried: Try, admitted?: Admitted): string {
    const left = context.tries - tried.number;
    const codes = [...new Set(tried.reasons.map(({ code }) => code))];
    if (admitted && control.claimWin(name, admitted))
      end = new LaneEnded('won', `Try ${tried.number} passed admission.`);
    else if (admitted) signal.throwIfAborted();
    else if (!left) end = new LaneEnded('out_of_tries', `The last try was refused: ${codes.join(', ')}.`);
    return adviceForTry(tried, left);
  }

  const submit: SubmitTry = async (work) => {
    if (end) throw end;
    await checkpoints.save(AUTHOR_FILES, work);
    const { tried, admitted } = await tries.run(work);
    const advice = conclude(tried, admitted);
    if (!end) emitWriting();
    return { advice, isOver: !!end };
  };

  /** Finishes the try that an earlier job left running, if any, and returns where the author goes on from. */
  async function catchUp(): Promise<AuthorProgress> {
    const work = await checkpoints.load<AgentWork>(AUTHOR_FILES);
    if (work) await editJournal(job, name, host.tree)(work.edit.tree);
    const interrupted = await tries.interruptedSubmission();
    if (interrupted) return { work, advice: (await submit(interrupted)).advice };
    const last = tries.done.at(-1);
    const advice = last && conclude(last);
    if (!end) emitWriting();
    return { work, advice };
  }

  job.emit({ type: 'lane_started', lane: name });
  // The screens and the certificate read a race's tries from its last job.
  for (const tried of history.tries) job.emit({ type: 'try_ended', lane: name, ...tried });
  try {
    const progress = end ? {} : await catchUp();
    if (!end) await lane.author(submit, progress);
  } catch (error) {
    end ??= nameEnding(failureCause({ signal }, error));
  }
  await tries.close();

  end ??= new LaneEnded('gave_up', 'The author stopped before its tries were used.');
  if (end.ending === 'overrun') control.stopAll(end);
  const { ending, message } = end;
  job.emit({ type: 'lane_ended', lane: name, ending, message });
  return { name, ending, message, tries: tries.done, ms: history.ms + Date.now() - startedAt };
}

function adviceForTry(tried: Try, left: number): string {
  if (tried.accepted) return 'The case passed admission.';
  return adviceText(
    `Try ${tried.number} was refused at the stage "${tried.stage}". ${left ? `You have ${plural(left, 'try', 'tries')} left: mend this and submit again.` : 'It was your last.'}`,
    tried,
    'Your checks score',
  );
}
