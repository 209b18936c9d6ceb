import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join, sep } from 'node:path';
import { dependencyPath, randomId, type Store } from '../../core/index.ts';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.zip': 'application/zip',
};

const HEADERS = {
  'content-security-policy': "default-src 'self' 'unsafe-inline' data: blob:",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

/**
 * Serves Playwright's own viewer on loopback, and returns a function that gives its URL for a trace. A trace holds
 * an app's pages, so the viewer has its own port and token, which give no access to the lab's calls.
 */
export async function serveTraces({ blobs }: Store): Promise<(trace: string) => string> {
  const core = ['@playwright/test', 'playwright', 'playwright-core'].reduce<string | undefined>(
    (from, name) => dependencyPath(name, from),
    undefined,
  );
  const viewer = join(core ?? '', 'lib', 'vite', 'traceViewer');
  const base = `/${randomId(24)}/`;
  const files = new Map<string, () => Promise<Buffer>>();
  for (const name of await readdir(viewer, { recursive: true }))
    files.set(base + name.replaceAll(sep, '/'), () => readFile(join(viewer, name)));

  const server = createServer((request, response) => {
    const [path = ''] = (request.url ?? '').split('?');
    const read = request.headers.host === host ? files.get(path) : undefined;
    const type = TYPES[extname(path)] ?? 'application/octet-stream';
    (read?.() ?? Promise.reject(new Error())).then(
      (body) =>
        response
          .writeHead(200, { ...HEADERS, 'content-type': type, 'content-length': body.length })
          .end(body),
      () => response.writeHead(404).end(),
    );
  });
  // Neither the server nor its connections keep the process alive.
  server.unref().on('connection', (socket) => socket.unref());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  return (trace) => {
    const zip = `${base}${trace}.zip`;
    files.set(zip, () => blobs.get(trace));
    return `http://${host}${base}index.html?trace=http://${host}${zip}`;
  };
}

/** The screen shows the address too, so a machine with no default browser is no error. */
export function launchBrowser(url: string): void {
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  const [command, ...args] =
    process.platform === 'win32' ? ['rundll32', 'url.dll,FileProtocolHandler'] : [opener];
  spawn(command, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}
