// Relays a TCP port to the unix socket of a MySQL that has no grant tables: mysql-relay <path> <port> <address>...
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { Transform } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

const [path = '', port, ...addresses] = process.argv.slice(2);

const isServerUp = () =>
  new Promise<boolean>((resolve) => {
    const socket = connect(path);
    socket.on('data', () => resolve(!!socket.destroy())).on('error', () => resolve(false));
  });

const FAST_LOGIN_DONE = 3;
const FULL_LOGIN_WANTED = 4;
/** The greeting, a switch of plugin, and the plugin's answer. */
const LOGIN_PACKETS = 3;

const packet = (sequence: number, ...payload: number[]) =>
  Buffer.from([payload.length, 0, 0, sequence, ...payload]);

/**
 * The server asks for the whole password, though it takes any. Some drivers will not send one without TLS, so this
 * sends one for them, and tells them that the quick check has passed.
 * https://dev.mysql.com/doc/dev/mysql-server/latest/page_caching_sha2_authentication_exchanges.html
 */
function withFastLogin(server: Socket): Transform {
  let seen = 0;
  let sequenceOfOk: number | undefined;
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const sequence = chunk[3] ?? 0;
      if (sequenceOfOk !== undefined) {
        chunk[3] = sequenceOfOk;
        sequenceOfOk = undefined;
      } else if (++seen <= LOGIN_PACKETS && chunk.equals(packet(sequence, 1, FULL_LOGIN_WANTED))) {
        server.write(packet(sequence + 1, 0));
        sequenceOfOk = sequence + 1;
        return done(null, packet(sequence, 1, FAST_LOGIN_DONE));
      }
      done(null, chunk);
    },
  });
}

async function main(): Promise<void> {
  while (!(await isServerUp())) await sleep(10);
  for (const address of addresses) {
    const relay = createServer({ noDelay: true }, (client) => {
      const server = connect(path);
      server
        .on('error', () => client.destroy())
        .pipe(withFastLogin(server))
        .pipe(client);
      client.on('error', () => server.destroy()).pipe(server);
    });
    await once(relay.listen(Number(port), address), 'listening');
  }
  console.log('The relay is ready');
}

void main();
