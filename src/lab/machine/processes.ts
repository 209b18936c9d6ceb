import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { MachineError } from '../base/errors.ts';

/** The variable that marks every process that the lab starts, and all that those start. */
export const MARK = 'BUGWALK_PROCESS';

interface Row {
  pid: number;
  parent: number;
  /** The session on Linux, the process group elsewhere. */
  group: number;
  started: string;
  environment: () => string;
}

/** A pid with its start time names one process, even after the pid is used again. */
export interface Owner {
  pid: number;
  started: string;
}

let self: Owner | undefined;
export const thisProcess = (): Owner =>
  (self ??= { pid: process.pid, started: rowOf(process.pid)?.started ?? '' });

export const isAlive = (owner: Owner): boolean => rowOf(owner.pid)?.started === owner.started;

/**
 * Kills every process whose mark starts with `mark`, those in their sessions, and their descendants,
 * and waits until they are gone. `leader` is the process that the lab spawned, which leads a session.
 */
export function killMarked(mark: string, leader?: { pid: number; exited: boolean }): Promise<void> {
  const groups = new Set<number>();
  return killUntilNone((rows) => {
    const pidWasReused = leader?.exited && rows.some((row) => row.pid === leader.pid);
    if (leader && !pidWasReused) groups.add(leader.pid);
    const doomed = new Set(rows.filter((row) => row.environment().includes(`${MARK}=${mark}`)));
    for (let known = -1; known !== doomed.size;) {
      known = doomed.size;
      const pids = new Set([...doomed].map((row) => row.pid));
      for (const row of doomed) groups.add(row.group);
      for (const row of rows) if (groups.has(row.group) || pids.has(row.parent)) doomed.add(row);
    }
    return [...doomed];
  });
}

/** For a container's agent alone: kills all that its user may, but itself and the container's init. */
export const killOthers = (): Promise<void> =>
  killUntilNone((rows) =>
    rows.filter(({ pid }) => pid !== 1 && pid !== process.pid && attemptTo(() => process.kill(pid, 0))),
  );

/** For an exported task's container alone: kills every process that runs one of these programs. */
export const killNamed = (names: string[]): Promise<void> =>
  killUntilNone((rows) =>
    rows.filter(({ pid }) =>
      names.includes(attemptTo(() => readFileSync(`/proc/${pid}/comm`, 'utf8').trim()) ?? ''),
    ),
  );

async function killUntilNone(choose: (rows: Row[]) => Row[]): Promise<void> {
  for (let attempt = 0; attempt < 1000; attempt++) {
    const doomed = choose(table());
    if (!doomed.length) return;
    // All stop before any dies, or one that forks without end would fill each place as it came free.
    for (const signal of ['SIGSTOP', 'SIGKILL'])
      for (const { pid } of doomed) attemptTo(() => process.kill(pid, signal));
    await sleep(Math.min(20, 2 + attempt));
  }
  throw new MachineError('Some processes of a copy would not end. Check for a hung disk or mount.');
}

const rowOf = (pid: number): Row | undefined =>
  process.platform === 'linux' ? procRow(pid) : psRows(['-p', String(pid)])[0];

function table(): Row[] {
  if (process.platform !== 'linux') return psRows(['-axE']);
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (procRow(Number(name)) ?? []) : []));
}

function procRow(pid: number): Row | undefined {
  const read = (file: string) => attemptTo(() => readFileSync(`/proc/${pid}/${file}`, 'latin1'));
  const stat = read('stat');
  if (!stat) return undefined;
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  // A zombie with threads still winding down may hold its sockets.
  if (fields[0] === 'Z' && Number(fields[17]) <= 1) return undefined;
  const [parent, group] = [Number(fields[1]), Number(fields[3])];
  return { pid, parent, group, started: fields[19] ?? '', environment: () => read('environ') ?? '' };
}

function psRows(selection: string[]): Row[] {
  const args = [...selection, '-ww', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='];
  const options = { encoding: 'utf8', maxBuffer: 1 << 28, env: { LC_ALL: 'C', TZ: 'UTC' } } as const;
  return (attemptTo(() => execFileSync('/bin/ps', args, options)) ?? '').split('\n').flatMap((line) => {
    const [pid, parent, group, state, ...rest] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
    return { ...ids, started: rest.slice(0, 5).join(' '), environment: () => line };
  });
}

/** A process may end between any two looks at it. */
function attemptTo<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
