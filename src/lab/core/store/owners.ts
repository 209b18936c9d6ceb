// The process that owns a job, a sandbox or a model call, and whether it still lives. What a dead owner left is
// killed and deleted, so an owner counts as alive unless it is shown to be dead.
import { readFile, rm } from 'node:fs/promises';
import { tryLock } from '../os/file-lock.ts';
import { inFolder } from '../os/lease.ts';
import { rowOf } from '../os/process-table.ts';
import { codeOf } from '../util/errors.ts';
import { namespaceOf } from '../util/namespaces.ts';

/** As rows hold it. `started` is the parts of a `Birth`, joined by `|`. Older rows have only the first. */
export interface Owner {
  pid: number;
  started: string;
}

type ProcessIdentity = [
  /** With the pid it names one process, even after the pid is used again. Empty if it could not be read. */
  time: string,
  boot?: string,
  /** The namespaces in which the pid and the time mean what they say. */
  view?: string,
  /** Whether it holds a lock in the workspace, by which those with another view can tell that it lives. */
  lock?: 'locked' | '',
];

const lockFile = (workspace: string, pid: number, [time, boot, view]: ProcessIdentity) =>
  inFolder(workspace, `owner ${pid} ${time} ${boot} ${view}`).file;

async function currentBootAndNamespaces(): Promise<[boot: string, view: string]> {
  const boot = await readFile('/proc/sys/kernel/random/boot_id', 'utf8').catch((error: unknown) => {
    if (['ENOENT', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '')) return '';
    throw error;
  });
  return [boot.trim(), namespaceOf('pid') + namespaceOf('time')];
}

/** Empty if it cannot be read. */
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
  const birth = await ownIdentity();
  const lock = await tryLock(lockFile(workspace, pid, birth));
  const isLocked = typeof lock === 'function';
  if (isLocked && locks.push(lock) === 1) process.once('exit', () => locks.forEach((release) => release()));
  return { pid, started: [...birth, isLocked ? 'locked' : ''].join('|') };
}

/** The rows whose owners are dead. */
export async function orphansAmong<Row extends Owner>(workspace: string, rows: Row[]): Promise<Row[]> {
  const verdicts = new Map<string, boolean>();
  const keyOf = ({ pid, started }: Owner) => `${pid} ${started}`;
  for (const row of rows)
    if (!verdicts.has(keyOf(row))) verdicts.set(keyOf(row), await isDead(workspace, row).catch(() => false));
  return rows.filter((row) => verdicts.get(keyOf(row)));
}

async function isDead(workspace: string, { pid, started }: Owner): Promise<boolean> {
  const birth = started.split('|') as ProcessIdentity;
  const [ownBoot, ownView] = await currentBootAndNamespaces();
  const [time, boot = ownBoot, view = ownView, locked] = birth;
  const file = lockFile(workspace, pid, birth);
  if (boot === ownBoot && view === ownView) {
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
