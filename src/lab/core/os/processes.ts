// Every signal that the lab sends to a process which is not its own child.
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { MachineError } from '../util/errors.ts';
import { requireContained } from './containment.ts';
import { now, processTable, procFile, type ProcessRow } from './process-table.ts';
import { markedVictims } from './victims.ts';

/** A process that the lab spawned, which leads a session. */
export interface SessionLeader {
  pid: number;
  /** On the clock of `now`. */
  exitedAt?: number;
}

/** Kills what `markedVictims` chooses, and waits until it is gone. */
export function killMarked(mark: string, leader?: SessionLeader): Promise<void> {
  const known = new Map<number, number>();
  if (leader) known.set(leader.pid, leader.exitedAt ?? now());
  return killUntilNone((rows) => {
    const { pids, sessions } = markedVictims(rows, mark, known, process.pid);
    for (const session of sessions) known.set(session, now());
    return pids;
  });
}

/**
 * For a container's agent, as it starts. It answers with the way to kill all that its user may, but itself and
 * init. It throws unless there is nothing such yet, since only then is all that comes later the agent's.
 */
export function claimContainer(): () => Promise<void> {
  requireContained();
  const others = (rows: ProcessRow[]) =>
    rows.map(({ pid }) => pid).filter((pid) => pid !== 1 && pid !== process.pid && send(pid, 0));
  const [stranger] = others(processTable());
  if (stranger)
    throw new MachineError(`The agent must be its user's only process, and process ${stranger} is another.`);
  return () => killUntilNone(others);
}

/** For an exported task's container: kills every process that runs one of these programs. */
export async function killNamed(names: string[]): Promise<void> {
  requireContained();
  await killUntilNone((rows) =>
    rows.map(({ pid }) => pid).filter((pid) => names.includes(procFile(pid, 'comm')?.trim() ?? '')),
  );
}

/** For an exported task's container: kills what `choose` picks, until it picks none. */
export async function killChosen(choose: (rows: ProcessRow[]) => number[]): Promise<void> {
  requireContained();
  await killUntilNone(choose);
}

/**
 * The kernel signals them all in one step, so none can fork its way out. Where the change of user is only faked, as
 * by fakeroot or proot, /proc still shows the real one.
 */
const KILL_OWN_USER = `while read -r key real effective rest; do
  if [ "$key $real $effective" = "Uid: $0 $0" ]; then kill -9 -1 2>/dev/null; exit 0; fi
done </proc/self/status
exit 1`;

/** For an exported task's container: kills every process of a user other than root. */
export async function killUser(uid: number): Promise<void> {
  if (!Number.isInteger(uid) || uid <= 0) throw new MachineError(`The user ${uid} is not one to end.`);
  requireContained();
  const options = { cwd: '/', uid, gid: uid };
  await promisify(execFile)('/bin/sh', ['-c', KILL_OWN_USER, String(uid)], options).catch(() => {
    throw new MachineError(`This container cannot run a program as the user ${uid}. It needs a real root.`);
  });
  const isTheirs = (pid: number) => new RegExp(`^Uid:\\s+${uid}\\s`, 'm').test(procFile(pid, 'status') ?? '');
  await killUntilNone((rows) => rows.map(({ pid }) => pid).filter(isTheirs));
}

async function killUntilNone(choose: (rows: ProcessRow[]) => number[]): Promise<void> {
  for (let attempt = 0; attempt < 1000; attempt++) {
    const doomed = choose(processTable());
    if (!doomed.length) return;
    // All stop before any dies, or one that forks without end would fill each place as it came free.
    for (const signal of ['SIGSTOP', 'SIGKILL']) for (const pid of doomed) send(pid, signal);
    await sleep(Math.min(20, 2 + attempt));
  }
  throw new MachineError('Some processes of a copy would not end. Check for a hung disk or mount.');
}

/** Whether it was sent. A process may end between any two looks at it. */
function send(pid: number, signal: string | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
