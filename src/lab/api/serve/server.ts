import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CALLS_PATH } from '../../../contract/bridge.ts';
import type { LabCalls } from '../../../contract/calls.ts';
import { HEADERS, type Screens } from '../../../web/screens.ts';
import { codeOf, MachineError, messageOf, sha256 } from '../../core/index.ts';
import { answerCalls } from './answer.ts';

const LOOPBACK = '127.0.0.1';
const MAX_CALL_BYTES = 8 * 1024 * 1024;

export interface ScreensServer {
  /** Holds the token: whoever has it can run code as this user. */
  url: string;
  close(): Promise<void>;
}

const equalInConstantTime = (a: string, b: string) =>
  timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));

/**
 * The path after the token, or undefined for a request that is refused. The token is the path's first
 * part, because a cookie would also go to every other port of this machine, apps under test included.
 */
function authorizedPath(request: IncomingMessage, token: string): string | undefined {
  const { host = '', origin } = request.headers;
  const ours = [LOOPBACK, 'localhost'].map((name) => new URL(`http://${name}:${request.socket.localPort}`));
  if (!ours.some((url) => url.host === host)) return undefined;
  if (origin !== undefined && origin !== `http://${host}`) return undefined;
  const [, given = '', path] = /^\/([^/]*)\/([^?]*)/.exec(request.url ?? '') ?? [];
  return equalInConstantTime(given, token) ? path : undefined;
}

function reply(response: ServerResponse, status: number, body: Buffer | string, type = 'text/plain'): void {
  response.writeHead(status, { ...HEADERS, 'content-type': type }).end(body);
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${messageOf(error)})`;
    throw new MachineError(`Port ${port} ${cause}. Give another with --port, or none for any free one.`);
  }
  return (server.address() as AddressInfo).port;
}

/** Serves the screens and the lab's calls on loopback. Port 0 takes a free one. */
export async function serveScreens(calls: LabCalls, screens: Screens, port: number): Promise<ScreensServer> {
  const token = randomBytes(24).toString('hex');

  const server = createServer((request, response) => {
    const path = authorizedPath(request, token);
    if (path === undefined) {
      return reply(response, 403, 'Refused. Open the whole address that `bugwalk serve` printed.\n');
    }
    const file = screens.get(path);
    return file ? reply(response, 200, file.body, file.type) : reply(response, 404, 'Not found.\n');
  });

  const { WebSocketServer } = await import('ws');
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_CALL_BYTES });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (request.headers.origin === undefined || authorizedPath(request, token) !== CALLS_PATH) {
      socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => socket.destroy());
      return;
    }
    sockets.handleUpgrade(request, socket, head, (client) => {
      client.on('error', () => client.terminate());
      answerCalls(calls, {
        send: (message) => client.send(message),
        listen: (onMessage) => client.on('message', (data: Buffer) => onMessage(data.toString())),
      });
    });
  });

  return {
    url: `http://${LOOPBACK}:${await listen(server, port)}/${token}/`,
    async close() {
      const closed = once(server.close(), 'close');
      for (const client of sockets.clients) client.terminate();
      server.closeAllConnections();
      await closed;
    },
  };
}
