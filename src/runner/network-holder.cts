// Keeps a network namespace alive, and opens sockets in it for the lab. A socket stays in the namespace in which it
// was made, so once it is handed over, no byte passes through this process. It ends when the lab disconnects.
import { connect } from 'node:net';
import type { ConnectReply, ConnectRequest } from './protocol.cts';

process.title = 'bugwalk-network';

process.on('message', ({ id, port }: ConnectRequest) => {
  // Paused, so that it does not read a server's greeting before the lab has the socket.
  const socket = connect(port, '127.0.0.1').pause();
  socket.on('connect', () => process.send?.({ id } satisfies ConnectReply, socket));
  socket.on('error', ({ message }) => process.send?.({ id, error: message } satisfies ConnectReply));
});
process.on('disconnect', () => process.exit());
process.send?.({ id: 0 } satisfies ConnectReply);
