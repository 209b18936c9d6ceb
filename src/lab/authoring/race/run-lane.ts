import { setMaxListeners } from 'node:events';
import type { LaneResult, Try } from '../../../contract/race.ts';
import { LaneEnded, nameEnding } from '../../agents/index.ts';
import { adviceText, failureCause, plural } from '../../core/index.ts';
import type { Lane, LaneContext } from './lane.ts';
import { Tries, type Admitted, type RaceContext } from './tries.ts';

export interface Entrant {
  name: string;
  /** The most that it may spend, in micro-dollars. */
  cap: number;
  /** What even its shortest call reserves. */
  leastCall: number;
  fill: (context: LaneContext) => Lane;
}

/** How a lane reaches the rest of its race. */
export interface RaceControl {
  /** Stops every lane that has not won. */
  signal: AbortSignal;
  /** Answers whether this case is the first. */
  claim(lane: string, admitted: Admitted): boolean;
  stopAll(why: LaneEnded): void;
}

/** Runs a lane to its end. Every ending has a name, and none is thrown. */
export async function runLane(
  race: RaceContext,
  place: Omit<LaneContext, 'name'> & { dir: string },
  { name, fill }: Entrant,
  finish: RaceControl,
): Promise<Omit<LaneResult, 'settledUsd' | 'reservedUsd'>> {
  const began = Date.now();
  const { job } = place.bench;
  const signal = AbortSignal.any([job.signal, finish.signal]);
  setMaxListeners(0, signal);
  const context: LaneContext = { ...place, name, bench: { ...place.bench, job: { ...job, signal } } };
  const lane = fill(context);
  const tries = new Tries(race, context, lane, place.dir);
  const writing = () =>
    job.emit({ type: 'lane_stage', lane: name, try: tries.done.length + 1, stage: 'writing' });
  let end: LaneEnded | undefined;

  job.emit({ type: 'lane_started', lane: name });
  writing();
  try {
    await lane.author(async (work) => {
      if (end) throw end;
      const { tried, admitted } = await tries.take(work);
      const left = context.tries - tried.number;
      if (admitted && finish.claim(name, admitted))
        end = new LaneEnded('won', `Try ${tried.number} passed admission.`);
      else if (admitted) signal.throwIfAborted();
      else if (!left)
        end = new LaneEnded(
          'out_of_tries',
          `The last try was refused: ${[...new Set(tried.reasons.map(({ code }) => code))].join(', ')}.`,
        );
      if (!end) writing();
      return { advice: adviceOn(tried, left), isOver: !!end };
    });
  } catch (error) {
    end ??= nameEnding(failureCause({ signal }, error));
  }
  await tries.close();

  end ??= new LaneEnded('gave_up', 'The author stopped before its tries were used.');
  if (end.ending === 'overrun') finish.stopAll(end);
  const { ending, message } = end;
  job.emit({ type: 'lane_ended', lane: name, ending, message });
  return { name, ending, message, tries: tries.done, ms: Date.now() - began };
}

function adviceOn(tried: Try, left: number): string {
  if (tried.accepted) return 'The case passed admission.';
  return adviceText(
    `Try ${tried.number} was refused at the stage "${tried.stage}". ${left ? `You have ${plural(left, 'try', 'tries')} left: mend this and submit again.` : 'It was your last.'}`,
    tried,
    'Your checks score',
  );
}
