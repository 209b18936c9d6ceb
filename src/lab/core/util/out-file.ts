// Writes an output file whose path the user has chosen.
import { readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { HOW_TO_REPLACE } from '../../../contract/replacing.ts';
import { InputError } from './errors.ts';
import { writeAtomic } from './files.ts';
import { requireWritable } from './out-folder.ts';

/**
 * The error for output that would replace something. `obstacle` is a sentence. The screens then ask whether to go
 * ahead, and the CLI names its flag.
 */
export const wouldReplace = (obstacle: string): InputError => new InputError(`${obstacle} ${HOW_TO_REPLACE}`);

/**
 * Writes a file atomically, and returns its path. An existing file with other content is kept, unless `replace` is set.
 */
export async function saveFile(out: string, text: string, replace = false): Promise<string> {
  const file = resolve(out);
  const existing = await stat(file).catch(() => undefined);
  if (existing?.isDirectory()) throw new InputError(`${file} is a folder. Give a file's name.`);
  // A pipe or a device holds nothing to lose, and must not be renamed over.
  if (existing && !existing.isFile()) return writeFile(file, text).then(() => file);
  if (existing?.size && !replace) {
    if (existing.size === Buffer.byteLength(text) && (await readFile(file, 'utf8')) === text) return file;
    throw wouldReplace(`${file} is already there.`);
  }
  const real = existing ? await realpath(file) : file;
  await requireWritable(dirname(real));
  await writeAtomic(real, text);
  return file;
}
