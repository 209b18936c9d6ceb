// Lists the folders that an agent edits, as JSON. A file whose stamp has not changed has not been touched.
// Its arguments are the names of folders not to go into.
import { accessSync, constants, lstatSync, readdirSync } from 'node:fs';
import type { Listed } from './protocol.cts';

const skipped = new Set(process.argv.slice(2));

/** Returns undefined for a folder that cannot be read. It is then listed as `other`, and the listing goes on. */
function namesIn(folder: string): string[] | undefined {
  try {
    accessSync(folder, constants.X_OK);
    return readdirSync(folder);
  } catch {
    return undefined;
  }
}

function list(path: string): Listed[] {
  const info = lstatSync(path, { throwIfNoEntry: false });
  if (!info) return [];
  const names = info.isDirectory() ? namesIn(path) : undefined;
  // A Python environment, under any name.
  if (path.includes('/') && names?.includes('pyvenv.cfg')) return [];
  if (names) return names.flatMap((name) => (skipped.has(name) ? [] : list(`${path}/${name}`)));
  const kind = !info.isFile() ? 'other' : info.mode & 0o100 ? 'executable' : 'file';
  return [[path, `${info.ino}:${info.ctimeMs}`, kind, info.size]];
}

process.stdout.write(JSON.stringify(['app', 'case'].flatMap(list)));
