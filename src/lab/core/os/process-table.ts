// Lists this machine's processes, from /proc on Linux and from `ps` elsewhere. A failed lookup throws, so that it is
// never mistaken for a process having ended.
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readdirSync, readlinkSync, readSync } from 'node:fs';
import { uptime } from 'node:os';
import { codeOf, MachineError, messageOf } from '../util/errors.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  /** The session id on Linux, and the process group id elsewhere. Both are the pid of the leader. */
  session: number;
  /** The start time, in the system's own format. */
  started: string;
  /** The start time, on the clock of `now`. */
  startedAt: number;
  /** Returns the environment as `NAME=value` entries. Empty if the lab may not read it. */
  environment: () => string[];
}

const isLinux = process.platform === 'linux';
/** The unit of start times in /proc, on every architecture that Node runs on. */
const TICKS_PER_SECOND = 100;
/** The process has ended, or is another user's. */
const NOT_VISIBLE_CODES = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM'];

const unreadable = (why: string) => new MachineError(`This machine's processes cannot be listed: ${why}`);

export const now = (): number => (isLinux ? Math.round(uptime() * TICKS_PER_SECOND) : Date.now());

/** Every process that has not ended. */
export function processTable(): ProcessRow[] {
  if (!isLinux) return psTable();
  requireOwnProc();
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => procRow(Number(pid))).filter((row) => typeof row === 'object');
}

/** Returns undefined if the process is not visible, and 'zombie' if it has ended but has not been reaped. */
export function rowOf(pid: number): ProcessRow | 'zombie' | undefined {
  if (!isLinux) return psLines(['-p', String(pid)]).map((line) => psRow(line))[0];
  requireOwnProc();
  return procRow(pid);
}

/** Whether one of these processes is known to be running still. Only Linux can tell without the cost of a whole scan. */
export const isAnyLeft = (pids: number[]): boolean =>
  isLinux && pids.some((pid) => typeof procRow(pid) === 'object');

const chunk = Buffer.allocUnsafe(2 ** 16);

/** A file in /proc has no size, so `readFileSync` would allocate several buffers for each of a scan's many files. */
function readUnsized(path: string): string {
  const file = openSync(path, 'r');
  try {
    let text = '';
    for (let length; (length = readSync(file, chunk));) text += chunk.toString('latin1', 0, length);
    return text;
  } finally {
    closeSync(file);
  }
}

/** A file of `/proc/<pid>`. */
export function procFile(pid: number | 'self', name: string): string | undefined {
  try {
    return readUnsized(`/proc/${pid}/${name}`);
  } catch (error) {
    if (NOT_VISIBLE_CODES.includes(codeOf(error) ?? '')) return undefined;
    throw unreadable(messageOf(error));
  }
}

/** In the /proc of another PID namespace, the same pids mean different processes. */
function requireOwnProc(): void {
  if (readlinkSync('/proc/self') !== String(process.pid))
    throw unreadable('/proc belongs to another PID namespace. Mount one for this namespace.');
}

function procRow(pid: number): ProcessRow | 'zombie' | undefined {
  const stat = procFile(pid, 'stat');
  if (!stat) return undefined;
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  // A zombie with threads still winding down may hold its sockets.
  if (fields[0] === 'Z' && Number(fields[17]) <= 1) return 'zombie';
  const [parent, session, started] = [Number(fields[1]), Number(fields[3]), fields[19] ?? ''];
  const environment = () => procFile(pid, 'environ')?.split('\0') ?? [];
  return { pid, parent, session, started, startedAt: Number(started), environment };
}

function psLines(selection: string[]): string[] {
  const args = [...selection, '-ww', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='];
  const options = { encoding: 'utf8', maxBuffer: 1 << 28, env: { LC_ALL: 'C', TZ: 'UTC' } } as const;
  const { error, stdout, stderr } = spawnSync('/bin/ps', args, options);
  if (error || (!stdout && !selection.includes('-p'))) throw unreadable(error?.message ?? stderr);
  return stdout.split('\n').filter(Boolean);
}

function psTable(): ProcessRow[] {
  const withEnvironment = psLines(['-axE']);
  return psRows(psLines(['-ax']), withEnvironment);
}

/**
 * `ps -E` prints the environment directly after the arguments, so the plain listing is needed to find where it begins.
 */
export function psRows(plain: string[], withEnvironment: string[]): ProcessRow[] {
  const commands = new Map(plain.map(psWords).map(([pid, ...rest]) => [pid, rest.slice(PS_COLUMNS - 1)]));
  return withEnvironment
    .map((line) => psRow(line, commands.get(psWords(line)[0])))
    .filter((row) => typeof row === 'object');
}

/** The number of columns before the command. Five of them are the start time. */
const PS_COLUMNS = 9;
const psWords = (line: string) => line.trim().split(/\s+/);

function psRow(line: string, command?: string[]): ProcessRow | 'zombie' | undefined {
  const words = psWords(line);
  const [pid, parent, session] = words.slice(0, 3).map(Number);
  if (!pid || parent === undefined || session === undefined) return undefined;
  if (words[3]?.startsWith('Z')) return 'zombie';
  const started = words.slice(4, PS_COLUMNS).join(' ');
  const environment = () => (command ? words.slice(PS_COLUMNS + command.length) : []);
  return { pid, parent, session, started, startedAt: Date.parse(`${started} UTC`), environment };
}
