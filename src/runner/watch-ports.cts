// Loaded into every Node process of a baseline copy. Notes the loopback ports that it asks for, gets and
// connects to, which shows the lab a host's fixed ports and any server that is not the copy's own.
import { appendFileSync } from 'node:fs';
import { Server, Socket } from 'node:net';

type Method = (this: Server | Socket, ...args: unknown[]) => unknown;

const noted = new Set<string>();

function note(what: 'asked' | 'listening' | 'connected', port: unknown): void {
  const line = `${what} ${Number(port)}\n`;
  if (!Number(port) || noted.has(line) || !process.env.BUGWALK_PORT_LOG) return;
  noted.add(line);
  appendFileSync(process.env.BUGWALK_PORT_LOG, line);
}

function addressIn(args: unknown[]): { port?: unknown; host?: unknown } {
  const [first, second] = args.flat();
  return typeof first === 'object' && first ? first : { port: first, host: second };
}

function beforeEachCall(prototype: object, name: string, observe: Method): void {
  const methods = prototype as Record<string, Method>;
  const original = methods[name];
  methods[name] = function (...args) {
    observe.apply(this, args);
    return original?.apply(this, args);
  };
}

beforeEachCall(Server.prototype, 'listen', function (...args) {
  note('asked', addressIn(args).port);
  this.once('listening', () => note('listening', addressIn([this.address()]).port));
});

beforeEachCall(Socket.prototype, 'connect', (...args) => {
  const { port, host } = addressIn(args);
  if (typeof host !== 'string' || /^(localhost|127\.|0\.0\.0\.0|::1?$)/.test(host)) note('connected', port);
});
