import { request } from 'node:http';
import type { Sandbox } from './sandbox.ts';

const MAX_BODY_BYTES = 1024 * 1024;

export interface HttpReply {
  status: number;
  body: Buffer;
}

/** Sends a GET to a port inside a sandbox. Returns undefined if no HTTP server answers in time. */
export async function httpGet(
  sandbox: Sandbox,
  port: number,
  path: string,
  limitMs: number,
  signal: AbortSignal,
): Promise<HttpReply | undefined> {
  const socket = await sandbox.connect(port).catch(() => undefined);
  if (!socket) return undefined;
  let timer: NodeJS.Timeout | undefined;
  return new Promise<HttpReply | undefined>((resolve) => {
    let settle = () => resolve(undefined);
    timer = setTimeout(() => settle(), limitMs);
    const headers = { host: `127.0.0.1:${port}`, accept: '*/*', connection: 'close' };
    request(
      { path: path.replace(/[^!-~]+/g, encodeURI), headers, signal, createConnection: () => socket },
      (reply) => {
        const chunks: Buffer[] = [];
        let bytes = 0;
        settle = () =>
          resolve({ status: reply.statusCode ?? 0, body: Buffer.concat(chunks).subarray(0, MAX_BODY_BYTES) });
        reply.on('close', settle).on('data', (chunk: Buffer) => {
          chunks.push(chunk);
          if ((bytes += chunk.length) >= MAX_BODY_BYTES) settle();
        });
      },
    )
      .on('error', () => settle())
      .end();
  }).finally(() => {
    clearTimeout(timer);
    socket.destroy();
  });
}

export const isSuccess = (reply?: HttpReply): boolean => !!reply && reply.status >= 200 && reply.status < 300;
