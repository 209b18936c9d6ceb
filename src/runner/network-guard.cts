// Loaded into every Node process of a local copy that shares the machine's network. It keeps listeners on loopback,
// refuses connections to what is not the copy's own, and leads standard ports to the copy's services.
// resources/guard/sitecustomize.py does the same for Python.
import { spawnSync } from 'node:child_process';
import { Socket as UdpSocket } from 'node:dgram';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Server, Socket, type AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import type { GuardSettings } from './protocol.cts';

type Method<This> = (this: This, ...args: unknown[]) => unknown;

interface Target {
  host?: string;
  port?: number | string;
  path?: string;
}

const LOOPBACK = /^(127\.\d+\.\d+\.\d+|::1)$/;
const THIS_MACHINE = /^((.+\.)?localhost\.?|(::ffff:)?127\.\d+\.\d+\.\d+|0\.0\.0\.0|::1?)$/i;

const settings = JSON.parse(readFileSync(join(__dirname, 'guard.json'), 'utf8')) as GuardSettings;

/** Each listener of the copy leaves a file that holds its address. Tests may mock `fs`, so these are bound early. */
const files = { existsSync, readFileSync, writeFileSync };
const recordOf = (name: string | number) =>
  join(__dirname, 'listening', String(name).replace(/[^\w.-]/g, '_'));

function wrap<This extends object>(
  prototype: This,
  name: string,
  around: (original: Method<This>) => Method<This>,
) {
  const methods = prototype as Record<string, Method<This>>;
  if (methods[name]) methods[name] = around(methods[name]);
}

const isThisMachine = (host?: string) => !host || THIS_MACHINE.test(host) || host === hostname();

/** Where a connection may go, or nothing if it is refused. */
function route({ host, port, path }: Target): Target | undefined {
  if (path) {
    const isInside = settings.folders.some((folder) => resolve(path).startsWith(`${folder}/`));
    return (isInside && !path.startsWith('\0')) || files.existsSync(recordOf(path)) ? { path } : undefined;
  }
  if (!isThisMachine(host)) return undefined;
  const record = recordOf(Number(port));
  if (files.existsSync(record)) return { host: files.readFileSync(record, 'utf8') || '127.0.0.1', port };
  const given = settings.ports[Number(port)];
  if (given) return { host: '127.0.0.1', port: given };
  const isOwn =
    process.env.BASE_URL === `http://127.0.0.1:${port}` ||
    spawnSync('/bin/sh', [join(__dirname, 'owns-port.sh'), String(port)]).status === 0;
  if (!isOwn && files.existsSync(recordOf(`taken-${port}`))) {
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
      if (typeof bound === 'string' && this.listening) files.writeFileSync(recordOf(bound), '');
      else if (bound && typeof bound === 'object') files.writeFileSync(recordOf(bound.port), bound.address);
      else if (!this.listening) files.writeFileSync(recordOf(`taken-${String(port)}`), '');
      return result;
    },
);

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
      this.once('listening', () => files.writeFileSync(recordOf(`udp-${this.address().port}`), ''));
      return original.call(
        this,
        { ...options, address },
        ...args.filter((each) => typeof each === 'function'),
      );
    },
);

const isOwnUdpPort = (port: unknown) => files.existsSync(recordOf(`udp-${Number(port)}`));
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
