// Records a request or a reply. The checks' proxy and the recorder inside an app's process both use it.
import type { HttpMessage } from '../contract/observations.ts';

export interface MessageRecorder {
  /** Always shows what has arrived so far. */
  message: HttpMessage;
  /** Adds the next piece of the body. */
  add: (chunk: Buffer) => void;
}

/** Keeps the first `maxBytes` of the body, in base64, and counts all of its bytes. */
export function recordMessage(headers: HttpMessage['headers'], maxBytes: number): MessageRecorder {
  const kept: Buffer[] = [];
  const message = {
    headers,
    get body() {
      return Buffer.concat(kept).toString('base64');
    },
    bytes: 0,
  };
  function add(chunk: Buffer): void {
    // It is copied, since the sender may use its buffer again.
    if (message.bytes < maxBytes) kept.push(Buffer.from(chunk.subarray(0, maxBytes - message.bytes)));
    message.bytes += chunk.length;
  }
  return { message, add };
}
