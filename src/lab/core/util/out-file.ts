// A file that the user names for a result.
import { readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { HOW_TO_REPLACE } from '../../../contract/replacing.ts';
import { InputError } from './errors.ts';
import { writeAtomic } from './files.ts';
import { requireWritable } from './out-folder.ts';

/** `obstacle` is a sentence. The screens ask whether to go ahead, and the CLI names its flag. */
export const wouldReplace = (obstacle: string): InputError => new InputError(`${obstacle} ${HOW_TO_REPLACE}`);

/** Writes it whole or not at all, and answers with its path. A file that says something else stays, unless `replace`. */
export async function saveFile(out: string, text: string, replace = false): Promise<string> {
  const file = resolve(out);
  const there = await stat(file).catch(() => undefined);
  if (there?.isDirectory()) throw new InputError(`${file} is a folder. Give a file's name.`);
  // A pipe or a device holds nothing to lose, and must not be renamed over.
  if (there && !there.isFile()) return writeFile(file, text).then(() => file);
  if (there?.size && !replace) {
    if (there.size === Buffer.byteLength(text) && (await readFile(file, 'utf8')) === text) return file;
    throw wouldReplace(`${file} is already there.`);
  }
  const real = there ? await realpath(file) : file;
  await requireWritable(dirname(real));
  await writeAtomic(real, text);
  return file;
}
