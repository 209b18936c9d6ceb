// How a lane ends: a race's lane, an evaluation's attempt, or the fix pipeline.
import type { Ending } from '../../../contract/race.ts';
import { messageOf, Stopped } from '../../core/index.ts';
import { AgentFault } from '../gateway/run-agent.ts';
import { describeCallFailure, type CapMessages } from '../model/call-failure.ts';

/** Thrown to end a lane with a named ending. */
export class LaneEnded extends Error {
  constructor(
    readonly ending: Ending,
    message: string,
  ) {
    super(message);
  }
}

/** Endings that the agent itself brought about. Its limits are part of the task, so its work so far is judged. */
export const SELF_INFLICTED_ENDINGS: Ending[] = ['gave_up', 'step_cap', 'time_cap'];

/** Endings that came from outside the lane and may not recur, so that running the same command again resumes it. */
export const RESUMABLE_ENDINGS: Ending[] = [
  'cancelled',
  'interrupted',
  'provider_fault',
  'agent_fault',
  'lab_fault',
];

/** Returns the ending for any error. An unknown error is blamed on the lab, never on the model. */
export function nameEnding(error: unknown, capMessages?: CapMessages): LaneEnded {
  if (error instanceof LaneEnded) return error;
  if (error instanceof Stopped) return new LaneEnded(error.code, error.message);
  if (error instanceof AgentFault) return new LaneEnded('agent_fault', error.message);
  const failure = describeCallFailure(error, capMessages);
  return failure
    ? new LaneEnded(failure.ending, failure.message)
    : new LaneEnded('lab_fault', `A fault of the lab or this machine, not of the model: ${messageOf(error)}`);
}
