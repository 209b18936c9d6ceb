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

/** An ordinary user needs a user namespace too, and stays itself there, since PostgreSQL refuses to run as root. */
const unshareFlags = () => ['--net', '--mount', ...(isRoot() ? [] : ['--map-current-user', '--keep-caps'])];

/**
 * Chromium tells pages that they are offline unless there is an interface besides loopback, and some apps look for
 * one. This one has an address that is reserved for documentation, and leads nowhere.
 */
const UNCONNECTED_INTERFACE = `link add eth0 type veth peer name eth0-peer
link set eth0 addrgenmode none
link set eth0-peer addrgenmode none
address add 198.51.100.1/32 dev eth0
link set eth0-peer up
link set eth0 up`;

/** Its arguments are an fstab and the holder's command. A socket may be gone by the time that it is mounted over. */
const SET_UP = `ip link set lo up || exit
echo '${UNCONNECTED_INTERFACE}' | ip -force -batch -
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
mount --no-mtab --all --fstab "$1"
shift
exec "$@"`;

/** Entering a mount namespace moves a process to `/`. */
const IN_FOLDER = 'cd "$0" && unset OLDPWD && exec "$@"';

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

let tried: Promise<string | undefined> | undefined;

/** Why local copies share the machine's network here, or nothing if each can have its own. */
export async function whyNetworkIsShared(): Promise<string | undefined> {
  const asked = process.env.BUGWALK_NETWORK;
  if (asked === 'shared') return 'BUGWALK_NETWORK is shared';
  if (asked) throw new InputError(`BUGWALK_NETWORK is ${asked}. Set it to shared, or unset it.`);
  return (tried ??= tryNamespace());
}

/** A Linux network namespace with no way out, and a mount namespace in which the machine's unix sockets are covered. */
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
    const lose = () => {
      this.lost ??= new MachineFailure(
        `A copy's network was lost. Something may have killed the process bugwalk-network.${lastLines(stderr.bytes())}`,
      );
      for (const waiter of this.waiting.values()) waiter.reject(this.lost);
      this.waiting.clear();
    };
    holder.on('error', lose).on('exit', lose);
  }

  /** `folder` is a place for files that are needed only until this answers. */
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
        // Ctrl-C must leave it to the lab, which ends the copy first.
        detached: true,
      },
    );
    const namespace = new Namespace(holder);
    await namespace.replyTo(0);
    return namespace;
  }

  /** For one more sandbox, which must release it. */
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
    const command = ['/bin/sh', '-c', IN_FOLDER, rest.cwd, program, ...args];
    return { ...rest, program: this.nsenter, args: [`--target=${this.holder.pid}`, ...flags, ...command] };
  }

  connect(port: number): Promise<Duplex> {
    if (this.lost) return Promise.reject(this.lost);
    const request: ConnectRequest = { id: ++this.lastId, port };
    this.holder.send(request);
    return this.replyTo(request.id);
  }

  /** Throws if it was lost before: an app that could not be reached proves nothing. */
  release(): void {
    if (--this.users === 0) this.holder.kill('SIGKILL');
    if (this.lost) throw this.lost;
  }

  private replyTo(id: number): Promise<Socket> {
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }
}
