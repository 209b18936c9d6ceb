import type { Readable, Writable } from 'node:stream';
import type { ResetOptions, SpawnOptions } from '../sandbox.ts';

/**
 * A message from the lab to the agent. `id` identifies the call, or for `write`, `end` and `close` the process or
 * connection.
 */
export type AgentRequest = { id: number } & (
  | { op: 'put'; files: [path: string, executable: boolean, bytes: number][] }
  | { op: 'get'; path: string; limit: number }
  | ({ op: 'reset' } & ResetOptions)
  | { op: 'checkpoint' | 'untouched' | 'packages' | 'exceededLimits' | 'halt' }
  | { op: 'strip'; omit: string[]; list: boolean }
  | { op: 'spawn'; command: string; options: Omit<SpawnOptions, 'onStdout'>; stdout: boolean }
  | { op: 'connect'; port: number }
  | { op: 'kill'; process: number }
  | { op: 'write' | 'end' | 'close' }
);

/**
 * A message from the agent to the lab. `done`, `none` and `failed` answer a call. The others are events of a process or
 * connection.
 */
export interface AgentReply {
  id: number;
  is: 'done' | 'none' | 'failed' | 'data' | 'output' | 'ended';
}

const HEADER_BYTES = 8;
const MAX_FRAME_BYTES = 2 ** 31 - 1;
const EMPTY = Buffer.alloc(0);

/** A frame is two lengths, a JSON message and a body. */
export function writeFrame(
  stream: Writable,
  message: AgentRequest | AgentReply,
  body: Buffer | string = EMPTY,
): void {
  const json = Buffer.from(JSON.stringify(message));
  const bytes = typeof body === 'string' ? Buffer.from(body) : body;
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(json.length, 0);
  header.writeUInt32BE(bytes.length, 4);
  stream.write(Buffer.concat([header, json, bytes]));
}

/** Throws on a malformed frame, because the other end may be hostile. */
export async function* readFrames<Message>(stream: Readable): AsyncGenerator<[Message, Buffer]> {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = HEADER_BYTES;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    buffered += chunk.length;
    while (buffered >= needed) {
      const bytes = chunks.length > 1 ? Buffer.concat(chunks) : (chunks[0] ?? EMPTY);
      const bodyAt = HEADER_BYTES + bytes.readUInt32BE(0);
      needed = bodyAt + bytes.readUInt32BE(4);
      chunks = [bytes];
      if (needed > MAX_FRAME_BYTES || bodyAt > 1 << 26) throw new Error('it sent what is no frame');
      if (buffered < needed) break;
      const frame: [Message, Buffer] = [
        JSON.parse(bytes.toString('utf8', HEADER_BYTES, bodyAt)) as Message,
        bytes.subarray(bodyAt, needed),
      ];
      chunks = [bytes.subarray(needed)];
      buffered -= needed;
      needed = HEADER_BYTES;
      yield frame;
    }
  }
}
