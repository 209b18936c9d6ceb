import { readFile } from 'node:fs/promises';

const PUBLIC = new URL('../../public/', import.meta.url);

const FILES = [
  ['/', 'index.html', 'text/html'],
  ['/app.js', 'app.js', 'text/javascript'],
  ['/style.css', 'style.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
];

export function addPageRoutes(router) {
  for (const [path, name, type] of FILES) {
    router.get(path, async () => ({
      headers: { 'content-type': `${type}; charset=utf-8`, 'content-security-policy': "default-src 'self'" },
      body: await readFile(new URL(name, PUBLIC)),
    }));
  }
}
