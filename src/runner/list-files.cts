// Lists the folders that an agent edits, as JSON. A file whose stamp has not changed has not been touched.
// Its arguments are the names of folders not to go into.
import { lstatSync, readdirSync } from 'node:fs';
import type { Listed } from './protocol.cts';

const skipped = new Set(process.argv.slice(2));

function list(path: string): Listed[] {
  const info = lstatSync(path, { throwIfNoEntry: false });
  if (!info) return [];
  if (info.isDirectory())
    return readdirSync(path).flatMap((name) => (skipped.has(name) ? [] : list(`${path}/${name}`)));
  const kind = !info.isFile() ? 'other' : info.mode & 0o100 ? 'executable' : 'file';
  return [[path, `${info.ino}:${info.ctimeMs}`, kind, info.size]];
}

process.stdout.write(JSON.stringify(['app', 'case'].flatMap(list)));
