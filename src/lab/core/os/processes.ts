// The only module that sends signals to processes other than the lab's direct children.
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { MachineError } from '../util/errors.ts';
import { requireContained } from './containment.ts';
import { isAnyLeft, now, processTable, procFile, type ProcessRow } from './process-table.ts';
import { markedVictims } from './victims.ts';

/** A process that the lab spawned, which leads a session. */
export interface SessionLeader {
  pid: number;
  /** On the clock of `now`. */
  exitedAt?: number;
}

/** Kills the processes that `markedVictims` selects, and waits until they are gone. */
export function killMarked(mark: string, leader?: SessionLeader): Promise<void> {
  const known = new Map<number, number>();
  if (leader) known.set(leader.pid, leader.exitedAt ?? now());
  let markedSince: number | undefined;
  return killUntilNone((rows) => {
    // A leader's mark is new with it. Once the leader has exited, its pid may be another's, and this process dates the mark.
    const oldest = leader && (leader.exitedAt === undefined ? leader.pid : process.pid);
    markedSince ??= rows.find(({ pid }) => pid === oldest)?.startedAt;
    const { pids, sessions } = markedVictims(rows, mark, known, process.pid, markedSince);
    for (const session of sessions) known.set(session, now());
    return pids;
  });
}

/**
 * Called by a container's agent at start-up. Returns a function that kills every process that its user may signal,
 * except the agent and init. Throws if such a process already exists, because later ones could then belong to someone
 * else.
 */
export function claimContainer(): () => Promise<void> {
  requireContained();
  const others = (rows: ProcessRow[]) =>
    rows.map(({ pid }) => pid).filter((pid) => pid !== 1 && pid !== process.pid && send(pid, 0));
  const [otherPid] = others(processTable());
  if (otherPid)
    throw new MachineError(`The agent must be its user's only process, and process ${otherPid} is another.`);
  return () => killUntilNone(others);
}

/** For an exported task's container: kills every process that runs one of these programs. */
export async function killNamed(names: string[]): Promise<void> {
  requireContained();
  await killUntilNone((rows) =>
    rows.map(({ pid }) => pid).filter((pid) => names.includes(procFile(pid, 'comm')?.trim() ?? '')),
  );
}

/** For an exported task's container: kills the processes that `choose` returns, until it returns none. */
export async function killChosen(choose: (rows: ProcessRow[]) => number[]): Promise<void> {
  requireContained();
  await killUntilNone(choose);
}

/**
 * `kill -9 -1` signals all of a user's processes in one step, so none can escape by forking. The script first checks
 * /proc, which shows the real user even if fakeroot or proot only fakes the change of user.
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
  const belongsToUser = (pid: number) =>
    new RegExp(`^Uid:\\s+${uid}\\s`, 'm').test(procFile(pid, 'status') ?? '');
  await killUntilNone((rows) => rows.map(({ pid }) => pid).filter(belongsToUser));
}

async function killUntilNone(choose: (rows: ProcessRow[]) => number[]): Promise<void> {
  for (let attempt = 0; attempt < 1000; attempt++) {
    const victims = choose(processTable());
    if (!victims.length) return;
    // Stop them all before killing any. Otherwise a fork bomb would refill each process slot as it became free.
    for (const signal of ['SIGSTOP', 'SIGKILL']) for (const pid of victims) send(pid, signal);
    await sleep(Math.min(20, 2 + attempt));
    for (let wait = 0; wait < 10 && isAnyLeft(victims); wait++) await sleep(2);
  }
  throw new MachineError('Some processes of a copy would not end. Check for a hung disk or mount.');
}

/** Returns whether the signal was sent. It may fail, because a process can end at any moment. */
function send(pid: number, signal: string | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
