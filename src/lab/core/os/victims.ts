// Selects the processes that the lab may kill. Pure: nothing here reads the machine's state or sends a signal.
import type { ProcessRow } from './process-table.ts';

/** The environment variable that marks every process that the lab starts. Their descendants inherit it. */
export const MARK = 'BUGWALK_PROCESS';

/** Maps a session id to the last time at which the session is known to have been the lab's. */
export type Sessions = ReadonlyMap<number, number>;

export interface Victims {
  pids: number[];
  /** The sessions whose members were all selected. */
  sessions: number[];
}

/**
 * Selects the processes whose mark starts with `mark`, their descendants, and all members of the sessions that they
 * lead or that are `known`. It never selects `self` or its ancestors, and never selects the session of `self` as a
 * whole. A process that started before `markedSince` cannot have inherited the mark, so its environment is not read.
 */
export function markedVictims(
  rows: ProcessRow[],
  mark: string,
  known: Sessions,
  self: number,
  markedSince = -Infinity,
): Victims {
  const spared = ancestry(rows, self);
  const ownSession = rows.find(({ pid }) => pid === self)?.session;
  const candidates = rows.filter(({ pid }) => !spared.has(pid));
  const isMarked = (row: ProcessRow) =>
    !(row.startedAt < markedSince) && row.environment().some((each) => each.startsWith(`${MARK}=${mark}`));
  const pids = new Set(candidates.filter(isMarked).map(({ pid }) => pid));

  // A session id is reused only after the session is empty, so an unrelated session with that id has only newer
  // members.
  const isStillOurs = ({ pid, session, startedAt }: ProcessRow) =>
    known.has(session) && (pids.has(pid) || startedAt <= (known.get(session) ?? -Infinity));
  const sessions = new Set(candidates.filter(isStillOurs).map(({ session }) => session));
  for (let before = -1; before !== pids.size + sessions.size;) {
    before = pids.size + sessions.size;
    for (const { pid, parent, session } of candidates) {
      if (pids.has(parent) || (sessions.has(session) && session !== ownSession)) pids.add(pid);
      if (pids.has(pid) && pid === session) sessions.add(session);
    }
  }
  return { pids: [...pids], sessions: [...sessions].filter((session) => session !== ownSession) };
}

/** A process, its ancestors and init. */
function ancestry(rows: ProcessRow[], pid: number): Set<number> {
  const parents = new Map(rows.map((row) => [row.pid, row.parent]));
  const pids = new Set([1]);
  for (let at: number | undefined = pid; at && !pids.has(at); at = parents.get(at)) pids.add(at);
  return pids;
}
