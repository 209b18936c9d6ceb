// Listens for a command-line agent inside its container, which has no network. It hands each request to the lab
// as a line on standard output, and the lab answers with a line on standard input. It holds no key.
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { Relayed, RelayedAnswer } from './protocol.cts';

// Agents clean up with `pkill node`, which must not match this process.
process.title = 'gateway';

const waiting = new Map<number, ServerResponse>();
let lastId = 0;
const sendToLab = (line: Relayed | { port: number }) => process.stdout.write(`${JSON.stringify(line)}\n`);

const server = createServer((request, response) => {
  const { method = '', url = '' } = request;
  text(request).then(
    (body) => {
      waiting.set(++lastId, response);
      sendToLab({ id: lastId, method, url, body });
    },
    () => response.destroy(),
  );
});
server.keepAliveTimeout = 0;
server.listen(0, '127.0.0.1', () => sendToLab({ port: (server.address() as AddressInfo).port }));

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, status, type, body } = JSON.parse(line) as RelayedAnswer;
  waiting.get(id)?.writeHead(status, { 'content-type': type }).end(body);
  waiting.delete(id);
});
