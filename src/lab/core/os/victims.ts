// Which processes are the lab's to kill. Nothing here looks at the machine or sends a signal.
import type { ProcessRow } from './process-table.ts';

/** The variable that marks every process that the lab starts, and all that those start. */
export const MARK = 'BUGWALK_PROCESS';

/** Sessions by their id, each with the last moment at which it is known to have been the lab's. */
export type Sessions = ReadonlyMap<number, number>;

export interface Victims {
  pids: number[];
  /** The sessions that were taken whole. */
  sessions: number[];
}

/**
 * The processes whose mark starts with `mark`, their descendants, and all in the sessions that any of those leads
 * or that are `known`. Never `self`, what started it, or its session.
 */
export function markedVictims(rows: ProcessRow[], mark: string, known: Sessions, self: number): Victims {
  const spared = lineOf(rows, self);
  const ownSession = rows.find(({ pid }) => pid === self)?.session;
  const candidates = rows.filter(({ pid }) => !spared.has(pid));
  const isMarked = (row: ProcessRow) => row.environment().some((each) => each.startsWith(`${MARK}=${mark}`));
  const pids = new Set(candidates.filter(isMarked).map(({ pid }) => pid));

  // An id is given out again only once its session is empty, so a stranger's session has only newer members.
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
function lineOf(rows: ProcessRow[], pid: number): Set<number> {
  const parents = new Map(rows.map((row) => [row.pid, row.parent]));
  const line = new Set([1]);
  for (let at: number | undefined = pid; at && !line.has(at); at = parents.get(at)) line.add(at);
  return line;
}
