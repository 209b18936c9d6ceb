// The built screens and their security headers, as both the desktop window and `bugwalk serve` deliver them.
import { readdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

/** Sent with every reply, in the window and in a browser. */
export const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** The built screens by address, relative to the page. No request's path ever reaches the disk. */
export type Screens = Map<string, { type: string; body: Buffer }>;

export async function loadScreens(folder: string): Promise<Screens> {
  const read = async (path: string) => ({
    type: TYPES[extname(path)] ?? 'application/octet-stream',
    body: await readFile(join(folder, path)),
  });
  try {
    const screens: Screens = new Map([['', await read('index.html')]]);
    for (const name of await readdir(join(folder, 'assets'))) {
      screens.set(`assets/${name}`, await read(`assets/${name}`));
    }
    return screens;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'ENOENT') throw error;
    const message = `The screens are not built: ${folder} lacks them. Run \`npm run build\`.`;
    throw Object.assign(new Error(message), { code });
  }
}
