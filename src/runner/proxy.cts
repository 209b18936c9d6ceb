import { EventEmitter, once } from 'node:events';
import {
  request,
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Exchange, HttpMessage } from '../contract/observations.ts';
import { recordMessage } from './message.cts';

const MAX_BODY_BYTES = 64 * 1024;

/** The second half of a body comes late or never, or the client leaves before the reply. */
export const NETWORK_FAULTS = [
  'slow the next request',
  'cut the next request',
  'hang up on the next request',
] as const;
export type NetworkFault = (typeof NETWORK_FAULTS)[number];
/** How long a slow body waits for another request to overtake it. The limit is for apps that serve requests in turn. */
const SLOW_MS = 2500;

export interface ProxyOptions {
  connect(): Duplex;
  /** Gets each exchange as its request begins. It fills in as bodies and the reply arrive. */
  record(exchange: Exchange): void;
  /** What is to go wrong with the request that now begins, if anything. */
  networkFault?(): NetworkFault | undefined;
  /** Answers a request in the app's place by returning true. */
  intercept?(incoming: IncomingMessage, response: ServerResponse): boolean;
}

/**
 * Makes a server relay to the app and record what passes. Nothing is held back: headers, `100 Continue` and
 * each piece of a body go on as they come, so that a check can force the order of overlapping requests.
 */
export function recordingProxy(server: Server, options: ProxyOptions): Server {
  const answered = new EventEmitter();

  function relay(incoming: IncomingMessage, response: ServerResponse): void {
    if (options.intercept?.(incoming, response)) return;
    const exchange: Exchange = {
      method: incoming.method ?? '',
      url: incoming.url ?? '',
      request: record(incoming),
    };
    options.record(exchange);

    function drop(): void {
      if (!response.destroyed && !incoming.socket.destroyed) exchange.dropped = true;
      response.destroy();
    }

    const outgoing = request({
      method: incoming.method,
      path: incoming.url,
      headers: endToEnd(incoming),
      createConnection: () => options.connect(),
    });
    outgoing.on('continue', () => response.writeContinue());
    outgoing.on('response', (reply) => {
      const status = reply.statusCode ?? 0;
      exchange.reply = Object.assign(record(reply), { status });
      response.sendDate = false;
      response.writeHead(status, reply.statusMessage, endToEnd(reply)).flushHeaders();
      reply.on('error', drop).pipe(response);
    });
    // A check must see a dead app as a broken connection, and not as a 502 from the proxy.
    outgoing.on('error', () => exchange.reply ?? drop());
    response.on('close', () => {
      outgoing.destroy();
      answered.emit('one');
    });
    outgoing.flushHeaders();
    const networkFault = options.networkFault?.();
    if (networkFault) sendWithFault(incoming, outgoing, networkFault, answered).catch(drop);
    else incoming.pipe(outgoing);
  }

  function tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer): void {
    const app = options.connect();
    const headers = incoming.rawHeaders.map((part, index) => (index % 2 ? `${part}\r\n` : `${part}: `));
    app.write(`${incoming.method} ${incoming.url} HTTP/1.1\r\n${headers.join('')}\r\n`, 'latin1');
    app.write(head);
    app.on('error', () => client.destroy()).pipe(client);
    client.on('error', () => app.destroy()).pipe(app);
  }

  // A kept-alive connection that the proxy closed just as a check used it would fail that check.
  server.keepAliveTimeout = 0;
  server.requestTimeout = 0;
  return server.on('request', relay).on('checkContinue', relay).on('upgrade', tunnel);
}

async function sendWithFault(
  incoming: IncomingMessage,
  outgoing: ClientRequest,
  networkFault: NetworkFault,
  answered: EventEmitter,
): Promise<void> {
  const chunks: Buffer[] = [];
  await finished(incoming.on('data', (chunk: Buffer) => chunks.push(chunk)));
  const body = Buffer.concat(chunks);
  const leave = () => outgoing.destroy(new Error(networkFault));
  if (networkFault === 'hang up on the next request') return void outgoing.end(body, leave);
  outgoing.write(body.subarray(0, body.length >> 1));
  if (networkFault === 'cut the next request') return void (await sleep(200).then(leave));
  await Promise.race([sleep(SLOW_MS), once(answered, 'one')]);
  outgoing.end(body.subarray(body.length >> 1));
}

/** The headers as they were spelt, less those that belong to one connection. */
function endToEnd({ rawHeaders }: IncomingMessage): OutgoingHttpHeaders {
  const headers = new Map<string, [string, string[]]>();
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const [name = '', value = ''] = rawHeaders.slice(index, index + 2);
    if (/^(connection|keep-alive)$/i.test(name)) continue;
    const [spelling, values] = headers.get(name.toLowerCase()) ?? [name, []];
    headers.set(name.toLowerCase(), [spelling, [...values, value]]);
  }
  return Object.fromEntries(
    [...headers.values()].map(([name, values]) => [name, values.length > 1 ? values : values[0]]),
  );
}

function record(incoming: IncomingMessage): HttpMessage {
  const { message, add } = recordMessage(incoming.headers, MAX_BODY_BYTES);
  incoming.on('data', add);
  return message;
}
