import type { Duplex } from 'node:stream';
import { deserialize, serialize, type Document } from 'bson';
import { MachineError } from '../../../core/index.ts';
import { DATABASE, type Service } from './service.ts';

/** Transactions and change streams need a replica set. This is the name that most compose files give theirs. */
const REPLICA_SET = 'rs0';

/** Small files for a reset to copy, and no waiting at shutdown. */
const SETTINGS = [
  '--nounixsocket',
  '--wiredTigerCacheSizeGB 0.25',
  "--wiredTigerEngineConfigString 'log=(file_max=2MB,prealloc=false)'",
  '--oplogSize 64',
  '--setParameter diagnosticDataCollectionEnabled=false',
  '--setParameter shutdownTimeoutMillisForSignaledShutdown=0',
].join(' ');

export const mongodb: Service = {
  variables: ({ host, ports }) => ({
    MONGODB_URL: `mongodb://${host}:${ports.mongodb}/${DATABASE}`,
    MONGODB_HOST: host,
    MONGODB_PORT: String(ports.mongodb),
    MONGODB_DATABASE: DATABASE,
  }),

  async setUp({ ports, loopback, shell }) {
    await shell('mkdir state');
    const addresses = `${loopback.length > 1 ? '--ipv6 ' : ''}--bind_ip ${loopback.join()}`;
    return `mongod --dbpath state --replSet ${REPLICA_SET} ${SETTINGS} ${addresses} --port ${ports.mongodb}`;
  },

  ready: /transition to primary complete/i,

  bootstrap: {
    after: /waiting for connections/i,
    async send({ sandbox, ports }) {
      const members = [{ _id: 0, host: `127.0.0.1:${ports.mongodb}` }];
      const socket = await sandbox.connect(ports.mongodb);
      const reply = await command(socket, { replSetInitiate: { _id: REPLICA_SET, members }, $db: 'admin' });
      if (!reply.ok) throw new MachineError(`MongoDB did not form a replica set: ${String(reply.errmsg)}`);
    },
  },
};

const OP_MSG = 2013;
/** The standard header, the flags, and the kind of the one section. */
const HEADER_BYTES = 21;

/**
 * Sends one command. The server's packages have no client, and the driver cannot use a sandbox's socket.
 * https://www.mongodb.com/docs/manual/reference/mongodb-wire-protocol/#op_msg
 */
async function command(socket: Duplex, body: Document): Promise<Document> {
  const message = Buffer.concat([Buffer.alloc(HEADER_BYTES), serialize(body)]);
  message.writeInt32LE(message.length, 0);
  message.writeInt32LE(OP_MSG, 12);
  socket.write(message);
  let reply = Buffer.alloc(0);
  for await (const chunk of socket as AsyncIterable<Buffer>) {
    reply = Buffer.concat([reply, chunk]);
    if (reply.length > HEADER_BYTES && reply.length >= reply.readInt32LE(0))
      return deserialize(reply.subarray(HEADER_BYTES));
  }
  return { errmsg: 'it closed the connection' };
}
