import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { delimiter, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import which from 'which';
import type { ConnectReply, ConnectRequest } from '../../../../runner/protocol.cts';
import { InputError, MachineFailure, messageOf, runnerFile } from '../../../core/index.ts';
import type { Launch } from '../box.ts';
import { lastLines, Output } from '../output.ts';
import { userPath } from './environment.ts';
import { neverStart, type Network } from './network.ts';
import { fstabHidingSockets } from './user-sockets.ts';

const PROGRAMS = ['unshare', 'nsenter', 'mount', 'ip'];
const searchPath = () => [...userPath(), '/usr/bin', '/bin', '/usr/sbin', '/sbin'].join(delimiter);
const isRoot = () => process.getuid?.() === 0;

/**
 * A non-root user also needs a user namespace, and keeps the same uid in it, because PostgreSQL refuses to run as root.
 */
const unshareFlags = () => ['--net', '--mount', ...(isRoot() ? [] : ['--map-current-user', '--keep-caps'])];

/**
 * Chromium tells pages that they are offline unless there is an interface besides loopback, and some apps look for one.
 * This dummy interface has an address reserved for documentation, and is connected to nothing.
 */
const UNCONNECTED_INTERFACE = `link add eth0 type veth peer name eth0-peer
link set eth0 addrgenmode none
link set eth0-peer addrgenmode none
address add 198.51.100.1/32 dev eth0
link set eth0-peer up
link set eth0 up`;

/**
 * The script's arguments are an fstab and the holder's command. Mount errors are ignored, because a socket may be gone
 * by then.
 */
const SET_UP = `ip link set lo up || exit
echo '${UNCONNECTED_INTERFACE}' | ip -force -batch -
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
mount --no-mtab --all --fstab "$1"
shift
exec "$@"`;

/** Entering a mount namespace moves a process to `/`. */
const RESTORE_CWD = 'cd "$0" && unset OLDPWD && exec "$@"';

async function tryNamespace(): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'only Linux has network namespaces';
  const missing = PROGRAMS.find((name) => !which.sync(name, { path: searchPath(), nothrow: true }));
  if (missing) return `there is no \`${missing}\` program`;
  const trial = 'ip link set lo up && mount --no-mtab --bind /dev/null /dev/null';
  return promisify(execFile)('unshare', [...unshareFlags(), '/bin/sh', '-c', trial], {
    env: { PATH: searchPath() },
  }).then(
    () => undefined,
    (error: unknown) => `the system refuses a namespace (${messageOf(error).trim().split('\n').at(-1)})`,
  );
}

let supportCheck: Promise<string | undefined> | undefined;

/** Returns why local copies must share the machine's network, or undefined if each can have its own. */
export async function whyNetworkIsShared(): Promise<string | undefined> {
  const asked = process.env.BUGWALK_NETWORK;
  if (asked === 'shared') return 'BUGWALK_NETWORK is shared';
  if (asked) throw new InputError(`BUGWALK_NETWORK is ${asked}. Set it to shared, or unset it.`);
  return (supportCheck ??= tryNamespace());
}

/**
 * An isolated Linux network namespace, with a mount namespace that hides the machine's unix sockets. A holder process
 * keeps both alive.
 */
export class Namespace implements Network {
  private readonly nsenter = which.sync('nsenter', { path: searchPath() });
  private readonly waiting = new Map<number, { resolve(socket: Socket): void; reject(error: Error): void }>();
  private lastId = 0;
  private users = 1;
  private lost: MachineFailure | undefined;

  private constructor(private readonly holder: ChildProcess) {
    const stderr = new Output();
    holder.stderr?.on('data', stderr.add);
    holder.on('message', ({ id, error }: ConnectReply, socket?: Socket) => {
      const waiter = this.waiting.get(id);
      this.waiting.delete(id);
      if (error) waiter?.reject(new Error(error));
      else waiter?.resolve(socket?.on('error', () => undefined) as Socket);
    });
    const markLost = () => {
      this.lost ??= new MachineFailure(
        `A copy's network was lost. Something may have killed the process bugwalk-network.${lastLines(stderr.bytes())}`,
      );
      for (const waiter of this.waiting.values()) waiter.reject(this.lost);
      this.waiting.clear();
    };
    holder.on('error', markLost).on('exit', markLost);
  }

  /** `folder` holds temporary files, which are needed only until this call returns. */
  static async open(folder: string): Promise<Namespace> {
    const [fstab, script] = [join(folder, 'fstab'), join(folder, 'network-holder.cjs')];
    await writeFile(fstab, fstabHidingSockets());
    await writeFile(script, runnerFile('network-holder.cjs'));
    const holder = spawn(
      'unshare',
      [...unshareFlags(), '/bin/sh', '-c', SET_UP, 'sh', fstab, process.execPath, script],
      {
        cwd: '/',
        env: { PATH: searchPath(), ELECTRON_RUN_AS_NODE: '1' },
        stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
        // Ctrl-C must not kill the holder: the lab stops the copy first, and then the holder.
        detached: true,
      },
    );
    const namespace = new Namespace(holder);
    await namespace.replyTo(0);
    return namespace;
  }

  /** Adds a user of this namespace. That sandbox must call `release`. */
  share(): this {
    this.users++;
    return this;
  }

  enter(launch: Launch): Launch {
    // The holder's pid may be another process's by now.
    if (this.lost) return neverStart(launch);
    const { program, args, uid, ...rest } = launch;
    const user = uid === undefined ? [] : [`--setuid=${uid}`, `--setgid=${uid}`];
    const flags = ['--net', '--mount', ...(isRoot() ? user : ['--user', '--preserve-credentials'])];
    const command = ['/bin/sh', '-c', RESTORE_CWD, rest.cwd, program, ...args];
    return { ...rest, program: this.nsenter, args: [`--target=${this.holder.pid}`, ...flags, ...command] };
  }

  connect(port: number): Promise<Duplex> {
    if (this.lost) return Promise.reject(this.lost);
    const request: ConnectRequest = { id: ++this.lastId, port };
    this.holder.send(request);
    return this.replyTo(request.id);
  }

  /** Throws if the namespace was lost earlier, because an app that could not be reached proves nothing. */
  release(): void {
    if (--this.users === 0) this.holder.kill('SIGKILL');
    if (this.lost) throw this.lost;
  }

  private replyTo(id: number): Promise<Socket> {
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }
}
