// Loaded into every Node process of a local copy that shares the machine's network. It keeps listeners on loopback,
// refuses connections to what is not the copy's own, and leads standard ports to the copy's services.
// resources/guard/sitecustomize.py does the same for Python.
import { spawnSync } from 'node:child_process';
import { Socket as UdpSocket } from 'node:dgram';
import { existsSync, mkdirSync, readdirSync, readFileSync, unlinkSync, writeFileSync } from 'node:fs';
import { Server, Socket, type AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import type { GuardSettings } from './protocol.cts';

type Method<This> = (this: This, ...args: unknown[]) => unknown;

export interface Target {
  host?: string;
  port?: number | string;
  path?: string;
}

const LOOPBACK = /^(127\.\d+\.\d+\.\d+|::1)$/;
const THIS_MACHINE = /^((.+\.)?localhost\.?|(::ffff:)?127\.\d+\.\d+\.\d+|0\.0\.0\.0|::1?)$/i;

const settings = JSON.parse(readFileSync(join(__dirname, 'guard.json'), 'utf8')) as GuardSettings;

/** Tests may mock these, so they are bound early. */
const files = { existsSync, mkdirSync, readdirSync, readFileSync, unlinkSync, writeFileSync };
const signal = process.kill.bind(process);

/** A folder for each port or path, with a file named `<pid> <address>` for each of the copy's listeners there. */
const listenerFolder = (name: string | number) =>
  join(__dirname, 'listening', String(name).replace(/[^\w.-]/g, '_'));
const entries = new WeakMap<object, string>();

/** A file or a process may disappear between any two calls. */
function ignoringErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function record(listener: object, name: string | number, address = '') {
  const entry = join(listenerFolder(name), `${process.pid} ${address}`);
  files.mkdirSync(listenerFolder(name), { recursive: true });
  files.writeFileSync(entry, '');
  entries.set(listener, entry);
  ignoringErrors(() => files.unlinkSync(listenerFolder(`taken-${name}`)));
}

const isAlive = (pid: number) =>
  ignoringErrors(() => signal(pid, 0)) &&
  !ignoringErrors(() => files.readFileSync(`/proc/${pid}/stat`, 'latin1'))?.includes(') Z ');

/** The addresses at which a live process of the copy listens on this port or path. */
const listenersAt = (name: string | number): string[] =>
  (ignoringErrors(() => files.readdirSync(listenerFolder(name))) ?? []).flatMap((entry) => {
    const [pid, address = ''] = entry.split(' ');
    return isAlive(Number(pid)) ? address : [];
  });

function wrap<This extends object>(
  prototype: This,
  name: string,
  around: (original: Method<This>) => Method<This>,
) {
  const methods = prototype as Record<string, Method<This>>;
  if (methods[name]) methods[name] = around(methods[name]);
}

const isThisMachine = (host?: string) => !host || THIS_MACHINE.test(host) || host === hostname();

/** Returns where a connection may go, or undefined if it is refused. */
export function route({ host, port, path }: Target): Target | undefined {
  if (path) {
    const isInside = settings.folders.some((folder) => resolve(path).startsWith(`${folder}/`));
    return (isInside && !path.startsWith('\0')) || listenersAt(path).length ? { path } : undefined;
  }
  if (!isThisMachine(host)) return undefined;
  const given = settings.ports[Number(port)];
  if (given && given !== Number(port)) return { host: '127.0.0.1', port: given };
  const listeners = listenersAt(Number(port));
  if (listeners.length) return { host: listeners.find((each) => each === host) ?? listeners[0], port };
  if (given) return { host: '127.0.0.1', port };
  const isOwn =
    process.env.BUGWALK_BASE_URL === `http://127.0.0.1:${port}` ||
    spawnSync('/bin/sh', [join(__dirname, 'owns-port.sh'), String(port)]).status === 0;
  if (!isOwn && files.existsSync(listenerFolder(`taken-${port}`))) {
    // Whatever waits for the copy's server there would be refused until its time ran out.
    console.error(`This copy could not listen on port ${port}, because another program does.`);
    process.exit(1);
  }
  return isOwn ? { host: host === '::1' ? host : '127.0.0.1', port } : undefined;
}

const refusal = ({ host = 'localhost', port, path }: Target) =>
  Object.assign(
    new Error(
      `connect ECONNREFUSED ${path ?? `${host}:${port}`} (Bugwalk lets a copy reach only its own servers)`,
    ),
    { code: 'ECONNREFUSED', syscall: 'connect', address: path ?? host, port },
  );

// Giving `listen` a host would make it asynchronous, and supertest reads the port at once. This is the step after
// the look-up, which Node keeps under this name for those who wrap it.
wrap(
  Server.prototype,
  '_listen2',
  (original) =>
    function (address, port, family, backlog, fd, ...rest) {
      const isOpen = family !== -1 && typeof fd !== 'number' && !LOOPBACK.test(String(address));
      const result = original.call(
        this,
        isOpen ? '127.0.0.1' : address,
        port,
        isOpen ? 4 : family,
        backlog,
        fd,
        ...rest,
      );
      const bound = this.address();
      if (typeof bound === 'string' && this.listening) record(this, bound);
      else if (bound && typeof bound === 'object') record(this, bound.port, bound.address);
      else if (!this.listening && !listenersAt(String(port)).length)
        files.writeFileSync(listenerFolder(`taken-${String(port)}`), '');
      return result;
    },
);

// The port is free at once, while the event `close` waits for the last connection.
for (const prototype of [Server.prototype, UdpSocket.prototype]) {
  wrap<object>(
    prototype,
    'close',
    (original) =>
      function (...args) {
        const entry = entries.get(this);
        if (entry) ignoringErrors(() => files.unlinkSync(entry));
        entries.delete(this);
        return original.apply(this, args);
      },
  );
}

wrap(
  Socket.prototype,
  'connect',
  (original) =>
    function (...args) {
      // `net.connect` passes its arguments as one array.
      const [first, second] = args.flat();
      const onConnect = args.flat().filter((each) => typeof each === 'function');
      let target: Target = { port: first as number, host: typeof second === 'string' ? second : undefined };
      if (typeof first === 'object' && first) target = first;
      else if (typeof first === 'string' && Number.isNaN(Number(first))) target = { path: first };
      // Node has its own errors for these.
      if (!target.path && !(Number(target.port) > 0 && Number(target.port) < 65_536))
        return original.apply(this, args);

      // A failed look-up is reported to the caller in the same way as a failed connection.
      const lookup = (_host: string, _options: object, done: (error: Error) => void) =>
        process.nextTick(done, refusal(target));
      const allowed = route(target) ?? { path: undefined, host: 'refused.invalid', port: 1, lookup };
      return original.call(this, { ...target, ...allowed }, ...onConnect);
    },
);

// A UDP socket that is bound to loopback can send nothing off the machine. One that sends is bound here first.
wrap(
  UdpSocket.prototype,
  'bind',
  (original) =>
    function (...args) {
      const [first] = args;
      const options =
        typeof first === 'object' && first ? first : { port: typeof first === 'function' ? 0 : first };
      if ('fd' in options) return original.apply(this, args);
      const address = (this as UdpSocket & { type: string }).type === 'udp6' ? '::1' : '127.0.0.1';
      this.prependOnceListener('listening', () => record(this, `udp-${this.address().port}`, address));
      return original.call(
        this,
        { ...options, address },
        ...args.filter((each) => typeof each === 'function'),
      );
    },
);

const isOwnUdpPort = (port: unknown) => listenersAt(`udp-${Number(port)}`).length > 0;
const connectedPorts = new WeakMap<UdpSocket, AddressInfo['port']>();

wrap(
  UdpSocket.prototype,
  'connect',
  (original) =>
    function (...args) {
      connectedPorts.set(this, Number(args[0]));
      return original.apply(this, args);
    },
);

// Datagrams for anyone else are dropped, as they are when nothing listens.
wrap(
  UdpSocket.prototype,
  'send',
  (original) =>
    function (...args) {
      const hasRange = typeof args[2] === 'number';
      if (isOwnUdpPort(connectedPorts.get(this) ?? args[hasRange ? 3 : 1])) return original.apply(this, args);
      const done = args.find((each) => typeof each === 'function');
      if (done) process.nextTick(done, null, 0);
      return undefined;
    },
);
