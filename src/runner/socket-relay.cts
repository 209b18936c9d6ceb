// Relays a TCP port to a unix socket, once the server behind that socket greets: socket-relay <path> <port> <address>...
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const [path = '', port, ...addresses] = process.argv.slice(2);

const greets = () =>
  new Promise<boolean>((resolve) => {
    const socket = connect(path);
    socket.on('data', () => resolve(!!socket.destroy())).on('error', () => resolve(false));
  });

async function main(): Promise<void> {
  while (!(await greets())) await sleep(10);
  for (const address of addresses) {
    const relay = createServer({ noDelay: true }, (client) => {
      const server = connect(path);
      server.on('error', () => client.destroy()).pipe(client);
      client.on('error', () => server.destroy()).pipe(server);
    });
    await once(relay.listen(Number(port), address), 'listening');
  }
  console.log('The relay is ready');
}

void main();
