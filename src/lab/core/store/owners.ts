// The process that owns a job, a sandbox or a model call, and whether it still lives. What a dead owner left is
// killed and deleted, so an owner counts as alive unless it is shown to be dead.
import { readFile, rm } from 'node:fs/promises';
import { tryLock } from '../os/file-lock.ts';
import { inFolder } from '../os/lease.ts';
import { rowOf } from '../os/process-table.ts';
import { codeOf } from '../util/errors.ts';
import { namespaceOf } from '../util/namespaces.ts';

/** An owner as rows store it. `started` is the parts of a `ProcessIdentity`, joined by `|`. Older rows have only the first. */
export interface Owner {
  pid: number;
  started: string;
}

type ProcessIdentity = [
  /** The start time. With the pid it identifies one process, even after the pid is reused. Empty if it could not be read. */
  time: string,
  boot?: string,
  /** The PID and time namespaces, outside which the pid and the start time mean nothing. */
  namespaces?: string,
  /** Whether it holds a lock file in the workspace, by which processes in other namespaces can tell that it is alive. */
  lock?: 'locked' | '',
];

const lockFile = (workspace: string, pid: number, [time, boot, namespaces]: ProcessIdentity) =>
  inFolder(workspace, `owner ${pid} ${time} ${boot} ${namespaces}`).file;

async function currentBootAndNamespaces(): Promise<[boot: string, namespaces: string]> {
  const boot = await readFile('/proc/sys/kernel/random/boot_id', 'utf8').catch((error: unknown) => {
    if (['ENOENT', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '')) return '';
    throw error;
  });
  return [boot.trim(), namespaceOf('pid') + namespaceOf('time')];
}

/** Returns '' if the start time cannot be read. */
function processStartTime(pid: number): string {
  try {
    const row = rowOf(pid);
    return typeof row === 'object' ? row.started : (row ?? '');
  } catch {
    return '';
  }
}

const ownerByWorkspace = new Map<string, Promise<Owner>>();
const locks: (() => void)[] = [];

/** This process, as an owner in one workspace. */
export function thisProcess(workspace: string): Promise<Owner> {
  const self = ownerByWorkspace.get(workspace) ?? registerAsOwner(workspace);
  ownerByWorkspace.set(workspace, self);
  self.catch(() => ownerByWorkspace.delete(workspace));
  return self;
}

const ownIdentity = async (): Promise<ProcessIdentity> => [
  processStartTime(process.pid),
  ...(await currentBootAndNamespaces()),
];

export const ownLockFile = async (workspace: string): Promise<string> =>
  lockFile(workspace, process.pid, await ownIdentity());

async function registerAsOwner(workspace: string): Promise<Owner> {
  const { pid } = process;
  const identity = await ownIdentity();
  const lock = await tryLock(lockFile(workspace, pid, identity));
  const isLocked = typeof lock === 'function';
  if (isLocked && locks.push(lock) === 1) process.once('exit', () => locks.forEach((release) => release()));
  return { pid, started: [...identity, isLocked ? 'locked' : ''].join('|') };
}

/** The rows whose owners are dead. */
export async function orphansAmong<Row extends Owner>(workspace: string, rows: Row[]): Promise<Row[]> {
  const isDeadByOwner = new Map<string, boolean>();
  const keyOf = ({ pid, started }: Owner) => `${pid} ${started}`;
  for (const row of rows)
    if (!isDeadByOwner.has(keyOf(row)))
      isDeadByOwner.set(keyOf(row), await isDead(workspace, row).catch(() => false));
  return rows.filter((row) => isDeadByOwner.get(keyOf(row)));
}

async function isDead(workspace: string, { pid, started }: Owner): Promise<boolean> {
  const identity = started.split('|') as ProcessIdentity;
  const [ownBoot, ownNamespaces] = await currentBootAndNamespaces();
  const [time, boot = ownBoot, namespaces = ownNamespaces, locked] = identity;
  const file = lockFile(workspace, pid, identity);
  if (boot === ownBoot && namespaces === ownNamespaces) {
    if (!hasEnded(pid, time)) return false;
    await rm(file, { force: true }).catch(() => undefined);
    return true;
  }
  const lock = locked ? await tryLock(file) : 'unsupported';
  if (lock === 'unsupported') return !!boot && !!ownBoot && boot !== ownBoot;
  if (lock !== 'taken') lock();
  return lock !== 'taken';
}

function hasEnded(pid: number, time: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) === 'ESRCH') return true;
  }
  const present = processStartTime(pid);
  return !!time && !!present && present !== time;
}
