// Ends what a solver that was root has left running in the container that grades, such as its own copy of the app.
// Such a process would reach the verifier's services, which are on the standard ports, and spoil the data of the fix's copy.
import { readdirSync, readlinkSync } from 'node:fs';
import { killChosen, procFile, type ProcessRow } from '../../core/index.ts';

export interface ContainerProcess extends Pick<ProcessRow, 'pid' | 'parent' | 'session'> {
  group: number;
  /** It runs in the solver's folder, or runs a file of it. */
  isInWork: boolean;
  hasSocket: boolean;
}

/**
 * Returns the processes of the solver's folder, with their children. The evaluator's own processes there are spared:
 * the verifier's ancestors, the rest of its pipeline, and the command that keeps the container up. The last two are
 * known by their group or session, and by holding no socket.
 */
export function solversProcesses(all: ContainerProcess[], self: number): number[] {
  const byPid = new Map(all.map((each) => [each.pid, each]));
  const spared = new Set([1, self]);
  for (const pid of spared) spared.add(byPid.get(pid)?.parent ?? 1);
  const isEvaluators = ({ session, group, hasSocket }: ContainerProcess) =>
    !hasSocket && (session === byPid.get(1)?.session || group === byPid.get(self)?.group);
  const chosen = new Set(
    all.filter((each) => each.isInWork && !spared.has(each.pid) && !isEvaluators(each)).map(({ pid }) => pid),
  );
  for (const pid of chosen) for (const child of all) if (child.parent === pid) chosen.add(child.pid);
  return [...chosen];
}

export const endLeftovers = (work: string): Promise<void> =>
  killChosen((rows) =>
    solversProcesses(
      rows.map((row) => describeProcess(row, work)),
      process.pid,
    ),
  );

function describeProcess({ pid, parent, session }: ProcessRow, work: string): ContainerProcess {
  const stat = procFile(pid, 'stat') ?? '';
  const places = [linkAt(`/proc/${pid}/cwd`), ...(procFile(pid, 'cmdline')?.split('\0') ?? [])];
  return {
    ...{ pid, parent, session },
    group: Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[2]),
    isInWork: places.some((place) => `${place}/`.startsWith(`${work}/`)),
    // The standard streams may be the evaluator's sockets.
    hasSocket: readOr(() => readdirSync(`/proc/${pid}/fd`), []).some(
      (fd) => Number(fd) > 2 && linkAt(`/proc/${pid}/fd/${fd}`).startsWith('socket:'),
    ),
  };
}

const linkAt = (path: string) => readOr(() => readlinkSync(path), '');

/** A process may have ended, or be another user's. */
function readOr<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
