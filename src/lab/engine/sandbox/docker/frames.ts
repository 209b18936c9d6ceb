import type { Readable, Writable } from 'node:stream';
import type { SpawnOptions } from '../sandbox.ts';

/** From the lab to the agent. `id` names the call, or for the last three the process or connection. */
export type AgentRequest = { id: number } & (
  | { op: 'put'; files: [path: string, executable: boolean, bytes: number][] }
  | { op: 'get'; path: string; limit: number }
  | { op: 'checkpoint' | 'reset' | 'untouched' | 'packages' | 'strain' | 'halt' }
  | { op: 'strip'; omit: string[]; list: boolean }
  | { op: 'spawn'; command: string; options: Omit<SpawnOptions, 'onStdout'>; stdout: boolean }
  | { op: 'connect'; port: number }
  | { op: 'kill'; process: number }
  | { op: 'write' | 'end' | 'close' }
);

/** From the agent to the lab. `done`, `none` and `failed` answer a call; the rest tell of a process or connection. */
export interface AgentReply {
  id: number;
  is: 'done' | 'none' | 'failed' | 'data' | 'output' | 'ended';
}

const HEADER_BYTES = 8;
const MOST_BYTES = 2 ** 31 - 1;
const NOTHING = Buffer.alloc(0);

/** A frame is two lengths, a JSON message and a body. */
export function writeFrame(
  stream: Writable,
  message: AgentRequest | AgentReply,
  body: Buffer | string = NOTHING,
): void {
  const json = Buffer.from(JSON.stringify(message));
  const bytes = typeof body === 'string' ? Buffer.from(body) : body;
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(json.length, 0);
  header.writeUInt32BE(bytes.length, 4);
  stream.write(Buffer.concat([header, json, bytes]));
}

/** Throws on what is no frame: the far side may be hostile. */
export async function* readFrames<Message>(stream: Readable): AsyncGenerator<[Message, Buffer]> {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = HEADER_BYTES;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    held += chunk.length;
    while (held >= needed) {
      const bytes = chunks.length > 1 ? Buffer.concat(chunks) : (chunks[0] ?? NOTHING);
      const bodyAt = HEADER_BYTES + bytes.readUInt32BE(0);
      needed = bodyAt + bytes.readUInt32BE(4);
      chunks = [bytes];
      if (needed > MOST_BYTES || bodyAt > 1 << 26) throw new Error('it sent what is no frame');
      if (held < needed) break;
      const frame: [Message, Buffer] = [
        JSON.parse(bytes.toString('utf8', HEADER_BYTES, bodyAt)) as Message,
        bytes.subarray(bodyAt, needed),
      ];
      chunks = [bytes.subarray(needed)];
      held -= needed;
      needed = HEADER_BYTES;
      yield frame;
    }
  }
}
